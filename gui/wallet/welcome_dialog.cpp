#include "quid/gui/wallet/welcome_dialog.hpp"

#include "quid/gui/wallet/account_dialogs.hpp"
#include "quid/gui/wallet/certificate_form.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QCheckBox>
#include <QFontDatabase>
#include <QGridLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QStackedWidget>

namespace quid::gui {
namespace {

class WelcomeDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(WelcomeDialog)

public:
    WelcomeDialog(QWidget* parent, DaemonMirror& daemon, Preferences& preferences, Welcome purpose, QString const& link)
        : Dialog(parent, purpose == Welcome::phrase ? tr("Recovery phrase") : tr("Welcome to Quid")), daemon_(daemon),
          preferences_(preferences) {
        set_width(88);
        invite_->setText(link);
        pages_->addWidget(joining_page());
        pages_->addWidget(restoring_page());
        pages_->addWidget(phrase_page());
        pages_->addWidget(certificate_page());
        arrange(column({pages_}), {}, [this] { go_on(); });
        if (purpose == Welcome::first_run) {
            cancel_button()->setText(tr("Skip for now"));
            cancel_button()->setToolTip(
                tr("Use Quid as an ordinary BitTorrent client. You can join later, in the wallet."));
        }
        connect(this, &QDialog::finished, this, [this] { preferences_.turn(Preferences::welcomed, true); });
        connect(noted_, &QCheckBox::toggled, action_button(), &QWidget::setEnabled);
        turn_to(purpose == Welcome::phrase ? noting : purpose == Welcome::restore ? restoring : joining);
        if (purpose == Welcome::phrase) {
            show_keeping();
            daemon.connection().ask(api::GetPhrase(), this, [this](Result<api::Recovery> const& reply) {
                reply ? show_phrase(*reply) : complain(sentence(reply.error()));
            });
        }
    }

private:
    enum Page : std::uint8_t { joining, restoring, noting, certifying };

    static QLayout* masthead(QIcon const& picture, QString const& title, QString const& text) {
        auto* const contents = row({column({new Picture(picture, 52), stretch}),
                                    {column({heading(title, 1.5), paragraph(text, Tone::muted), stretch}, 4), 1}},
                                   16);
        contents->setContentsMargins(0, 4, 0, 4);
        return contents;
    }

    QWidget* joining_page() {
        auto const point = [](Glyph glyph, Tone tone, QString const& text) {
            return row({new Picture(icon(glyph, tone), 20), {paragraph(text), 1}}, 12);
        };
        auto* const points = card(
            column({point(Glyph::up, Tone::earned, tr("Seed to other members, and earn credits.")),
                    point(Glyph::down, Tone::spent, tr("Spend them on your community's torrents, within your budget.")),
                    point(Glyph::done, Tone::free, tr("All other torrents are free, and need no community."))},
                   10));
        auto* const restore =
            button(tr("I am a member already: restore my wallet"), [this] { turn_to(restoring); }, Emphasis::link);
        auto* const certify = button(tr("Join with a certificate"), [this] { turn_to(certifying); }, Emphasis::link);
        return panel(
            column({masthead(application_icon(), tr("Seeding pays"),
                             tr("Quid is a BitTorrent client with a wallet. To use the wallet, join a community "
                                "with an invite from the person who runs it, or from a member.")),
                    points,
                    column({heading(tr("Your invite link")), invite_,
                            paragraph(tr("To share another machine's account, paste the link from its "
                                         "wallet's Machines tab."),
                                      Tone::muted),
                            row({restore, stretch, certify})},
                           6),
                    stretch},
                   14));
    }

    QWidget* certificate_page() {
        certificate_ =
            new CertificateForm(*this, daemon_, [this](api::NewAccount const& account) { welcome(account); });
        auto* const join = button(tr("I have an invite instead"), [this] { turn_to(joining); }, Emphasis::link);
        return panel(column({masthead(icon(Glyph::key, Tone::accent), tr("Join with a certificate"),
                                      tr("Some communities take anybody with a certificate from their university, "
                                         "employer or country. You prove that you have one, and do not show it.")),
                             certificate_, row({join, stretch}), stretch},
                            14));
    }

    QWidget* restoring_page() {
        typed_phrase_->setAccessibleName(tr("Recovery phrase"));
        typed_phrase_->setPlaceholderText(tr("Ten words of five letters"));
        typed_phrase_->setTabChangesFocus(true);
        typed_phrase_->setFixedHeight(fontMetrics().height() * 4);
        auto* const join = button(tr("I have a new invite instead"), [this] { turn_to(joining); }, Emphasis::link);
        return panel(
            column({masthead(icon(Glyph::key, Tone::accent), tr("Restore your wallet"),
                             tr("Your credits come to this computer. Some may be on hold for a while. Stop "
                                "using the wallet on the old one. To use both, link this one in the old one's Machines "
                                "tab instead.")),
                    column({heading(tr("Your community's link")), community_}, 6),
                    column({heading(tr("Your recovery phrase")), typed_phrase_, row({join, stretch})}, 6), stretch},
                   14));
    }

    QWidget* phrase_page() {
        kept_link_->setReadOnly(true);
        words_->setHorizontalSpacing(8);
        words_->setVerticalSpacing(12);
        auto* const save = button(tr("Save to a file…"), [this] { save_phrase(); });
        save->setIcon(icon(Glyph::file));
        auto* const leaked = button(
            tr("Somebody else has seen it…"),
            [this] {
                auto* const owner = parentWidget();
                reject();
                open_new_phrase(owner, daemon_, preferences_);
            },
            Emphasis::link);
        leaked->setEnabled(!daemon_.wallet().closed);
        connect(in_keyring_, &QCheckBox::clicked, this, [this](bool wanted) { keep_in_keyring(wanted); });
        keeping_ = panel(row({in_keyring_, stretch, leaked}));
        keeping_->hide();
        return panel(
            column({masthead(icon(Glyph::key, Tone::accent), tr("Your recovery phrase"),
                             tr("If this computer is lost, only these words and the link bring your credits "
                                "back. Whoever has them can spend your credits.")),
                    moving_, card(words_, 16), row({label(tr("Community link"), Tone::muted), {kept_link_, 1}}),
                    row({copy_button(tr("Copy both"), [this] { return keepsake(); }), save, stretch}), keeping_,
                    stretch, noted_},
                   14));
    }

    void show_keeping() {
        in_keyring_->setChecked(daemon_.wallet().phrase_place == api::PhrasePlace::keyring);
        keeping_->show();
    }

    void keep_in_keyring(bool wanted) {
        in_keyring_->setEnabled(false);
        daemon_.connection().order(api::KeepPhrase{wanted ? api::PhrasePlace::keyring : api::PhrasePlace::file}, this,
                                   [this, wanted](Result<api::WalletStatus> const& reply) {
                                       in_keyring_->setEnabled(true);
                                       in_keyring_->setChecked(wanted == reply.has_value());
                                       complain(reply ? QString() : sentence(reply.error()));
                                       daemon_.refresh_soon();
                                   });
    }

    void turn_to(Page page) {
        complain({});
        pages_->setCurrentIndex(page);
        action_button()->setText(page == joining ? tr("Join") : page == restoring ? tr("Restore") : tr("Done"));
        if (page == noting) {
            noted_->setChecked(!preferences_.is_on(Preferences::phrase_unsaved));
            action_button()->setEnabled(noted_->isChecked());
            cancel_button()->setText(tr("Later"));
            cancel_button()->setToolTip({});
            cancel_button()->setVisible(!noted_->isChecked());
        } else if (page == certifying) {
            certificate_->begin(invite_->text());
        } else {
            (page == joining ? invite_ : community_)->setFocus();
        }
    }

    void welcome(api::NewAccount const& account) {
        // A linked machine has no phrase.
        if (account.recovery.phrase.empty()) {
            finish();
        } else {
            turn_to(noting);
            show_phrase(account.recovery);
        }
        Q_EMIT daemon_.joined();
    }

    void go_on() {
        if (pages_->currentIndex() == joining || pages_->currentIndex() == certifying) {
            // Set first, so that the wallet reminds a user who closes this dialog or loses the reply.
            preferences_.turn(Preferences::phrase_unsaved, true);
        }
        if (pages_->currentIndex() == certifying) {
            certificate_->go_on();
        } else if (pages_->currentIndex() == joining) {
            call(api::JoinCommunity{invite_->text().toStdString()},
                 [this](api::NewAccount const& account) { welcome(account); });
        } else if (pages_->currentIndex() == restoring) {
            call(api::RestoreAccount{community_->text().toStdString(), typed_phrase_->toPlainText().toStdString()},
                 [this](api::WalletStatus const&) { finish(); });
        } else {
            finish();
        }
    }

    void finish() {
        preferences_.turn(Preferences::phrase_unsaved, false);
        accept();
    }

    template <api::Request Request>
    void call(Request const& request, std::function<void(api::ReplyTo<Request> const&)> const& done) {
        set_busy(true);
        pages_->setEnabled(false);
        daemon_.connection().ask(request, this, [this, done](Result<api::ReplyTo<Request>> const& reply) {
            set_busy(false);
            pages_->setEnabled(true);
            (pages_->currentIndex() == joining ? invite_ : community_)->setFocus();
            daemon_.refresh_soon();
            reply ? done(*reply) : complain(sentence(reply.error()));
        });
    }

    void show_phrase(api::Recovery const& recovery) {
        constexpr int across = 5;
        phrase_ = QString::fromStdString(recovery.new_phrase.value_or(recovery.phrase));
        if (recovery.new_phrase) {
            moving_->say(tr("This is your new phrase. Until the account has moved to it, keep the old one too: %1")
                             .arg(one_line(recovery.phrase)),
                         Tone::warning);
        }
        kept_link_->setText(QString::fromStdString(recovery.link));
        kept_link_->setCursorPosition(0);
        auto font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
        font.setPointSizeF(scaled_font(1.3).pointSizeF());
        font.setWeight(QFont::DemiBold);
        for (int index = 0; auto const& word : phrase_.split(QRegularExpression("\\W+"), Qt::SkipEmptyParts)) {
            auto* const text = label(word);
            text->setFont(font);
            words_->addWidget(label(QString::number(index + 1), Tone::muted), index / across, index % across * 2,
                              Qt::AlignRight);
            words_->addWidget(text, index / across, index % across * 2 + 1);
            words_->setColumnStretch(index++ % across * 2 + 1, 1);
        }
        fit_height();
    }

    [[nodiscard]] QString keepsake() const {
        return tr("Quid recovery phrase: %1\nCommunity link: %2\n").arg(phrase_, kept_link_->text());
    }

    void save_phrase() {
        choose_new_file(this, tr("Save the recovery phrase"), "quid-recovery.txt", [this](QString const& path) {
            auto const saved = save_file(path, keepsake().toUtf8(), Readers::owner);
            complain(saved ? QString() : sentence(saved.error()));
        });
    }

    DaemonMirror& daemon_;
    Preferences& preferences_;
    QString phrase_;
    QStackedWidget* pages_ = new QStackedWidget;
    QLineEdit* invite_ = line_edit(tr("Invite link"), "quid://…");
    QLineEdit* community_ = line_edit(tr("Community link"), tr("The one kept with the phrase, or your old invite"));
    QPlainTextEdit* typed_phrase_ = new QPlainTextEdit;
    QGridLayout* words_ = new QGridLayout;
    QLineEdit* kept_link_ = line_edit(tr("Link to keep"));
    Notice* moving_ = new Notice;
    QCheckBox* in_keyring_ = new QCheckBox(tr("Quid keeps it in the desktop's ke&yring"));
    QWidget* keeping_ = nullptr;
    CertificateForm* certificate_ = nullptr;
    QCheckBox* noted_ = new QCheckBox(tr("I have &kept both in a safe place, away from this computer"));
};

} // namespace

QDialog* open_welcome(QWidget* parent, DaemonMirror& daemon, Preferences& preferences, Welcome purpose,
                      QString const& link) {
    auto* const dialog = new WelcomeDialog(parent, daemon, preferences, purpose, link);
    dialog->open();
    return dialog;
}

} // namespace quid::gui
