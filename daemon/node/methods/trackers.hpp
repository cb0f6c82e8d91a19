#pragma once

#include "quid/daemon/node/torrents/library.hpp"

namespace quid::node {

[[nodiscard]] std::vector<api::TrackerAddress> trackers_field(Torrent const& torrent);
/// Its own trackers, then the default ones, then the community's.
[[nodiscard]] std::vector<api::TrackerStats> tracker_stats_field(Torrent const& torrent, Snapshot const& snapshot,
                                                                 ScrapeBook const& scrapes);
[[nodiscard]] std::string tracker_host_field(Torrent const& torrent, ScrapeBook const& scrapes);

[[nodiscard]] std::optional<tracker::Headcount> member_headcount(Torrent const& torrent, catalogue::Copy& copy);

/// The most that any tracker has counted.
struct SwarmSize {
    std::optional<std::int64_t> seeders;
    std::optional<std::int64_t> downloaders;
};
[[nodiscard]] SwarmSize swarm_size(Torrent const& torrent, ScrapeBook const& scrapes, catalogue::Copy& copy);

} // namespace quid::node
