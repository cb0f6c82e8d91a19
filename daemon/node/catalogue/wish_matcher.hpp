#pragma once

#include "quid/daemon/catalogue/copy/store.hpp"
#include "quid/daemon/node/torrents/library.hpp"

namespace quid::node {

/// Finds the torrents that wishes name. It takes the library's lock only after torrents have come or gone, and hashes
/// outside it. Safe to share between threads.
class WishMatcher {
public:
    explicit WishMatcher(Library& library) : library_(library) {}

    /// Only those with a request. Call it without the library's lock.
    [[nodiscard]] std::map<std::int64_t, std::int64_t> requests_by_id(CommunityId const& community,
                                                                      catalogue::WishDates const& wishes);

private:
    void index_torrents(CommunityId const& community);

    Library& library_;
    std::mutex mutex_;
    /// What `ids_` was made from. A list that was never changed is empty.
    CommunityId community_;
    std::uint64_t revision_ = 0;
    std::multimap<tracker::TagStart, std::int64_t> ids_;
};

} // namespace quid::node
