#include "quid/daemon/catalogue/copy/cards.hpp"

namespace quid::catalogue {
namespace {

/// Tells which of ascending items are in an ascending list.
class ListWalk {
public:
    explicit ListWalk(std::optional<std::vector<ItemNumber>> const& list) {
        if (list) {
            rest_ = *list;
        }
    }

    bool has(ItemNumber item) {
        while (!rest_.empty() && rest_.front() < item) {
            rest_ = rest_.subspan(1);
        }
        return !rest_.empty() && rest_.front() == item;
    }

private:
    std::span<ItemNumber const> rest_;
};

struct Candidate {
    /// The greatest comes first.
    std::int64_t merit = 0;
    Instant date;
    Card const* card = nullptr;
};

/// Its first bytes settle most comparisons.
std::int64_t name_merit(std::string_view name) {
    std::int64_t start = 0;
    for (std::size_t at = 0; at < sizeof(start) - 1; ++at) {
        start = start * 256 + (at < name.size() ? static_cast<std::uint8_t>(name[at]) : 0);
    }
    return -start;
}

std::int64_t merit_of(Card const& card, Order order, bool matches_by_name) {
    switch (order) {
    case Order::best:
        return (matches_by_name ? std::int64_t{1} << 32 : 0) + card.heads.seeding;
    case Order::seeders:
        return card.heads.seeding;
    case Order::demand:
        return std::int64_t{card.heads.wanting} + card.wishes;
    case Order::size:
        return card.size;
    case Order::cost:
        return count(card.cost);
    case Order::name:
        return name_merit(card.sort_name);
    case Order::newest:
        break;
    }
    return 0;
}

} // namespace

Ranking rank_cards(std::span<Card const> cards, Matches const& matches, Query const& query) {
    auto const order = query.order == Order::best && !matches.by_name ? Order::newest : query.order;
    std::vector<Candidate> found;
    found.reserve(matches.items ? matches.items->size() : cards.size());
    ListWalk matching(matches.items);
    ListWalk named(matches.by_name);
    for (auto const& card : cards) {
        if ((!matches.items || matching.has(card.item)) && (card.media & query.media).any()) {
            found.push_back({merit_of(card, order, named.has(card.item)), card.date, &card});
        }
    }
    // No two are equal, so pages neither overlap nor leave a gap.
    auto const is_before = [order](Candidate const& a, Candidate const& b) {
        if (a.merit != b.merit) {
            return a.merit > b.merit;
        }
        if (auto const names = order == Order::name ? a.card->sort_name.compare(b.card->sort_name) : 0; names != 0) {
            return names < 0;
        }
        return a.date != b.date ? a.date > b.date : a.card > b.card;
    };
    auto const in_order = [&](Candidate const& a, Candidate const& b) {
        return query.reversed ? is_before(b, a) : is_before(a, b);
    };
    auto const skipped = std::min(query.offset, found.size());
    auto const first = found.begin() + skipped;
    auto const last = first + std::min(query.limit, found.size() - skipped);
    std::nth_element(found.begin(), last, found.end(), in_order);
    std::nth_element(found.begin(), first, last, in_order);
    std::sort(first, last, in_order);
    Ranking ranking{.total = found.size()};
    std::transform(first, last, std::back_inserter(ranking.page), [](Candidate const& each) { return each.card; });
    return ranking;
}

} // namespace quid::catalogue
