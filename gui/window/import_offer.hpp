#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"
#include "quid/gui/widgets/parts.hpp"

namespace quid::gui {

/// Tells a user who has no torrents that another client's were found, until the user answers.
[[nodiscard]] Notice* import_offer(DaemonMirror& daemon, Preferences& preferences);

} // namespace quid::gui
