#pragma once

#include "quid/gui/torrents/detail_tabs.hpp"

class QLabel;
class QStackedLayout;
class QTabWidget;

namespace quid::gui {

class SpeedPlot;

/// The tabs of one torrent. For several or none, their sums and the daemon's speed.
class Details : public QWidget {
public:
    Details(DaemonMirror& daemon, Preferences& preferences);
    void show_torrents(std::vector<TorrentPtr> const& torrents);

private:
    [[nodiscard]] DetailTab* tab() const;
    void show_summary(std::vector<TorrentPtr> const& torrents);
    void start_over();
    void fetch();

    DaemonMirror& daemon_;
    TorrentPtr torrent_;
    QStackedLayout* pages_;
    QTabWidget* tabs_;
    QLabel* summary_;
    SpeedPlot* plot_;
    /// The question under way. An answer that outlives it is ignored.
    std::unique_ptr<QObject> question_;
};

} // namespace quid::gui
