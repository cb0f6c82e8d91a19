#include "quid/p2p/policy/rounding_margin.hpp"

#include "quid/p2p/policy/lot_pace.hpp"

namespace quid::p2p {

void RoundingMargin::count_session(std::int64_t covered) {
    most_covered_ = std::max(most_covered_.value_or(0), covered);
}

Credits RoundingMargin::spare_after(Lot const& lot) const {
    return books_.left - lot.price - cost_of(std::max<std::int64_t>(books_.bytes - lot.bytes, 0), books_.limit);
}

bool RoundingMargin::is_low() const {
    // Whatever the budget, a seller that leaves after each small lot gains no more than a few credits.
    constexpr Credits least_margin{16};
    if (books_.overpaid + books_.overpaid >= std::max(books_.margin, least_margin)) {
        return true;
    }
    auto const spare = spare_after({});
    return books_.bytes > 0 && books_.margin >= Credits{} && spare + spare <= books_.margin;
}

std::int64_t RoundingMargin::least_lot() const {
    return is_low() ? std::min(Surplus().bytes_within(Credits{1}, books_.limit), stranger_bytes) : 0;
}

bool RoundingMargin::allows(Lot const& lot) const {
    if (lot.price == Credits{} || !is_low()) {
        return true;
    }
    if (lot.is_scrap) {
        return !has_leader() && spare_after(lot) >= Credits{};
    }
    // Whether the rest then comes from a new session, or from the one that leads.
    auto const costs_nothing_extra = [&](std::int64_t covered) {
        return spare_after({lot.bytes + covered, lot.price}) >= spare_after({covered});
    };
    return leads(lot.covered_before) || (costs_nothing_extra(0) && costs_nothing_extra(*most_covered_));
}

void RoundingMargin::take(Lot const& lot) {
    books_.left -= lot.price;
    books_.bytes -= lot.bytes;
    if (leads(lot.covered_before)) {
        most_covered_.reset();
    }
    count_session(lot.covered_after);
}

} // namespace quid::p2p
