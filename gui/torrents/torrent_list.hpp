#pragma once

#include "quid/gui/torrents/torrent_model.hpp"

namespace quid::gui {

class TorrentList : public QTreeView {
public:
    explicit TorrentList(DaemonMirror const& daemon);

    [[nodiscard]] TorrentModel& torrents() const { return *model_; }
    [[nodiscard]] std::vector<TorrentPtr> selected() const;
    /// Returns whether the list has that torrent.
    bool select(int id);
    /// Gives the names the room that the other columns leave.
    void fit_names();

private:
    bool viewportEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void choose_columns(QPoint const& at);

    TorrentModel* model_;
};

} // namespace quid::gui
