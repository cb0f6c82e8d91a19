#pragma once

#include "quid/daemon/rpc/schema/bans.hpp"
#include "quid/gui/link/daemon_mirror.hpp"

#include <QStackedWidget>

class QScrollArea;

namespace quid::gui {

/// The banned peers, each with why, how long, and a way to lift the ban.
class BansTab : public QStackedWidget {
public:
    explicit BansTab(DaemonMirror& daemon);
    /// Asks the daemon, if the tab is in view.
    void refresh();

private:
    void showEvent(QShowEvent* event) override;
    void show_bans(std::vector<api::Ban> const& bans);

    DaemonMirror& daemon_;
    QScrollArea* list_;
    std::vector<api::Ban> shown_;
};

} // namespace quid::gui
