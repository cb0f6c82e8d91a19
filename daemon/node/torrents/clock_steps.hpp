#pragma once

#include "quid/base/time.hpp"

#include <vector>

namespace quid::node {

struct Torrent;

/// Torrents time their retries and their idleness by the calendar. This moves those times along when the machine's
/// clock is set, so that no retry waits for the clock to catch up, and no download seems to have stalled.
class ClockSteps {
public:
    ClockSteps();

    void follow(std::vector<Torrent*> const& torrents);

private:
    /// How far the calendar is ahead of the machine's uptime.
    Duration lead_;
};

} // namespace quid::node
