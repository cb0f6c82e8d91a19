// The trackers that the setting `default-trackers` gives to public torrents. They are never stored with a torrent.
#pragma once

#include "quid/daemon/node/torrents/torrent.hpp"

namespace quid::node {

/// `is_member` says whether the daemon has joined a community. It is asked only about a link.
[[nodiscard]] bool takes_default_trackers(Torrent const& torrent, std::function<bool()> const& is_member);

/// Adds each line's URL, in tiers after the record's own. An empty line begins a new tier.
void add_tracker_lines(Record& record, std::string_view lines);

} // namespace quid::node
