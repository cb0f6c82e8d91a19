#include "quid/p2p/policy/torrent_terms.hpp"

namespace quid::p2p {

std::optional<PaidMark> combined(std::optional<PaidMark> const& inner, OuterMark const& outer) {
    if (inner) {
        return PaidMark{inner->community, outer.price.value_or(inner->price)};
    }
    return outer.community ? std::optional(PaidMark{*outer.community, outer.price.value_or(Price::standard)})
                           : std::nullopt;
}

Stance stance_of(TorrentTerms const& terms, std::optional<PaidMark> const& mark, Price average_paid) {
    auto const standard = terms.standard_price;
    Price const least{count(average_paid) * count(standard) / count(std::max(standard, terms.past_standards.highest))};
    if (auto const whole = combined(mark, terms.outer_mark)) {
        return {TradeMode::paid, terms.price.value_or(std::max(at_standard(whole->price, standard), least))};
    }
    if (terms.free_rate) {
        return {TradeMode::priority, terms.price.value_or(std::max(standard, least))};
    }
    return {terms.price ? TradeMode::paid : TradeMode::ordinary, terms.price};
}

Credits budget_of(TorrentTerms const& terms, TradeMode mode, std::int64_t wanted_bytes, std::size_t wanted_pieces) {
    if (terms.budget || mode != TradeMode::paid || terms.max_price == Price::free) {
        return terms.budget.value_or(Credits{});
    }
    // Each session with a seller can round up by a credit, and buys at least a piece. RoundingMargin makes do with
    // this.
    constexpr std::int64_t least_margin = 2;
    auto const cost = cost_of(wanted_bytes, terms.max_price);
    Credits const rounding{std::min(static_cast<std::int64_t>(wanted_pieces), least_margin + count(cost) / 50)};
    return std::min(cost + rounding, terms.default_budget_cap.value_or(Credits::last));
}

} // namespace quid::p2p
