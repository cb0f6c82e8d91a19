#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

/// Makes a torrent of a file or a folder, seeds it, and hands over its magnet link and its .torrent file.
void open_sharing(QWidget* parent, DaemonMirror& daemon, QString const& path = {});

} // namespace quid::gui
