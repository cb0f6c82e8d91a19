// What the community's tracker has said, and what that means for the user.
#pragma once

#include "quid/daemon/tracker/local_peer.hpp"

namespace quid::node {

/// How this daemon stands with the tracker.
struct Connectivity {
    /// Null while the user has switched the tracker off.
    std::shared_ptr<tracker::Status const> tracker;
    /// Zero behind a proxy.
    std::uint16_t port = 0;
    bool speaks_utp = false;

    [[nodiscard]] tracker::Reach reach() const;
    /// Whether others can connect, and what the user can do about it.
    [[nodiscard]] std::string explain(bool has_had_incoming_peer) const;
    bool operator==(Connectivity const&) const = default;
};

/// A torrent that belongs on the community's tracker.
struct MemberSwarm {
    TorrentId id;
    Connectivity connectivity;
    /// Since when it has found no peer although members seed it.
    std::optional<Instant> cut_off_since;
    /// When the user last had it ask for peers.
    std::optional<std::chrono::steady_clock::time_point> asked;

    /// Nothing unless the tracker answers, and has counted it.
    [[nodiscard]] std::optional<tracker::Headcount> headcount() const;
    [[nodiscard]] bool is_seeded() const { return headcount().value_or(tracker::Headcount()).seeding > 0; }
    /// Why it has no peers. Empty if the tracker tells nothing about that.
    [[nodiscard]] std::string why_alone(Instant now) const;
    /// Empty unless the tracker knows of no seed.
    [[nodiscard]] std::string want_of_seeds() const;
};

} // namespace quid::node
