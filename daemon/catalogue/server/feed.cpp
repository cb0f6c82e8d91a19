#include "quid/daemon/catalogue/server/feed.hpp"

namespace quid::catalogue::server {

std::uint64_t Feed::length() {
    return database_.find<std::uint64_t>("SELECT MAX(item) FROM feed").value_or(0);
}

community::FeedPosition Feed::position(std::uint64_t length) {
    return {length, database_.find<Digest>("SELECT chain FROM feed WHERE item = ?", length).value_or(Digest{})};
}

std::uint64_t Feed::append(Record const& record) {
    auto const encoded = encode(record);
    auto const digest = record_digest(encoded);
    auto const next = position(length()).after(digest);
    database_.execute("INSERT INTO feed (item, chain, digest, record) VALUES (?, ?, ?, ?)", next.length, next.digest,
                      digest, encoded);
    return next.length;
}

void Feed::erase(std::uint64_t item) {
    database_.execute("UPDATE feed SET record = NULL WHERE item = ?", item);
}

Entry Feed::entry(std::uint64_t item) {
    return std::get<Entry>(database_.find<Record>("SELECT record FROM feed WHERE item = ?", item).value());
}

community::FeedPosition Feed::read(std::uint64_t from, std::vector<Item>& items) {
    // PostgreSQL sends all the rows of a query, also those for which the page has no room.
    constexpr std::uint64_t rows_at_once = 512;
    auto const end = length();
    auto reached = std::min(from, end);
    std::size_t bytes = 0;
    auto const has_room = [&] { return bytes <= page_bytes && items.size() < community::max_page_entries; };
    auto const take = [&](store::Row const& row) {
        auto record = row.get<std::optional<Bytes>>(0);
        bytes += record ? record->size() : sizeof(Digest);
        items.push_back(record ? Item(std::move(*record)) : Item(row.get<Digest>(1)));
        reached = row.get<std::uint64_t>(2);
        return has_room();
    };
    for (auto start = reached; start < end && has_room(); start += rows_at_once) {
        database_.for_each("SELECT record, digest, item FROM feed WHERE item > ? AND item <= ? ORDER BY item", take,
                           start, start + rows_at_once);
    }
    return position(reached);
}

} // namespace quid::catalogue::server
