// What others need to fetch a torrent from us.
#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {

/// Whether the .torrent file that `source` was read from has the torrent's trackers, web seeds and price.
[[nodiscard]] bool is_up_to_date(Source const& source, Torrent const& torrent);
/// The .torrent file with those as they are now. All else in it stays as it is.
[[nodiscard]] Bytes brought_up_to_date(Source const& source, Torrent const& torrent);

/// A sentence for the user, if the community's tracker has trouble, or has not counted the torrent that runs here.
[[nodiscard]] std::optional<std::string> tracker_notice(Torrent const& torrent, Settings const& settings);
/// Whether the tracker has neither counted the seed of a torrent that is to run, nor failed.
[[nodiscard]] bool awaits_tracker(Torrent const& torrent, Settings const& settings);
/// A sentence for the user, if others can reach the torrent only by our address, or by a tracker that has trouble.
[[nodiscard]] std::optional<std::string> reach_notice(Torrent const& torrent, Settings const& settings);

} // namespace quid::node
