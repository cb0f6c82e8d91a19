#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

/// How large and how old the daemon's blocklist is, beside a button that fetches it again.
[[nodiscard]] QWidget* blocklist_line(DaemonMirror& daemon);

} // namespace quid::gui
