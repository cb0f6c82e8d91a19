// A tracker chooses whom a daemon dials, so the daemon checks what it is told.
#pragma once

#include "quid/daemon/tracker/messages.hpp"

namespace quid::tracker {

struct Surroundings {
    /// Behind a proxy we look up no name, and know only what the tracker says.
    std::vector<Address> tracker;
    /// Where the tracker sees us.
    Address seen_at;
    std::optional<Address> local_address;
};

/// Whether a tracker on the internet sees us at a private address. Then its probes say nothing of other members' luck.
[[nodiscard]] bool is_seen_from_inside(Surroundings const& surroundings);

/// Nothing for an address that no member can have. A tracker can name loopback only if it runs on this machine. It can
/// name a private address if it has one itself, or for a neighbour: by TCP, near our own, and at a port from 1024.
[[nodiscard]] std::optional<Contact> contact_for(Dial const& dial, Surroundings const& surroundings);

} // namespace quid::tracker
