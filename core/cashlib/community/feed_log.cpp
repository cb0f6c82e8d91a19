#include "quid/cashlib/community/feed_log.hpp"

#include <limits>

namespace quid::community {
namespace {

constexpr std::uint64_t longest_feed = std::numeric_limits<std::int64_t>::max();

} // namespace

FeedPosition FeedLog::position(std::uint64_t limit) {
    FeedPosition found;
    database_.for_each(
        "SELECT length, digest FROM feeds WHERE name = ? AND length <= ? ORDER BY length DESC LIMIT 1",
        [&](store::Row const& row) { found = {row.get<std::uint64_t>(0), row.get<Digest>(1)}; }, name_,
        std::min(limit, longest_feed));
    return found;
}

FeedPosition FeedLog::end() {
    return position(longest_feed);
}

void FeedLog::read(std::uint64_t from, std::uint64_t to, std::function<void(ByteView)> const& visit) {
    for (; from < to; from += max_page_entries) {
        for (auto const& entry : database_.list<Bytes>(
                 "SELECT entry FROM feeds WHERE name = ? AND length > ? AND length <= ? ORDER BY length", name_, from,
                 std::min(to, from + max_page_entries))) {
            visit(entry);
        }
    }
}

void FeedLog::append(ByteView entry) {
    database_.transact([&] {
        auto const next = end().after(entry);
        database_.execute("INSERT INTO feeds (name, length, entry, digest) VALUES (?, ?, ?, ?)", name_, next.length,
                          entry, next.digest);
    });
}

FeedPage FeedLog::page(Instant now, std::uint64_t from, SigningKey const& key, Primitives const& primitives) {
    FeedPage page;
    FeedHead head{name_, position(from), now};
    std::size_t size = 0;
    database_.for_each(
        "SELECT entry, length, digest FROM feeds WHERE name = ? AND length > ? ORDER BY length LIMIT ?",
        [&](store::Row const& row) {
            if (size > page_bytes || page.entries.size() == max_page_entries) {
                head.complete_at.reset();
                return false;
            }
            size += page.entries.emplace_back(row.get<Bytes>(0)).size();
            head.position = {row.get<std::uint64_t>(1), row.get<Digest>(2)};
            return true;
        },
        name_, head.position.length, max_page_entries + 1);
    page.head = primitives.sign(key, head);
    return page;
}

} // namespace quid::community
