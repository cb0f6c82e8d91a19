#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QStatusBar>

class QToolButton;

namespace quid::gui {

/// Which daemon the window shows, whether members can reach it, today's spending, the speeds, and the switch of slow
/// mode.
class StatusBar : public QStatusBar {
    Q_DECLARE_TR_FUNCTIONS(StatusBar)

public:
    StatusBar(DaemonMirror& daemon, Preferences& preferences, QAction* slow_mode);

private:
    void resizeEvent(QResizeEvent* event) override;
    void refresh();
    void explain_reach();

    DaemonMirror& daemon_;
    Preferences& preferences_;
    QToolButton* reach_;
    QToolButton* slow_;
    Picture* light_;
    QLabel* whereabouts_;
    QLabel* spent_;
    QLabel* down_;
    QLabel* up_;
};

} // namespace quid::gui
