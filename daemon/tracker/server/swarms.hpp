#pragma once

#include "quid/daemon/tracker/server/visit.hpp"

namespace quid::tracker {

/// Which visits are in which swarm, and the counts that follow. A change takes the same time in a swarm of any size.
class Swarms {
public:
    Swarms(std::uint64_t run, TagHash hash) : swarms_(0, hash), tallies_(run, hash) {}

    /// Puts the visit in the swarm in that role, or without one takes it out. Says whether a count has changed.
    bool place(Visit& visit, SwarmTag const& tag, std::optional<Role> role);

    /// Null if it is empty.
    [[nodiscard]] Swarm const* find(SwarmTag const& tag) const;
    [[nodiscard]] Tallies const& tallies() const { return tallies_; }
    [[nodiscard]] std::size_t size() const { return swarms_.size(); }
    [[nodiscard]] std::size_t places() const { return places_; }

private:
    void vacate(TagStart start, Place const& place);

    std::unordered_map<SwarmTag, Swarm, TagHash> swarms_;
    Tallies tallies_;
    std::size_t places_ = 0;
};

} // namespace quid::tracker
