#pragma once

#include "quid/gui/link/community_watch.hpp"
#include "quid/gui/link/preferences.hpp"

#include <QSystemTrayIcon>

class QAction;
class QMainWindow;

namespace quid::gui {

/// The tray icon and the notifications. Without a tray, they appear in the window's status bar.
class Tray : public QSystemTrayIcon {
public:
    /// The first action is what a click on the icon does.
    Tray(QMainWindow& window, DaemonMirror const& daemon, CommunityWatch const& community,
         Preferences const& preferences, QList<QAction*> const& actions);

private:
    /// Desktops read markup in a notification's body, so a stranger's text may only be its `subject`.
    void notify(QString const& subject, QString const& news);

    QMainWindow& window_;
    Preferences const& preferences_;
};

} // namespace quid::gui
