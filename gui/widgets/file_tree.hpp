// A torrent's files in their folders, to tick and to rank.
#pragma once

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

/// From the `files` of torrent-inspect, or the `files` and `fileStats` of torrent-get.
[[nodiscard]] std::vector<File> read_files(QJsonObject const& torrent);

class FileModel;

class FileTree : public QTreeView {
    Q_DECLARE_TR_FUNCTIONS(FileTree)

public:
    /// `changed` gets the user's change as an argument of torrent-set, such as "files-wanted", and the files' indices.
    using Listener = std::function<void(QString const& choice, QJsonArray const& indices)>;

    FileTree(bool with_progress, Listener changed);

    /// Keeps the selection and the open folders if the paths are the same.
    void show_files(std::vector<File> files);
    [[nodiscard]] std::vector<File> const& files() const;
    /// All of the user's choices, as arguments of torrent-add or torrent-set.
    [[nodiscard]] QJsonObject choices() const;

private:
    void paintEvent(QPaintEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void pop_up_menu(QPoint const& at);

    FileModel* model_;
};

} // namespace quid::gui
