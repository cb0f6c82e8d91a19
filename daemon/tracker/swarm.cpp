#include "quid/daemon/tracker/swarm.hpp"

#include "quid/base/hash.hpp"

namespace quid::tracker {

SwarmTag swarm_tag(CommunityId const& community, TorrentId const& torrent) {
    auto const digest = hash_of("quid swarm", community, torrent);
    SwarmTag tag;
    std::copy_n(digest.bytes.begin(), tag.bytes.size(), tag.bytes.begin());
    return tag;
}

} // namespace quid::tracker
