#include "quid/gui/desktop/opening.hpp"
#include "quid/gui/desktop/playing.hpp"
#include "quid/gui/dialogs/more_files_dialog.hpp"
#include "quid/gui/torrents/detail_tabs.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QAction>
#include <QFileInfo>
#include <QLineEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

class FilesTab : public DetailTab {
    Q_DECLARE_TR_FUNCTIONS(FilesTab)

public:
    FilesTab(DaemonMirror& daemon, Preferences& preferences)
        : daemon_(daemon), preferences_(preferences),
          tree_(new FileTree(true, [this](api::FileChoices const& choices) { choose(choices); })),
          open_(offer(tr("Open"), &FilesTab::open)), play_(offer(tr("Play"), &FilesTab::play)),
          copy_(offer(tr("Copy the address for a player"), &FilesTab::copy_address)),
          rename_(offer(tr("Rename…"), &FilesTab::rename)) {
        rename_->setShortcut(Qt::Key_F2);
        rename_->setShortcutContext(Qt::WidgetShortcut);
        buttons_->setContentsMargins(4, 2, 4, 2);
        buttons_->addStretch();
        setLayout(column({{tree_, 1}, buttons_}, 0));
        connect(tree_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] { enable(); });
        connect(tree_, &QTreeView::activated, this, [this] {
            // A double click on a folder only unfolds it.
            if (auto const entry = tree_->chosen(); entry && entry->file) {
                (open_->isEnabled() ? open_ : play_)->trigger();
            }
        });
    }

    [[nodiscard]] api::FieldList fields() const override {
        return {&api::TorrentFields::files, &api::TorrentFields::file_stats};
    }

    void present(TorrentPtr const& torrent, Detail const& detail) override {
        torrent_ = torrent;
        tree_->show_files(detail.files);
        enable();
    }

private:
    /// Both in the tree's menu and as a button.
    QAction* offer(QString const& text, void (FilesTab::*act)(FileEntry const&)) {
        auto* const action = tree_->addAction(text, this, [this, act] {
            if (auto const entry = tree_->chosen()) {
                (this->*act)(*entry);
            }
        });
        auto* const link = button(text, [action] { action->trigger(); }, Emphasis::link);
        connect(action, &QAction::enabledChanged, link, &QWidget::setEnabled);
        buttons_->addWidget(link);
        return action;
    }

    void enable() {
        auto const entry = tree_->chosen();
        auto const* const file = entry && entry->file ? &tree_->files()[*entry->file] : nullptr;
        bool const is_at_rest = entry && torrent_->state != TorrentState::moving;
        open_->setEnabled(is_at_rest && !daemon_.remote() && (file == nullptr || file->done == file->size));
        play_->setEnabled(file != nullptr && is_playable(file->path));
        copy_->setEnabled(play_->isEnabled());
        rename_->setEnabled(is_at_rest);
    }

    void choose(api::FileChoices const& choices) {
        // A torrent that has not had the user's go-ahead spends nothing, whatever is ticked.
        if (choices.wanted && torrent_->costs_credits() && !torrent_->needs_approval() && daemon_.wallet().member) {
            open_more_files(window(), daemon_, *torrent_, choices);
        } else {
            daemon_.change(api::SetTorrents{torrent_->selection(), {choices}});
        }
    }

    void open(FileEntry const& entry) { open_download(window(), daemon_, torrent_->current_folder + '/' + entry.path); }
    void play(FileEntry const& entry) {
        play_file(window(), daemon_, preferences_, {torrent_->selection(), entry.file});
    }
    void copy_address(FileEntry const& entry) { copy_file_address(daemon_, {torrent_->selection(), entry.file}); }

    void rename(FileEntry const& entry) {
        auto const name = entry.path.section('/', -1);
        auto* const field =
            ask_text(window(), tr("Rename"), tr("Its new name on your disk. Peers still get it under the old one."),
                     tr("Rename"),
                     [&daemon = daemon_, torrent = torrent_->selection(), path = entry.path,
                      name](Dialog& dialog, QString const& typed) {
                         typed == name
                             ? dialog.accept()
                             : dialog.submit(daemon, api::RenamePath{torrent, path.toStdString(), typed.toStdString()});
                     });
        field->setText(name);
        field->setSelection(0, static_cast<int>((entry.file ? QFileInfo(name).completeBaseName() : name).size()));
    }

    DaemonMirror& daemon_;
    Preferences& preferences_;
    TorrentPtr torrent_;
    FileTree* tree_;
    QBoxLayout* buttons_ = row({}, 2);
    QAction* open_;
    QAction* play_;
    QAction* copy_;
    QAction* rename_;
};

} // namespace

DetailTab* files_tab(DaemonMirror& daemon, Preferences& preferences) {
    return new FilesTab(daemon, preferences);
}

} // namespace quid::gui
