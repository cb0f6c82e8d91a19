#include "quid/gui/dialogs/share_dialog.hpp"

#include "quid/gui/widgets/form.hpp"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QJsonArray>
#include <QLineEdit>
#include <QPointer>
#include <QProgressBar>
#include <QPushButton>
#include <QRadioButton>
#include <QRegularExpression>
#include <QStackedWidget>

namespace quid::gui {
namespace {

class ShareDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ShareDialog)

public:
    ShareDialog(QWidget* parent, Session& session, QString const& path)
        : Dialog(parent, tr("Share files")), session_(session),
          price_(number_box(tr("Price"), price_range(), session.settings()[u"standard-price"].toDouble())) {
        set_width(88);
        path_->setText(path);
        pages_->addWidget(recipe_page());
        pages_->addWidget(hashing_page());
        pages_->addWidget(result_page());
        arrange(column({pages_}), tr("Share"),
                [this] { pages_->currentIndex() == finished_page ? accept() : start(); });
        connect(this, &QDialog::rejected, this, [this] {
            if (job_) {
                session_.change("torrent-create-cancel", {{"job", *job_}});
            }
        });
    }

private:
    enum Page : std::uint8_t { first_page, working_page, finished_page };

    QWidget* recipe_page() {
        auto* const source = row({{path_, 1}});
        if (session_.remote()) {
            path_->setPlaceholderText(tr("Its path on the daemon's machine"));
        } else {
            auto const take = [this](QString const& path) { path_->setText(path); };
            source->addWidget(button(tr("File…"), [=, this] { choose_file(this, tr("Share a file"), take); }));
            source->addWidget(
                button(tr("Folder…"), [=, this] { choose_folder(this, tr("Share a folder"), {}, take); }));
        }
        bool const member = session_.wallet().member;
        auto* const give = new QRadioButton(tr("&Give it to everyone for free"));
        auto const terms = member ? tr("The standard price is %1. Members who ask less sell more; those who ask more "
                                       "are over most buyers' limit.")
                                        .arg(price_text(session_.settings()[u"standard-price"].toInteger()))
                                  : tr("To sell files, join a community in the wallet.");
        auto* const form = form_layout();
        add_field(form, tr("&Trackers"), trackers_);
        add_field(form, tr("&Comment"), comment_);
        form->addRow(QString(), private_);
        auto* const contents =
            column({heading(tr("What to share")), source, heading(tr("Price")), row({sell_, price_, stretch}), give,
                    paragraph(terms, Tone::muted), heading(tr("Optional")), form, stretch});
        contents->insertSpacing(6, 8);
        contents->insertSpacing(2, 8);
        auto* const page = panel(contents);
        connect(sell_, &QRadioButton::toggled, price_, &QWidget::setEnabled);
        price_->setEnabled(member);
        sell_->setEnabled(member);
        (member ? sell_ : give)->setChecked(true);
        return page;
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
        name_->setFont(scaled_font(1.2, QFont::DemiBold));
        name_->setAlignment(Qt::AlignCenter);
        auto* const advice = paragraph(tr("Send people the magnet link or the torrent file. They can download while "
                                          "Quid runs here, and your files stay in place."),
                                       Tone::muted);
        advice->setAlignment(Qt::AlignCenter);
        auto* const save = button(tr("Save torrent file…"), [this] { save_torrent(); });
        save->setIcon(icon(Glyph::file));
        return panel(column({stretch, row({stretch, new Picture(icon(Glyph::done, Tone::earned), 48), stretch}), name_,
                             advice, magnet_,
                             row({stretch, copy_button(tr("Copy magnet link"), [this] { return magnet_->text(); }),
                                  save, stretch}),
                             stretch},
                            12),
                     12);
    }

    [[nodiscard]] QJsonObject recipe() const {
        auto const trackers = trackers_->text().split(QRegularExpression("[\\s,]+"), Qt::SkipEmptyParts);
        QJsonObject request{{"path", path_->text()},
                            {"trackers", QJsonArray::fromStringList(trackers)},
                            {"comment", comment_->text()},
                            {"private", private_->isChecked()}};
        sell_->isChecked() ? request.insert("price", price_->value()) : request.insert("free", true);
        return request;
    }

    void start() {
        if (path_->text().trimmed().isEmpty()) {
            complain(tr("Choose a file or a folder to share."));
            return;
        }
        complain({});
        show_progress(0);
        action_button()->setEnabled(false);
        auto const started = [dialog = QPointer(this), &session = session_](Reply const& reply) {
            if (dialog && dialog->isVisible()) {
                dialog->follow(reply);
            } else if (reply) {
                session.change("torrent-create-cancel", {{"job", reply->value(u"job")}});
            }
        };
        session_.connection().order("torrent-create", recipe(), &session_, started);
    }

    /// Takes the reply of torrent-create, and then those of torrent-create-status.
    void follow(Reply const& reply) {
        if (!reply || reply->value(u"done").toBool()) {
            job_.reset();
            action_button()->setEnabled(true);
            pages_->setCurrentIndex(reply ? finished_page : first_page);
            reply ? present(*reply) : complain(sentence(reply.error()));
            return;
        }
        job_ = job_.value_or(reply->value(u"job").toInteger());
        show_progress(reply->value(u"progress").toDouble());
        QTimer::singleShot(150, this, [this] {
            session_.connection().ask("torrent-create-status", {{"job", *job_}}, this,
                                      [this](Reply const& status) { follow(status); });
        });
    }

    void show_progress(double share) {
        pages_->setCurrentIndex(working_page);
        bar_->setValue(qRound(share * bar_->maximum()));
        percent_->setText(percent_text(share));
    }

    void present(QJsonObject const& torrent) {
        title_ = one_line(torrent[u"name"].toString());
        metainfo_ = QByteArray::fromBase64(torrent[u"metainfo"].toString().toLatin1());
        name_->setText(tr("You are sharing %1").arg(title_));
        magnet_->setText(torrent[u"magnetLink"].toString());
        magnet_->setCursorPosition(0);
        action_button()->setText(tr("Done"));
        cancel_button()->hide();
        session_.refresh_soon();
    }

    void save_torrent() {
        choose_new_file(this, tr("Save the torrent file"), title_ + ".torrent", [this](QString const& path) {
            auto const saved = save_file(path, metainfo_, Readers::everyone);
            complain(saved ? QString() : sentence(saved.error()));
        });
    }

    Session& session_;
    std::optional<qint64> job_;
    QString title_;
    QByteArray metainfo_;
    QStackedWidget* pages_ = new QStackedWidget;
    QLineEdit* path_ = line_edit(tr("File or folder"), tr("A file or a folder"));
    QRadioButton* sell_ = new QRadioButton(tr("&Sell it to my community at"));
    QDoubleSpinBox* price_;
    QLineEdit* trackers_ = line_edit({}, tr("Announce URLs, with spaces between them"));
    QLineEdit* comment_ = new QLineEdit;
    QCheckBox* private_ = new QCheckBox(tr("&Private: find peers only through these trackers"));
    QProgressBar* bar_ = new QProgressBar;
    QLabel* percent_ = label({}, Tone::muted);
    QLabel* name_ = new ElidedLabel;
    QLineEdit* magnet_ = line_edit(tr("Magnet link"));
};

} // namespace

void open_sharing(QWidget* parent, Session& session, QString const& path) {
    (new ShareDialog(parent, session, path))->open();
}

} // namespace quid::gui
