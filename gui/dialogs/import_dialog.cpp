#include "quid/gui/dialogs/import_dialog.hpp"

#include "quid/daemon/rpc/schema/importing.hpp"
#include "quid/gui/widgets/form.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPointer>
#include <QProgressBar>
#include <QPushButton>

namespace quid::gui {
namespace {

Table::Row imported_row(api::ImportedTorrent const& torrent, qsizetype place) {
    auto const note = sentence(QString::fromStdString(torrent.note));
    auto const status = torrent.outcome == api::ImportOutcome::duplicate
                            ? Cell{Words::tr("Already in the list"), 2, Tone::muted, Glyph::done}
                        : torrent.outcome != api::ImportOutcome::added
                            ? Cell{Words::tr("Left out. %1").arg(note), 0, Tone::danger, Glyph::close}
                        : note.isEmpty() ? Cell{one_line(torrent.folder), 3, Tone::muted, Glyph::folder}
                                         : Cell{note, 1, Tone::warning, Glyph::alert};
    return {QString::number(place),
            {{one_line(torrent.name)}, torrent.size > 0 ? number_cell(torrent.size, size_text) : Cell(), status}};
}

class ImportDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ImportDialog)

public:
    ImportDialog(QWidget* parent, DaemonMirror& daemon) : Dialog(parent, tr("Import torrents")), daemon_(daemon) {
        set_width(92);
        pages_ = {source_page(), working_page(), report_page()};
        arrange(column({title_, pages_[0], pages_[1], {pages_[2], 1}}, 12), {},
                [this] { step_ == Step::done ? accept() : start(step_ == Step::choosing); });
        turn_to(Step::choosing);
        connect(this, &QDialog::rejected, this, [this] {
            if (job_) {
                daemon_.change(api::CancelImport{*job_});
            }
        });
        daemon.connection().ask(api::FindImports(), this, [this](Result<api::ImportSources> const& reply) {
            found_ = reply.value_or(api::ImportSources()).sources;
            if (!found_.empty() && folder_->text().isEmpty()) {
                client_->setCurrentIndex(client_->findData(static_cast<int>(found_.front().client)));
                suggest_folder();
            }
        });
    }

private:
    enum class Step : std::uint8_t { choosing, working, previewing, done };

    QWidget* source_page() {
        for (auto const client : {api::OtherClient::qbittorrent, api::OtherClient::transmission}) {
            client_->addItem(QString::fromStdString(std::string(title_of(client))), static_cast<int>(client));
        }
        connect(client_, &QComboBox::activated, this, [this] { suggest_folder(); });
        auto* const form = form_layout();
        add_field(form, tr("&Client"), client_);
        add_field(form, tr("Its own &folder"), folder_, folder_row(daemon_, folder_));
        auto* const moved = new QCheckBox(tr("It knew the downloads under &another path, as in a container"));
        auto* const paths = form_layout();
        add_field(paths, tr("Its &path"), their_path_);
        add_field(paths, tr("The same folder &here"), our_path_, folder_row(daemon_, our_path_));
        paths_ = panel(paths);
        connect(moved, &QCheckBox::toggled, this, [this](bool is_moved) {
            paths_->setVisible(is_moved);
            fit_height(Fit::exactly);
        });
        auto* const page = panel(
            column({paragraph(tr("Your torrents come with their folders, chosen files, labels, totals and dates. The "
                                 "files stay where they are, and the other client's own folder is only read. Quit that "
                                 "client first, so that the two do not write to the same files."),
                              Tone::muted),
                    form, paused_, moved, paths_, stretch},
                   12));
        paths_->hide();
        return page;
    }

    QWidget* working_page() {
        bar_->setRange(0, 1000);
        bar_->setTextVisible(false);
        bar_->setAccessibleName(tr("Progress"));
        return panel(column({stretch, bar_, stretch}), 24);
    }

    QWidget* report_page() {
        table_->setProperty("framed", true);
        table_->setSelectionMode(QAbstractItemView::SingleSelection);
        table_->setMinimumHeight((fontMetrics().height() + 12) * 8);
        table_->setSortingEnabled(true);
        // Those with trouble come first.
        table_->sortByColumn(2, Qt::AscendingOrder);
        table_->set_placeholder(tr("It has no torrents."));
        connect(table_, &Table::itemSelectionChanged, this, [this] {
            auto const chosen = table_->selectedItems();
            story_->setText(chosen.isEmpty() ? QString() : excerpt(chosen.front()->text(2).toStdString(), 400));
            fit_height();
        });
        return panel(column({counts_, notices_, {table_, 1}, row({{story_, 1}, back_})}, 10));
    }

    [[nodiscard]] api::OtherClient client() const { return api::OtherClient{client_->currentData().toInt()}; }

    void suggest_folder() {
        auto const found = std::ranges::find(found_, client(), &api::ImportSource::client);
        folder_->setText(found == found_.end() ? QString() : QString::fromStdString(found->folder));
    }

    void turn_to(Step step) {
        step_ = step;
        pages_[0]->setVisible(step == Step::choosing);
        pages_[1]->setVisible(step == Step::working);
        pages_[2]->setVisible(step == Step::previewing || step == Step::done);
        back_->setVisible(step == Step::previewing);
        cancel_button()->setVisible(step != Step::done);
        action_button()->setEnabled(step != Step::working);
        if (step != Step::working) {
            action_button()->setText(step == Step::choosing     ? tr("Continue")
                                     : step == Step::previewing ? tr("Import")
                                                                : tr("Done"));
        }
        if (step == Step::choosing) {
            title_->setText(tr("Bring your torrents from another client"));
        }
        fit_height(Fit::exactly);
    }

    void start(bool preview) {
        api::StartImport request{{client(), folder_->text().trimmed().toStdString()}, preview, paused_->isChecked()};
        if (request.source.folder.empty()) {
            complain(tr("Choose the folder in which that client keeps its list of torrents."));
            return;
        }
        if (!paths_->isHidden()) {
            if (their_path_->text().trimmed().isEmpty() || !our_path_->text().trimmed().startsWith('/')) {
                complain(tr("Give both paths. The one on this machine starts with a slash."));
                return;
            }
            request.folder_map[their_path_->text().trimmed().toStdString()] = our_path_->text().trimmed().toStdString();
        }
        complain({});
        is_preview_ = preview;
        title_->setText(preview ? tr("Reading its torrents…") : tr("Importing…"));
        bar_->setValue(0);
        turn_to(Step::working);
        daemon_.connection().order(request, &daemon_,
                                   [dialog = QPointer(this), &daemon = daemon_](Result<api::ImportJob> const& job) {
                                       if (dialog && dialog->isVisible()) {
                                           dialog->follow(job.map([&](api::ImportJob begun) {
                                               dialog->job_ = begun;
                                               return api::ImportStatus();
                                           }));
                                       } else if (job) {
                                           daemon.change(api::CancelImport{*job});
                                       }
                                   });
    }

    void follow(Result<api::ImportStatus> const& status) {
        if (!status) {
            job_.reset();
            turn_to(Step::choosing);
            complain(sentence(status.error()));
        } else if (status->done) {
            job_.reset();
            report(*status);
        } else {
            bar_->setValue(qRound(status->progress * bar_->maximum()));
            QTimer::singleShot(150, this, [this, request = api::GetImport{job_.value_or(api::ImportJob())}] {
                daemon_.connection().ask(request, this,
                                         [this](Result<api::ImportStatus> const& later) { follow(later); });
            });
        }
    }

    void report(api::ImportStatus const& status) {
        auto const count = [&](api::ImportOutcome outcome) {
            return std::ranges::count(status.torrents, outcome, &api::ImportedTorrent::outcome);
        };
        auto const added = count(api::ImportOutcome::added);
        title_->setText((is_preview_ ? tr("%1 can be imported") : tr("Imported %1")).arg(torrents_text(added)));
        counts_->setText(tr("Already in the list: %1. Left out: %2.")
                             .arg(number_text(count(api::ImportOutcome::duplicate)),
                                  number_text(count(api::ImportOutcome::left_out))));
        QStringList notices;
        std::ranges::transform(qt_strings(status.notices), std::back_inserter(notices), qOverload<QString>(sentence));
        notices_->say(notices.join(' '), Tone::warning);
        std::vector<Table::Row> rows;
        rows.reserve(status.torrents.size());
        for (auto const& torrent : status.torrents) {
            rows.push_back(imported_row(torrent, std::ssize(rows)));
        }
        table_->show_rows(rows);
        turn_to(is_preview_ ? Step::previewing : Step::done);
        action_button()->setEnabled(!is_preview_ || added > 0);
        action_button()->setFocus();
        table_->setCurrentItem(table_->topLevelItem(0));
        daemon_.refresh_soon();
    }

    DaemonMirror& daemon_;
    Step step_ = Step::choosing;
    bool is_preview_ = true;
    std::optional<api::ImportJob> job_;
    std::vector<api::ImportSource> found_;
    std::array<QWidget*, 3> pages_{};
    QLabel* title_ = heading({}, 1.2);
    QComboBox* client_ = new QComboBox;
    QLineEdit* folder_ = line_edit({}, tr("Where it keeps its list of torrents"));
    QCheckBox* paused_ = new QCheckBox(tr("Pause them all, so that I can &look first"));
    QWidget* paths_ = nullptr;
    QLineEdit* their_path_ = line_edit({}, "/downloads");
    QLineEdit* our_path_ = line_edit({});
    QProgressBar* bar_ = new QProgressBar;
    QLabel* counts_ = label({}, Tone::muted);
    Notice* notices_ = new Notice;
    Table* table_ = new Table(tr("Imported torrents"), {{tr("Name")}, {tr("Size"), 10, true}, {tr("Note")}});
    QLabel* story_ = paragraph({}, Tone::muted);
    QPushButton* back_ = button(tr("Choose again"), [this] { turn_to(Step::choosing); }, Emphasis::link);
};

} // namespace

void open_import(QWidget* parent, DaemonMirror& daemon) {
    (new ImportDialog(parent, daemon))->open();
}

} // namespace quid::gui
