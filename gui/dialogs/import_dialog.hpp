#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

/// Finds another client's torrents, shows what would come of them, and imports them.
void open_import(QWidget* parent, DaemonMirror& daemon);

} // namespace quid::gui
