// A torrent's files in their folders, to tick and to rank.
#pragma once

#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/gui/look/words.hpp"

#include <QTreeView>

namespace quid::gui {

struct File {
    QString path;
    qint64 size = 0;
    qint64 done = 0;
    bool wanted = true;
    /// -1, 0 or 1.
    int priority = 0;
};

[[nodiscard]] std::vector<File> read_files(api::Inspection const& torrent);
/// From the fields `files` and `file_stats`.
[[nodiscard]] std::vector<File> read_files(api::TorrentFields const& torrent);

/// A row of the tree.
struct FileEntry {
    /// From the torrent's folder on, as the daemon names it.
    QString path;
    /// Its place among the files. A folder has none.
    std::optional<int> file;
};

class FileModel;

/// Its context menu begins with the actions that are added to it.
class FileTree : public QTreeView {
    Q_DECLARE_TR_FUNCTIONS(FileTree)

public:
    /// Gets each change that the user makes.
    using Listener = std::function<void(api::FileChoices const&)>;

    FileTree(bool with_progress, Listener changed);

    /// Keeps the selection and the open folders if the paths are the same.
    void show_files(std::vector<File> files);
    [[nodiscard]] std::vector<File> const& files() const;
    /// All of the user's choices.
    [[nodiscard]] api::FileChoices choices() const;
    /// If exactly one row is selected.
    [[nodiscard]] std::optional<FileEntry> chosen() const;

private:
    void paintEvent(QPaintEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void pop_up_menu(QPoint const& at);

    FileModel* model_;
};

} // namespace quid::gui
