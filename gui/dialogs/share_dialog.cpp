#include "quid/gui/dialogs/share_dialog.hpp"

#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/gui/dialogs/publish_dialog.hpp"
#include "quid/gui/dialogs/torrent_dialogs.hpp"
#include "quid/gui/widgets/form.hpp"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPointer>
#include <QProgressBar>
#include <QPushButton>
#include <QRadioButton>
#include <QRegularExpression>

namespace quid::gui {
namespace {

class ShareDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ShareDialog)

public:
    ShareDialog(QWidget* parent, DaemonMirror& daemon, QString const& path)
        : Dialog(parent, tr("Share files")), daemon_(daemon), suggested_price_(daemon.facts().standard_price),
          price_(number_box(tr("Price"), price_range(), static_cast<double>(suggested_price_))) {
        set_width(88);
        path_->setText(path);
        pages_ = {recipe_page(), hashing_page(), result_page()};
        arrange(column({pages_[first_page], pages_[working_page], pages_[finished_page]}), tr("Share"),
                [this] { pages_[finished_page]->isHidden() ? start() : accept(); });
        turn_to(first_page);
        follow_choices();
        connect(this, &QDialog::rejected, this, [this] {
            if (job_) {
                daemon_.change(api::CancelCreation{*job_});
            }
        });
    }

private:
    enum Page : std::uint8_t { first_page, working_page, finished_page };

    QWidget* recipe_page() {
        auto* const source = row({{path_, 1}});
        if (daemon_.remote()) {
            path_->setPlaceholderText(tr("Its path on the daemon's machine"));
        } else {
            auto const take = [this](QString const& path) { path_->setText(path); };
            source->addWidget(button(tr("File…"), [=, this] { choose_file(this, tr("Share a file"), take); }));
            source->addWidget(
                button(tr("Folder…"), [=, this] { choose_folder(this, tr("Share a folder"), {}, take); }));
        }
        auto* const contents = column({column({heading(tr("What to share")), source}), terms_section(),
                                       catalogue_section(), public_section(), stretch},
                                      16);
        auto* const page = panel(contents);
        (daemon_.wallet().member ? sell_ : give_)->setChecked(true);
        for (auto* const choice : std::initializer_list<QAbstractButton*>{sell_, give_, publish_}) {
            connect(choice, &QAbstractButton::toggled, this, [this] { follow_choices(); });
        }
        return page;
    }

    QLayout* terms_section() {
        bool const member = daemon_.wallet().member;
        auto* const treat = new QRadioButton(tr("Give it to &members for free"));
        sell_->setEnabled(member);
        treat->setEnabled(member);
        auto const terms = member ? tr("The standard price is %1. Members who ask less sell more; those who ask more "
                                       "are over most buyers' limit.")
                                        .arg(price_text(daemon_.facts().standard_price))
                                  : tr("To sell files, or keep them among members, join a community in the wallet.");
        return column(
            {heading(tr("Price")), row({sell_, price_, stretch}), treat, give_, paragraph(terms, Tone::muted)});
    }

    QWidget* catalogue_section() {
        auto* const form = form_layout();
        listing_.emplace(form);
        if (!daemon_.settings().member_tracker) {
            publish_->setEnabled(false);
            publish_->setToolTip(
                tr("Members could not find you, since the community's tracker is off in the settings"));
        }
        listing_panel_ = panel(column({form, paragraph(publishing_terms(), Tone::muted)}));
        catalogue_panel_ = panel(column({heading(tr("Catalogue")), publish_, listing_panel_}));
        return catalogue_panel_;
    }

    /// Members find each other through their community, so only a public torrent has use for these.
    QWidget* public_section() {
        auto* const form = form_layout();
        add_field(form, tr("&Trackers"), trackers_);
        add_field(form, tr("&Comment"), comment_);
        form->addRow(QString(), private_);
        public_panel_ = panel(column({heading(tr("Optional")), form}));
        return public_panel_;
    }

    [[nodiscard]] bool is_public() const { return give_->isChecked(); }

    void follow_choices() {
        price_->setEnabled(sell_->isChecked());
        listing_panel_->setVisible(publish_->isChecked());
        catalogue_panel_->setVisible(!is_public());
        public_panel_->setVisible(is_public());
        fit_height(Fit::exactly);
    }

    void turn_to(Page page) {
        for (int index = 0; auto* const each : pages_) {
            each->setVisible(index++ == page);
        }
    }

    QWidget* hashing_page() {
        bar_->setRange(0, 1000);
        bar_->setTextVisible(false);
        bar_->setAccessibleName(tr("Hashing progress"));
        return panel(column({stretch, row({heading(tr("Reading your files…"), 1.2), stretch, percent_}), bar_,
                             paragraph(tr("Quid takes a fingerprint of every piece, so that downloaders can check what "
                                          "they get. The files stay where they are."),
                                       Tone::muted),
                             stretch},
                            12),
                     24);
    }

    QWidget* result_page() {
        magnet_->setReadOnly(true);
        magnet_->setFocusPolicy(Qt::ClickFocus);
        name_->setFont(scaled_font(1.2, QFont::DemiBold));
        name_->setAlignment(Qt::AlignCenter);
        advice_->setAlignment(Qt::AlignCenter);
        auto* const save = button(tr("Save torrent file…"), [this] { save_torrent(); });
        save->setIcon(icon(Glyph::file));
        return panel(
            column(
                {stretch, row({stretch, verdict_, stretch}), name_, advice_, left_out_, publication_, magnet_,
                 row({stretch, copy_button(tr("Copy magnet link"), [this] { return magnet_->text(); }), save, stretch}),
                 stretch},
                12),
            12);
    }

    [[nodiscard]] api::CreateTorrent recipe() const {
        api::CreateTorrent made{.path = path_->text().toStdString(), .free = is_public()};
        if (is_public()) {
            made.trackers = std_strings(trackers_->text().split(QRegularExpression("[\\s,]+"), Qt::SkipEmptyParts));
            made.comment = comment_->text().toStdString();
            made.is_private = private_->isChecked();
        } else {
            // A price that is named stays as it is when the standard price changes.
            auto const price = sell_->isChecked() ? qRound64(price_->value()) : 0;
            made.price = price == suggested_price_ ? std::nullopt : std::optional(price);
        }
        return made;
    }

    void start() {
        if (path_->text().trimmed().isEmpty()) {
            complain(tr("Choose a file or a folder to share."));
            return;
        }
        if (auto const made = recipe(); made.is_private && made.trackers.empty()) {
            complain(tr("Nobody could find a private torrent that has no tracker. Name one, or untick “Private”."));
            return;
        }
        complain({});
        show_progress(0);
        action_button()->setEnabled(false);
        auto const started = [dialog = QPointer(this), &daemon = daemon_](Result<api::CreationJob> const& job) {
            if (dialog && dialog->isVisible()) {
                dialog->follow(job.map([&](api::CreationJob begun) {
                    dialog->job_ = begun;
                    return api::CreationStatus();
                }));
            } else if (job) {
                daemon.change(api::CancelCreation{*job});
            }
        };
        daemon_.connection().order(recipe(), &daemon_, started);
    }

    void follow(Result<api::CreationStatus> const& status) {
        if (!status || status->torrent) {
            job_.reset();
            action_button()->setEnabled(true);
            turn_to(status ? finished_page : first_page);
            status ? present(*status->torrent) : complain(sentence(status.error()));
            return;
        }
        show_progress(status->progress);
        QTimer::singleShot(150, this, [this] {
            daemon_.connection().ask(api::GetCreation{*job_}, this,
                                     [this](Result<api::CreationStatus> const& later) { follow(later); });
        });
    }

    void show_progress(double share) {
        turn_to(working_page);
        bar_->setValue(qRound(share * bar_->maximum()));
        percent_->setText(percent_text(share));
    }

    static QString left_out_text(std::span<api::LeftOut const> left_out) {
        auto const shown = left_out.first(std::min<std::size_t>(left_out.size(), 3));
        QStringList sentences;
        for (auto const& [path, reason] : shown) {
            sentences.append(tr("Left out “%1”: %2.").arg(one_line(path).right(80), one_line(reason)));
        }
        if (auto const rest = std::ssize(left_out) - std::ssize(shown); rest > 0) {
            sentences.append(tr("Left out %1 more.").arg(number_text(rest)));
        }
        return sentences.join(' ');
    }

    void present(api::CreatedTorrent const& torrent) {
        created_ = torrent.summary;
        auto const obstacle = sentence(QString::fromStdString(torrent.notice.value_or("")));
        auto const title = one_line(created_.name);
        verdict_->set_icon(obstacle.isEmpty() ? icon(Glyph::done, Tone::earned) : icon(Glyph::alert, Tone::warning));
        name_->setText((obstacle.isEmpty() ? tr("You are sharing %1") : tr("Nobody can find %1 yet")).arg(title));
        advice_->setText(!obstacle.isEmpty() ? obstacle
                         : is_public()
                             ? tr("Send people the magnet link or the torrent file. They can download while Quid runs "
                                  "here, and your files stay in place.")
                             : tr("Members who have the magnet link or the torrent file can download while Quid runs "
                                  "here. Your files stay in place."));
        magnet_->setText(QString::fromStdString(torrent.magnet_link));
        magnet_->setCursorPosition(0);
        left_out_->say(left_out_text(torrent.left_out), Tone::warning);
        action_button()->setText(tr("Done"));
        cancel_button()->hide();
        daemon_.refresh_soon();
        if (!is_public() && publish_->isChecked()) {
            publish();
        }
        fit_height(Fit::exactly);
    }

    void publish() {
        api::CatalogueEntry const draft{.hash = created_.hash,
                                        .name = created_.name,
                                        .description = listing_->description(),
                                        .tags = listing_->tags()};
        auto const answered = [dialog = QPointer(this), &daemon = daemon_, draft](Result<api::Published> const& reply) {
            if (dialog && dialog->isVisible()) {
                dialog->show_publication(draft, reply);
            } else if (!reply) {
                Q_EMIT daemon.refused(unpublished_text(reply.error()));
            }
        };
        set_busy(true);
        daemon_.connection().ask(
            api::PublishTorrent{.hash = draft.hash, .description = draft.description, .tags = draft.tags}, &daemon_,
            answered);
    }

    static QString unpublished_text(Error const& error) {
        return tr("The torrent is shared, but it is not in the catalogue. %1").arg(sentence(error));
    }

    void show_publication(api::CatalogueEntry const& draft, Result<api::Published> const& reply) {
        set_busy(false);
        action_button()->setFocus();
        if (reply) {
            tell_publication(*publication_, *reply);
        } else {
            publication_->say(unpublished_text(reply.error()), Tone::warning, tr("Try again…"), [this, draft] {
                connect(open_entry_editor(this, daemon_, draft), &QDialog::accepted, publication_, &QWidget::hide);
            });
        }
        fit_height();
    }

    void save_torrent() {
        open_torrent_saving(this, daemon_, created_.hash, one_line(created_.name),
                            [this](Error const& error) { complain(sentence(error)); });
    }

    DaemonMirror& daemon_;
    std::optional<api::CreationJob> job_;
    api::TorrentSummary created_;
    /// Not a stack, which would be as tall as its tallest page.
    std::array<QWidget*, finished_page + 1> pages_{};
    QLineEdit* path_ = line_edit(tr("File or folder"), tr("A file or a folder"));
    QRadioButton* sell_ = new QRadioButton(tr("&Sell it to my community at"));
    QRadioButton* give_ = new QRadioButton(tr("&Give it to everyone for free, as an ordinary torrent"));
    qint64 suggested_price_;
    QDoubleSpinBox* price_;
    QWidget* catalogue_panel_ = nullptr;
    QCheckBox* publish_ = new QCheckBox(tr("P&ublish it in the catalogue"));
    QWidget* listing_panel_ = nullptr;
    std::optional<ListingFields> listing_;
    QWidget* public_panel_ = nullptr;
    QLineEdit* trackers_ = line_edit({}, tr("Announce URLs, with spaces between them"));
    QLineEdit* comment_ = new QLineEdit;
    QCheckBox* private_ = new QCheckBox(tr("&Private: find peers only through these trackers"));
    QProgressBar* bar_ = new QProgressBar;
    QLabel* percent_ = label({}, Tone::muted);
    QLabel* name_ = new ElidedLabel;
    Picture* verdict_ = new Picture({}, 48);
    QLabel* advice_ = paragraph({}, Tone::muted);
    Notice* left_out_ = new Notice;
    Notice* publication_ = new Notice;
    QLineEdit* magnet_ = line_edit(tr("Magnet link"));
};

} // namespace

void open_sharing(QWidget* parent, DaemonMirror& daemon, QString const& path) {
    (new ShareDialog(parent, daemon, path))->open();
}

} // namespace quid::gui
