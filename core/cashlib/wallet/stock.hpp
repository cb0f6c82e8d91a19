// Which coins to pay with, to withdraw and to return. Each coin costs both peers a proof, and each purse about five.
#pragma once

#include "quid/cashlib/community/parameters.hpp"

#include <map>

namespace quid::wallet {

/// How many coins of each denomination.
using Stock = std::map<Credits, std::size_t>;

[[nodiscard]] std::size_t coins_in(Stock const& stock);
[[nodiscard]] Credits value_of(Stock const& stock);

/// The fewest coins that any wallet could pay `amount` with.
[[nodiscard]] Stock ideal_coins(Credits amount, Credits largest_denomination);
/// The fewest coins of `stock` that sum to exactly `amount`.
[[nodiscard]] std::optional<Stock> select_coins(Stock const& stock, Credits amount);
/// What `stock` has that `other` has not.
[[nodiscard]] Stock beyond(Stock const& stock, Stock const& other);

/// A price that the wallet was asked to pay and had no good coins for.
struct Want {
    Credits amount{};
    std::size_t most_coins = 0;

    [[nodiscard]] bool is_met_by(Stock const& stock) const;
    bool operator==(Want const&) const = default;
};

struct PurseOrder {
    std::uint16_t size = 0;
    Credits denomination{};
};

struct StockPlanner {
    community::Parameters const& parameters;
    Stock free;
    /// What the wallet has paid with since it started.
    Stock used;
    /// What can be withdrawn now.
    Credits available{};

    /// The next step towards a want: a purse to withdraw, or coins to return first. Nothing if it is met or too dear.
    [[nodiscard]] std::optional<std::variant<PurseOrder, Stock>> make_change(Want const& want) const;
    /// The purse that is most worth having ahead of need.
    [[nodiscard]] std::optional<PurseOrder> refill() const;

private:
    [[nodiscard]] bool is_in_demand(Credits denomination) const;
    [[nodiscard]] std::size_t target(Credits denomination) const;
    /// The largest purse within the target and a budget; one coin at the least.
    [[nodiscard]] PurseOrder largest_purse(Credits denomination, Credits budget) const;
};

} // namespace quid::wallet
