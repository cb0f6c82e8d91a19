// libtorrent times everything by the calendar's clock, so setting that back would stop it until the clock has caught
// up. In a program that links this, libtorrent alone reads a clock that cannot be set.
#pragma once

#include <libtorrent/time.hpp>

namespace quid::node {

/// The time as libtorrent has it. Compare its time points with this, never with `lt::clock_type::now()`.
[[nodiscard]] lt::time_point libtorrent_now();

} // namespace quid::node
