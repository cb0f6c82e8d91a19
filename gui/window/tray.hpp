#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"

#include <QSystemTrayIcon>

class QAction;
class QMainWindow;

namespace quid::gui {

/// The tray icon and the notifications. Without a tray, they appear in the window's status bar.
class Tray : public QSystemTrayIcon {
public:
    /// The first action is what a click on the icon does.
    Tray(QMainWindow& window, DaemonMirror const& daemon, Preferences const& preferences,
         QList<QAction*> const& actions);

private:
    void notify(Torrent const& torrent, QString const& news);

    QMainWindow& window_;
    Preferences const& preferences_;
};

} // namespace quid::gui
