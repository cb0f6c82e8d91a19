// A tracker chooses whom a daemon dials, so the daemon checks what it is told.
#pragma once

#include "quid/daemon/tracker/messages.hpp"

#include <stop_token>

namespace quid::tracker {

struct Surroundings {
    /// Empty behind a proxy, unless the tracker's URL has an IP address.
    std::vector<Address> tracker;
    /// Where the tracker sees us.
    Address seen_at;
    std::optional<Address> local_address;
};

/// Nothing for an address that no member can have. A tracker can name a private address only if it has one itself, or
/// for a neighbour by TCP if we have one, and loopback only if it runs on this machine.
[[nodiscard]] std::optional<Contact> contact_for(Dial const& dial, Surroundings const& surroundings);

/// Empty if the name has none, or once `stop` is requested, however long the name server takes.
[[nodiscard]] std::vector<Address> look_up(std::string const& host, std::stop_token const& stop);

} // namespace quid::tracker
