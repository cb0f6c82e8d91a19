// The entry in the desktop's autostart folder, which is the only record of whether Quid starts at login.
#pragma once

#include "quid/gui/link/local_daemon.hpp"

namespace quid::gui {

[[nodiscard]] bool starts_at_login(LocalDaemon const& daemon);
[[nodiscard]] Result<> set_start_at_login(LocalDaemon const& daemon, bool on);

} // namespace quid::gui
