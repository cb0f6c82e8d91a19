#pragma once

#include "quid/cashlib/exchange/price.hpp"

#include <optional>

namespace quid::p2p {

/// Keeps rounding from using up a budget before the download ends. A lot's price is rounded up to a whole credit. What
/// that pays in advance counts towards the next lot of the same session, and is lost if there is none. So once half of
/// the budget's margin is gone, a credit must buy its worth at once, and only one session may pay in advance.
/// The last of the margin is never put at risk while lots can cost whole credits.
class RoundingMargin {
public:
    struct Books {
        /// What the budget allows beyond the torrent's cost at the price limit.
        Credits margin{};
        /// What was paid beyond the cost of what was bought.
        Credits overpaid{};
        /// Of the budget, neither spent nor promised.
        Credits left{};
        /// What may still cost credits: the bytes to be ordered, and those of orders that promise no credits for them.
        std::int64_t bytes = 0;
        Price limit{};
        std::int64_t piece_bytes = 0;
    };
    struct Lot {
        std::int64_t bytes = 0;
        Credits price{};
        /// The bytes that its session has paid for in advance, without it and with it.
        std::int64_t covered_before = 0;
        std::int64_t covered_after = 0;
        /// It is smaller than `least_lot` asks.
        bool is_scrap = false;
    };

    RoundingMargin() = default;
    explicit RoundingMargin(Books const& books) : books_(books) {}

    /// For each session that is being served, and can go on buying.
    void count_session(std::int64_t covered);

    [[nodiscard]] bool is_low() const;
    /// Whether a session that has paid for so many bytes in advance may do so again.
    [[nodiscard]] bool may_pay_ahead(std::int64_t covered) const;
    /// The bytes that a lot should have if it costs anything.
    [[nodiscard]] std::int64_t least_lot() const;
    [[nodiscard]] bool allows(Lot const& lot) const;
    void take(Lot const& lot);
    /// Some session is being served.
    [[nodiscard]] bool has_leader() const { return most_covered_.has_value(); }

private:
    [[nodiscard]] bool leads(std::int64_t covered) const { return covered >= most_covered_.value_or(0); }
    /// Whether some number of pieces makes up a credit, or a piece costs whole credits.
    [[nodiscard]] bool has_exact_lots() const;
    /// What would be left at the end, if one new session bought all the rest.
    [[nodiscard]] Credits spare_after(Lot const& lot) const;

    Books books_;
    std::optional<std::int64_t> most_covered_;
};

} // namespace quid::p2p
