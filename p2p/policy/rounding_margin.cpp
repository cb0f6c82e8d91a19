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

bool RoundingMargin::has_exact_lots() const {
    auto const bytes_of_a_credit = Surplus().bytes_within(Credits{1}, books_.limit);
    auto const [less, more] = std::minmax(bytes_of_a_credit, books_.piece_bytes);
    return less > 0 && more % less == 0;
}

bool RoundingMargin::may_pay_ahead(std::int64_t covered) const {
    // Below zero the budget is too small anyway, and saving would not mend that.
    return leads(covered) && (spare_after({}) != Credits{} || !has_exact_lots());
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
    return may_pay_ahead(lot.covered_before) ||
           (costs_nothing_extra(0) && (leads(lot.covered_before) || costs_nothing_extra(*most_covered_)));
}

void RoundingMargin::take(Lot const& lot) {
    books_.left -= lot.price;
    books_.bytes -= std::min(lot.bytes, Surplus().bytes_within(lot.price, books_.limit));
    if (leads(lot.covered_before)) {
        most_covered_.reset();
    }
    count_session(lot.covered_after);
}

} // namespace quid::p2p
