#include "quid/gui/dialogs/share_dialog.hpp"

#include "quid/daemon/rpc/schema/adding.hpp"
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
#include <QStackedWidget>

namespace quid::gui {
namespace {

class ShareDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ShareDialog)

public:
    ShareDialog(QWidget* parent, DaemonMirror& daemon, QString const& path)
        : Dialog(parent, tr("Share files")), daemon_(daemon),
          price_(number_box(tr("Price"), price_range(), static_cast<double>(daemon.facts().standard_price))) {
        set_width(88);
        path_->setText(path);
        pages_->addWidget(recipe_page());
        pages_->addWidget(hashing_page());
        pages_->addWidget(result_page());
        arrange(column({pages_}), tr("Share"),
                [this] { pages_->currentIndex() == finished_page ? accept() : start(); });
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
        bool const member = daemon_.wallet().member;
        auto* const give = new QRadioButton(tr("&Give it to everyone for free"));
        auto const terms = member ? tr("The standard price is %1. Members who ask less sell more; those who ask more "
                                       "are over most buyers' limit.")
                                        .arg(price_text(daemon_.facts().standard_price))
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
                             advice, left_out_, magnet_,
                             row({stretch, copy_button(tr("Copy magnet link"), [this] { return magnet_->text(); }),
                                  save, stretch}),
                             stretch},
                            12),
                     12);
    }

    [[nodiscard]] api::CreateTorrent recipe() const {
        auto const trackers = trackers_->text().split(QRegularExpression("[\\s,]+"), Qt::SkipEmptyParts);
        return {.path = path_->text().toStdString(),
                .trackers = std_strings(trackers),
                .comment = comment_->text().toStdString(),
                .is_private = private_->isChecked(),
                .free = !sell_->isChecked(),
                .price = sell_->isChecked() ? std::optional<std::int64_t>(qRound64(price_->value())) : std::nullopt};
    }

    void start() {
        if (path_->text().trimmed().isEmpty()) {
            complain(tr("Choose a file or a folder to share."));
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
            pages_->setCurrentIndex(status ? finished_page : first_page);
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
        pages_->setCurrentIndex(working_page);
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
        title_ = one_line(torrent.summary.name);
        metainfo_ = QByteArray::fromBase64(QByteArray::fromStdString(torrent.metainfo));
        name_->setText(tr("You are sharing %1").arg(title_));
        magnet_->setText(QString::fromStdString(torrent.magnet_link));
        magnet_->setCursorPosition(0);
        left_out_->say(left_out_text(torrent.left_out), Tone::warning);
        fit_height();
        action_button()->setText(tr("Done"));
        cancel_button()->hide();
        daemon_.refresh_soon();
    }

    void save_torrent() {
        choose_new_file(this, tr("Save the torrent file"), title_ + ".torrent", [this](QString const& path) {
            auto const saved = save_file(path, metainfo_, Readers::everyone);
            complain(saved ? QString() : sentence(saved.error()));
        });
    }

    DaemonMirror& daemon_;
    std::optional<api::CreationJob> job_;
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
    Notice* left_out_ = new Notice;
    QLineEdit* magnet_ = line_edit(tr("Magnet link"));
};

} // namespace

void open_sharing(QWidget* parent, DaemonMirror& daemon, QString const& path) {
    (new ShareDialog(parent, daemon, path))->open();
}

} // namespace quid::gui
