#pragma once

#include "quid/daemon/catalogue/messages.hpp"
#include "quid/store/database.hpp"

namespace quid::catalogue::server {

/// The chain of a catalogue's records. An item's number is the feed's length once it was added. Use it within a
/// transaction.
class Feed {
public:
    explicit Feed(store::Database& database) : database_(database) {}

    /// Returns the item's number.
    std::uint64_t append(Record const& record);
    /// Leaves only the record's digest.
    void erase(std::uint64_t item);

    /// Throws unless the item is an Entry.
    [[nodiscard]] Entry entry(std::uint64_t item);
    [[nodiscard]] std::uint64_t length();
    /// Adds one page of items, and returns where they end. A start past the end counts as the end.
    [[nodiscard]] community::FeedPosition read(std::uint64_t from, std::vector<Item>& items);

private:
    [[nodiscard]] community::FeedPosition position(std::uint64_t length);

    store::Database& database_;
};

} // namespace quid::catalogue::server
