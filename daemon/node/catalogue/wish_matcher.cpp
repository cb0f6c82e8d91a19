#include "quid/daemon/node/catalogue/wish_matcher.hpp"

#include "quid/daemon/node/catalogue/offer.hpp"

namespace quid::node {

std::map<std::int64_t, std::int64_t> WishMatcher::requests_by_id(CommunityId const& community,
                                                                 catalogue::WishDates const& wishes) {
    std::scoped_lock const lock(mutex_);
    if (community != community_ || library_.torrents().revision() != revision_) {
        index_torrents(community);
    }
    std::map<std::int64_t, std::int64_t> requests;
    for (auto const& [swarm, date] : wishes) {
        for (auto [match, end] = ids_.equal_range(swarm); match != end; ++match) {
            ++requests[match->second];
        }
    }
    return requests;
}

void WishMatcher::index_torrents(CommunityId const& community) {
    std::vector<std::pair<TorrentId, std::int64_t>> held;
    {
        auto const lock = library_.enter();
        revision_ = library_.torrents().revision();
        held.reserve(library_.torrents().queue().size());
        for (auto const* const torrent : library_.torrents().queue()) {
            held.emplace_back(catalogue_id(torrent->record.hashes), torrent->id);
        }
    }
    community_ = community;
    ids_.clear();
    for (auto const& [torrent, id] : held) {
        ids_.emplace(tracker::start_of(tracker::swarm_tag(community, torrent)), id);
    }
}

} // namespace quid::node
