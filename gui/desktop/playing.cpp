#include "quid/gui/desktop/playing.hpp"

#include "quid/gui/widgets/dialog.hpp"

#include <QClipboard>
#include <QDesktopServices>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMimeDatabase>
#include <QProcess>
#include <QStandardPaths>
#include <QUrl>

namespace quid::gui {
namespace {

bool is_media_type(QString const& type) {
    return type.startsWith("video/") || type.startsWith("audio/");
}

/// A remote daemon's path must not lead to another host, or add lines to a playlist.
QString address_of(DaemonMirror const& daemon, api::FileLink const& link) {
    return daemon.origin() + (link.path.starts_with('/') ? "" : "/") + one_line(link.path);
}

/// The address goes in a playlist, because it holds a key and other users can read a command line.
Result<> start_player(QString const& chosen_player, QString const& address, api::FileLink const& link) {
    auto const playlist = QStandardPaths::writableLocation(QStandardPaths::RuntimeLocation) + "/quid-play.m3u";
    auto const lines = QString("#EXTM3U\n#EXTINF:-1,%1\n%2\n").arg(one_line(link.name), address);
    QUID_CHECK(save_file(playlist, lines.toUtf8(), Readers::owner));
    auto const player = chosen_player.isEmpty() ? usual_player() : chosen_player;
    auto words = QFileInfo::exists(player) ? QStringList(player) : QProcess::splitCommand(player);
    if (words.isEmpty() ? !QDesktopServices::openUrl(QUrl::fromLocalFile(playlist))
                        : !QProcess::startDetached(words.front(), words.mid(1) << playlist)) {
        return fail(
            "{}",
            Words::tr("No player could be started. Install mpv or VLC, or name yours in the settings.").toStdString());
    }
    return {};
}

} // namespace

bool is_playable(QString const& path) {
    return is_media_type(QMimeDatabase().mimeTypeForFile(path, QMimeDatabase::MatchExtension).name());
}

QString usual_player() {
    for (auto const* const name : {"mpv", "vlc", "celluloid", "haruna", "smplayer", "totem"}) {
        if (!QStandardPaths::findExecutable(name).isEmpty()) {
            return name;
        }
    }
    return {};
}

void play_file(QWidget* parent, DaemonMirror& daemon, Preferences& preferences, api::GetFileLink const& file) {
    daemon.connection().ask(file, parent, [parent, &daemon, &preferences](Result<api::FileLink> const& link) {
        if (!link) {
            Q_EMIT daemon.refused(sentence(link.error()));
            return;
        }
        auto const start = [&daemon, &preferences, link = *link] {
            if (auto const started =
                    start_player(preferences.value("player").toString(), address_of(daemon, link), link);
                !started) {
                Q_EMIT daemon.refused(sentence(started.error()));
            }
        };
        if (!is_media_type(QString::fromStdString(link->type)) && !is_playable(QString::fromStdString(link->name))) {
            Q_EMIT daemon.refused(Words::tr("This torrent has no video or sound to play."));
        } else if (link->notice) {
            confirm(
                parent, Words::tr("It may not play to its end"), sentence(QString::fromStdString(*link->notice)),
                Words::tr("Play anyway"),
                [start](Dialog& dialog) {
                    dialog.accept();
                    start();
                },
                Emphasis::primary);
        } else {
            start();
        }
    });
}

void copy_file_address(DaemonMirror& daemon, api::GetFileLink const& file) {
    daemon.connection().ask(file, &daemon, [&daemon](Result<api::FileLink> const& link) {
        if (link) {
            QGuiApplication::clipboard()->setText(address_of(daemon, *link));
        } else {
            Q_EMIT daemon.refused(sentence(link.error()));
        }
    });
}

} // namespace quid::gui
