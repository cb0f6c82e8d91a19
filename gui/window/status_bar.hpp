#pragma once

#include "quid/gui/link/session.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QStatusBar>

namespace quid::gui {

/// Which daemon the window shows, today's spending, the speeds, and the switch of slow mode.
class StatusBar : public QStatusBar {
    Q_DECLARE_TR_FUNCTIONS(StatusBar)

public:
    StatusBar(Session const& session, QAction* slow_mode);

private:
    void refresh();

    Session const& session_;
    Picture* light_;
    QLabel* daemon_;
    QLabel* spent_;
    QLabel* down_;
    QLabel* up_;
};

} // namespace quid::gui
