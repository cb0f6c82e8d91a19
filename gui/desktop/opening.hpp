// Hands what a torrent brought to the desktop, which would run a program as readily as it shows a picture.
#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

/// Opens a file or a folder of this machine. It asks first, unless both the file's name and its contents are of a kind
/// that is only shown or played.
void open_download(QWidget* parent, DaemonMirror& daemon, QString const& path);

} // namespace quid::gui
