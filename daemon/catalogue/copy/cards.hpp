// What entries are sorted by. It is kept in memory, since SQLite would read a row for each of 100,000 matches.
#pragma once

#include "quid/daemon/catalogue/copy/query.hpp"

namespace quid::catalogue {

/// An entry's place in the feed.
using ItemNumber = std::int64_t;

struct Card {
    ItemNumber item = 0;
    tracker::SwarmTag swarm;
    Instant date;
    std::int64_t size = 0;
    Credits cost{};
    Media media;
    /// Its name, without case and accents.
    std::string sort_name;

    tracker::Headcount heads;
    std::uint32_t wishes = 0;
};

/// Each list ascends.
struct Matches {
    /// Nothing stands for all.
    std::optional<std::vector<ItemNumber>> items;
    /// Those that `Order::best` has first. Nothing if the query has no words.
    std::optional<std::vector<ItemNumber>> by_name;
};

struct Ranking {
    std::vector<Card const*> page;
    std::size_t total = 0;
};

/// `cards` ascend by their items.
[[nodiscard]] Ranking rank_cards(std::span<Card const> cards, Matches const& matches, Query const& query);

} // namespace quid::catalogue
