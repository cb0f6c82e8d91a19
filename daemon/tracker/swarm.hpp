// What a community's tracker knows a torrent by.
#pragma once

#include "quid/cashlib/values.hpp"

namespace quid::tracker {

/// A hash of a torrent's hash. It tells nothing to someone who does not know the torrent.
using SwarmTag = FixedBytes<struct SwarmTagTag, 16>;

[[nodiscard]] SwarmTag swarm_tag(CommunityId const& community, TorrentId const& torrent);

/// Members who are online.
struct Headcount {
    std::uint32_t seeding = 0;
    std::uint32_t wanting = 0;

    bool operator==(Headcount const&) const = default;
    static auto fields(auto& self) { return std::tie(self.seeding, self.wanting); }
};

} // namespace quid::tracker
