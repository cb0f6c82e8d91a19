#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

/// The daemon's latest lines, which it follows while it is in sight.
[[nodiscard]] QWidget* log_page(DaemonMirror& daemon);

} // namespace quid::gui
