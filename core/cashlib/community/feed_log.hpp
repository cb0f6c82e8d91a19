// The publisher's side of a feed, in a table of the publisher's own store.
#pragma once

#include "quid/cashlib/community/feed.hpp"
#include "quid/store/database.hpp"

namespace quid::community {

/// One of the migrations of any store that holds a FeedLog.
inline constexpr char const* feed_log_schema = R"(
    CREATE TABLE feeds (
        name BIGINT NOT NULL, length BIGINT NOT NULL, entry BLOB NOT NULL, digest BLOB NOT NULL,
        PRIMARY KEY (name, length)) WITHOUT ROWID;
)";

class FeedLog {
public:
    FeedLog(store::Database& database, FeedName name) : database_(database), name_(name) {}

    /// Call it in the transaction that makes the change which the encoded entry reports.
    void append(ByteView entry);
    /// The page says that the feed was complete at `now`, so append all that is due by then first.
    [[nodiscard]] FeedPage page(Instant now, std::uint64_t from, SigningKey const& key,
                                Primitives const& primitives = real_primitives());
    [[nodiscard]] FeedPosition end();
    /// Visits the entries that lead from one length to another.
    void read(std::uint64_t from, std::uint64_t to, std::function<void(ByteView)> const& visit);
    /// The end of the feed, or the position at `limit` if that comes first.
    [[nodiscard]] FeedPosition position(std::uint64_t limit);

private:
    store::Database& database_;
    FeedName name_;
};

} // namespace quid::community
