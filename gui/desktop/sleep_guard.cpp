#include "quid/gui/desktop/sleep_guard.hpp"

#include "quid/gui/look/words.hpp"

#include <QDBusConnection>
#include <QDBusMessage>

namespace quid::gui {
namespace {

/// A desktop forgets a request when its connection ends, so closing one of our own is all that takes it back.
constexpr char const* awake_connection = "quid-awake";

void ask_to_inhibit(QString const& service, QString const& path, QString const& interface,
                    QVariantList const& arguments) {
    auto call = QDBusMessage::createMethodCall(service, path, interface, "Inhibit");
    call.setArguments(arguments);
    call.setAutoStartService(false);
    QDBusConnection(awake_connection).send(call);
}

} // namespace

SleepGuard::SleepGuard(DaemonMirror const& daemon, Preferences const& preferences, QObject* parent) : QObject(parent) {
    auto const follow = [this, &daemon, &preferences] {
        keep_awake(preferences.is_on(Preferences::keep_awake) && daemon.is_connected() && !daemon.remote() &&
                   std::ranges::any_of(daemon.torrents(), [](auto const& each) {
                       auto const& torrent = *each.second;
                       return torrent.state == TorrentState::moving ||
                              (torrent.state == TorrentState::downloading && torrent.has_metadata);
                   }));
    };
    connect(&daemon, &DaemonMirror::refreshed, this, follow);
    connect(&daemon, &DaemonMirror::link_changed, this, follow);
}

SleepGuard::~SleepGuard() {
    keep_awake(false);
}

void SleepGuard::keep_awake(bool wanted) {
    if (std::exchange(is_keeping_awake_, wanted) == wanted) {
        return;
    }
    if (!wanted) {
        QDBusConnection::disconnectFromBus(awake_connection);
        return;
    }
    QDBusConnection::connectToBus(qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS"), awake_connection);
    auto const reason = Words::tr("Torrents are downloading");
    constexpr uint no_window = 0;
    constexpr uint against_suspending = 4;
    // GNOME and its relatives serve the first, KDE and Xfce the second.
    ask_to_inhibit("org.gnome.SessionManager", "/org/gnome/SessionManager", "org.gnome.SessionManager",
                   {"quid-gui", no_window, reason, against_suspending});
    ask_to_inhibit("org.freedesktop.PowerManagement", "/org/freedesktop/PowerManagement/Inhibit",
                   "org.freedesktop.PowerManagement.Inhibit", {"Quid", reason});
}

} // namespace quid::gui
