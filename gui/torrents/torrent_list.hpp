#pragma once

#include "quid/gui/torrents/torrent_model.hpp"

class QMenu;

namespace quid::gui {

class TorrentList : public QTreeView {
public:
    explicit TorrentList(DaemonMirror const& daemon);

    [[nodiscard]] TorrentModel& torrents() const { return *model_; }
    [[nodiscard]] std::vector<TorrentPtr> selected() const;
    /// Returns whether the list has that torrent.
    bool select(int id);
    [[nodiscard]] Columns& columns() const { return *columns_; }
    /// Makes `menu` the choice of columns.
    void offer_columns(QMenu& menu);

private:
    void keyPressEvent(QKeyEvent* event) override;

    Columns* columns_;
    TorrentModel* model_;
};

} // namespace quid::gui
