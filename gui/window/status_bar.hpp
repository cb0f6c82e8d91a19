#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QStatusBar>

namespace quid::gui {

/// Which daemon the window shows, today's spending, the speeds, and the switch of slow mode.
class StatusBar : public QStatusBar {
    Q_DECLARE_TR_FUNCTIONS(StatusBar)

public:
    StatusBar(DaemonMirror const& daemon, QAction* slow_mode);

private:
    void refresh();

    DaemonMirror const& daemon_;
    Picture* light_;
    QLabel* whereabouts_;
    QLabel* spent_;
    QLabel* down_;
    QLabel* up_;
};

} // namespace quid::gui
