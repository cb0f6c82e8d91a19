#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

namespace quid::gui {

/// The RSS feeds, their items, and the rules that add them. `take_link` is as for ItemsTab.
[[nodiscard]] QWidget* rss_page(DaemonMirror& daemon, std::function<void(QString const&)> const& take_link);

} // namespace quid::gui
