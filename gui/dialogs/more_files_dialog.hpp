#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

/// Ticks more files of a paid torrent once the user has seen what they cost, with a budget that is enough for them.
void open_more_files(QWidget* parent, DaemonMirror& daemon, Torrent const& torrent, api::FileChoices const& files);

} // namespace quid::gui
