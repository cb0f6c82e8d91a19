#include "quid/cashlib/community/feed.hpp"

namespace quid::community {

FeedPosition FeedPosition::after(ByteView entry) const {
    return {length + 1, hash_of("quid feed entry", digest, to_bytes(entry))};
}

Result<> FeedPage::check(FeedName name, VerifyingKey const& key, FeedPosition from,
                         Primitives const& primitives) const {
    for (auto const& entry : entries) {
        from = from.after(entry);
    }
    // An empty page that promises more would keep a reader asking for ever.
    if (head.value.position != from || (entries.empty() && !head.value.complete_at)) {
        return fail("the feed does not continue what it showed before");
    }
    if (head.value.name != name || !primitives.verify(key, head)) {
        return fail("the feed's signature is wrong");
    }
    return {};
}

} // namespace quid::community
