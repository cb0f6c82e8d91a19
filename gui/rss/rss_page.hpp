#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

/// The RSS feeds, their items, and the rules that add them.
[[nodiscard]] QWidget* rss_page(DaemonMirror& daemon);

} // namespace quid::gui
