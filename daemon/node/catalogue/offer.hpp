// What one of the daemon's torrents offers to the members of its community.
#pragma once

#include "quid/daemon/catalogue/messages.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {

/// Every file is here, and not only the wanted ones.
[[nodiscard]] bool is_held_whole(Torrent const& torrent);
/// Nothing unless it is paid, and not another community's.
[[nodiscard]] std::optional<Price> price_for_members(Torrent const& torrent, Settings const& settings,
                                                     CommunityId const& community);
/// The same as a relative price.
[[nodiscard]] std::optional<Price> price_to_list(Torrent const& torrent, Settings const& settings,
                                                 CommunityId const& community);
/// Refuses what no member could fetch from here, and says what to do about it.
[[nodiscard]] Result<> check_offer(Torrent const& torrent, Settings const& settings, CommunityId const& community);
/// Without a description or tags. The torrent must have its metadata, and the price is relative.
[[nodiscard]] catalogue::Listing listing_of(Torrent const& torrent, Price price);
[[nodiscard]] TorrentId catalogue_id(InfoHashes const& hashes);

} // namespace quid::node
