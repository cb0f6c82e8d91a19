// What a tracker knows of a daemon, and of the member whose daemon it is.
#pragma once

#include "quid/daemon/guests/guestbook.hpp"
#include "quid/daemon/tracker/pacing.hpp"
#include "quid/daemon/tracker/server/meeting.hpp"
#include "quid/daemon/tracker/server/tallies.hpp"

#include <set>

namespace quid::tracker {

struct Visit;

/// docs/tracker.md lists the allowances. They outlast the member's visits, so leaving earns nothing.
struct Member {
    /// Oldest first.
    std::vector<Visit*> visits;
    TokenBucket<Moment> items{200'000, std::chrono::milliseconds(5)};
    TokenBucket<Moment> census_rows{2 * max_places, std::chrono::microseconds(500)};
    /// What it makes other daemons dial, or wakes them for.
    TokenBucket<Moment> calls{2000, std::chrono::milliseconds(500)};
    TokenBucket<Moment> probes{16, std::chrono::seconds(30)};
};

struct Swarm {
    std::vector<Visit*> wanting;
    /// Seeding or partial.
    std::vector<Visit*> offering;
};

struct Place {
    std::pair<SwarmTag const, Swarm>* swarm = nullptr;
    /// In the swarm's list for its role.
    std::uint32_t index = 0;
    Role role{};
};

struct Visit {
    guests::GuestId guest;
    Member* member = nullptr;
    Whereabouts whereabouts;
    BeaconId beacon;
    /// It has one tag for each start, and so counts once in each row of the census.
    std::unordered_map<TagStart, Place, TagHash> places;
    /// Of its last Announce. Nothing until it has sent a whole one.
    std::optional<std::uint64_t> announced;

    Moment last_request;
    Moment expires;
    /// Set while its Listen is held.
    std::optional<Moment> held_until;
    bool awaits_waking = false;

    // What it has yet to be told.

    std::vector<Introduction> introductions;
    std::set<TagStart> changed_counts;
    bool has_new_beacon = false;
    /// When all its counts were last looked at, and the version of the census then.
    Moment reviewed_at;
    std::uint64_t reviewed_version = 0;
};

} // namespace quid::tracker
