// The limits of the seedbox and of the patron. Saving them switches it on.
#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

class QWidget;

namespace quid::gui {

void open_seedbox_limits(QWidget* parent, DaemonMirror& daemon);
void open_patron_limits(QWidget* parent, DaemonMirror& daemon);

} // namespace quid::gui
