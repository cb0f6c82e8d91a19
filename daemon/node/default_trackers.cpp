#include "quid/daemon/node/default_trackers.hpp"

#include "quid/base/text.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {

bool takes_default_trackers(Torrent const& torrent, std::function<bool()> const& is_member) {
    auto const& record = torrent.record;
    bool const is_only_sold = record.money.price && !record.money.free_rate;
    if (is_only_sold || torrent.community_mark()) {
        return false;
    }
    if (torrent.info) {
        return !torrent.info->priv();
    }
    // A link does not say whether it is private, or a community's. One that names no source at all was made to be
    // looked for in public, unless it is meant for members.
    return !record.ever_had_a_source && record.trackers.empty() && record.peers.empty() && !is_member();
}

void add_tracker_lines(Record& record, std::string_view lines) {
    auto const next_tier = [&] {
        return record.trackers.empty() ? 0 : std::ranges::max(record.trackers, {}, &Tracker::tier).tier + 1;
    };
    auto tier = next_tier();
    for (auto const& line : split(lines, '\n')) {
        if (line.empty()) {
            tier = next_tier();
        } else {
            record.add_tracker(line, tier);
        }
    }
}

} // namespace quid::node
