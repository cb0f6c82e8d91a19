// Sums of coins. A setup pays its price exactly, and each of its coins costs both peers a proof.
#pragma once

#include "quid/cashlib/values.hpp"

#include <map>
#include <optional>

namespace quid {

/// How many coins of each denomination.
using Stock = std::map<Credits, std::size_t>;

/// The largest of the denominations that every wallet stocks: 1, 4 and 16.
constexpr Credits largest_standard_coin{16};

[[nodiscard]] std::size_t count_in(Stock const& stock, Credits denomination);
[[nodiscard]] std::size_t coins_in(Stock const& stock);
[[nodiscard]] Credits value_of(Stock const& stock);
[[nodiscard]] Stock together(Stock stock, Stock const& other);
/// What `stock` has that `other` has not.
[[nodiscard]] Stock beyond(Stock const& stock, Stock const& other);

/// A seller hands out at least this many tickets for a price.
[[nodiscard]] std::size_t most_coins_for(Credits price);
/// The fewest coins of `stock` that sum to exactly `amount`, unless they are more than `most_coins`.
[[nodiscard]] std::optional<Stock> select_coins(Stock const& stock, Credits amount, std::size_t most_coins);

/// What a wallet can pay with before it asks the bank for anything.
struct CoinsAtHand {
    Stock free;
    /// The part of `free` that the wallet would rather spend. The rest is for prices that nothing else can pay.
    Stock ample;
    /// In collateral and in orders that are not signed, so they may be free again in a moment.
    Stock lent;

    /// Counts the coins for a setup as lent, ahead of the wallet's word.
    void lend(Credits amount);
};

} // namespace quid
