// A page of the feed that has passed its checks, ready to be stored.
#pragma once

#include "quid/daemon/catalogue/copy/cards.hpp"

namespace quid::catalogue {

struct IndexedEntry {
    Entry entry;
    Card card;
    std::string name_terms;
    std::string other_terms;
};

struct News {
    community::FeedPosition from;
    community::FeedPosition to;
    bool reaches_end = false;
    /// If it has changed.
    std::optional<Profile> profile;
    /// Without those that were erased, and those that break the rules.
    std::vector<std::variant<IndexedEntry, Removal, Wish>> records;
};

/// What a reader holds a page against.
struct Bookmark {
    CommunityId community;
    community::FeedPosition position;
    /// Zero before the first profile.
    Digest profile_digest;
};

/// Nothing if the bank has signed a feed that does not continue the bookmark's.
[[nodiscard]] Result<std::optional<News>> check_page(Page const& page, Bookmark const& bookmark,
                                                     VerifyingKey const& feed_key);

} // namespace quid::catalogue
