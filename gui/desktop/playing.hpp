// Has a media player read a file from the daemon, which fetches first what the player asks for.
#pragma once

#include "quid/daemon/rpc/schema/playing.hpp"
#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"

namespace quid::gui {

/// Whether the name is that of a video or of sound.
[[nodiscard]] bool is_playable(QString const& path);
/// The first of the usual players that is installed, or nothing.
[[nodiscard]] QString usual_player();

void play_file(QWidget* parent, DaemonMirror& daemon, Preferences& preferences, api::GetFileLink const& file);
void copy_file_address(DaemonMirror& daemon, api::GetFileLink const& file);

} // namespace quid::gui
