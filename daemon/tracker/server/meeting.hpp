// Who dials whom, and how, so that two daemons meet.
#pragma once

#include "quid/daemon/tracker/messages.hpp"

namespace quid::tracker {

struct Whereabouts {
    /// Where its requests come from.
    Address address;
    std::uint16_t port = 0;
    std::optional<Address> local_address;
    bool speaks_utp = false;
    bool is_reachable = false;
    /// Where its beacons come from.
    std::optional<Socket> beacon_v4;
    std::optional<Socket> beacon_v6;
};

/// What each side is told to dial.
struct Meeting {
    std::vector<Dial> by_asker;
    std::vector<Dial> by_other;
};

/// Prefers TCP to uTP, and the asker's dialling to the other's, who must be woken for it.
[[nodiscard]] Meeting arrange_meeting(Whereabouts const& asker, Whereabouts const& other, Need need);

} // namespace quid::tracker
