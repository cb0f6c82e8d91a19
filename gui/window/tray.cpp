#include "quid/gui/window/tray.hpp"

#include "quid/gui/look/words.hpp"

#include <QApplication>
#include <QMainWindow>
#include <QMenu>
#include <QStatusBar>

namespace quid::gui {

Tray::Tray(QMainWindow& window, DaemonMirror const& daemon, CommunityWatch const& community,
           Preferences const& preferences, QList<QAction*> const& actions)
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
        notify(torrent.name, torrent.spent > 0
                                 ? Words::tr("Download completed. It cost %1.").arg(credits_text(torrent.spent))
                                 : Words::tr("Download completed."));
    });
    connect(&daemon, &DaemonMirror::stalled, this,
            [this](Torrent const& torrent) { notify(torrent.name, status_of(torrent).text); });
    connect(&community, &CommunityWatch::notice_posted, this, [this](api::OperatorNotice const& notice) {
        notify(excerpt(notice.text, 80), Words::tr("A notice from your community. Read it in Browse."));
    });
    connect(&community, &CommunityWatch::seed_wanted, this, [this](api::WantedTorrent const& torrent) {
        notify(excerpt(torrent.name, 80), wish_text(torrent.requests, torrent.earnings));
    });
    show();
}

void Tray::notify(QString const& subject, QString const& news) {
    if (!preferences_.is_on(Preferences::notifications)) {
        return;
    }
    if (isSystemTrayAvailable()) {
        showMessage(subject, news, application_icon());
    } else {
        window_.statusBar()->showMessage(Words::tr("%1: %2").arg(subject, news), 10'000);
        QApplication::alert(&window_);
    }
}

} // namespace quid::gui
