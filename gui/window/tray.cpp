#include "quid/gui/window/tray.hpp"

#include "quid/gui/look/words.hpp"

#include <QApplication>
#include <QMainWindow>
#include <QMenu>
#include <QStatusBar>

namespace quid::gui {

Tray::Tray(QMainWindow& window, DaemonMirror const& daemon, Preferences const& preferences,
           QList<QAction*> const& actions)
    : QSystemTrayIcon(application_icon(), &window), window_(window), preferences_(preferences) {
    auto* const menu = new QMenu(&window);
    menu->addActions(actions);
    setContextMenu(menu);
    connect(this, &QSystemTrayIcon::messageClicked, actions.front(), &QAction::trigger);
    connect(this, &QSystemTrayIcon::activated, this, [first = actions.front()](ActivationReason reason) {
        if (reason == Trigger) {
            first->trigger();
        }
    });
    connect(&daemon, &DaemonMirror::refreshed, this, [this, &daemon] {
        auto const& stats = daemon.stats();
        auto const speeds =
            Words::tr("Quid: down %1, up %2").arg(rate_text(stats.download_rate), rate_text(stats.upload_rate));
        setToolTip(daemon.wallet().member ? speeds + '\n' + credits_text(daemon.wallet().total) : speeds);
    });
    connect(&daemon, &DaemonMirror::completed, this, [this](Torrent const& torrent) {
        notify(torrent, torrent.spent > 0 ? Words::tr("Download finished. It cost %1.").arg(credits_text(torrent.spent))
                                          : Words::tr("Download finished."));
    });
    connect(&daemon, &DaemonMirror::stalled, this,
            [this](Torrent const& torrent) { notify(torrent, status_of(torrent).text); });
    show();
}

void Tray::notify(Torrent const& torrent, QString const& news) {
    if (!preferences_.is_on(Preferences::notifications)) {
        return;
    }
    if (isSystemTrayAvailable()) {
        // Desktops read markup in a notification's body, but not in its title.
        showMessage(torrent.name, news, application_icon());
    } else {
        window_.statusBar()->showMessage(Words::tr("%1: %2").arg(torrent.name, news), 10'000);
        QApplication::alert(&window_);
    }
}

} // namespace quid::gui
