// Clues to a coin's payer in how much each member withdrew, returned and spent.
#pragma once

#include "quid/simnet/curious/suspicion.hpp"

namespace quid::sim {

/// What each member spent under the first key: the coins of one kind, or without a kind all the credits.
struct Spending {
    std::optional<CoinKind> kind;
    std::vector<std::int64_t> by_member;

    /// What a coin adds to it.
    [[nodiscard]] std::int64_t part(CoinKind const& coin) const;
};

/// Counts up `coins`, each with the number of times that its member spent it. The credits come first, and then each
/// kind.
[[nodiscard]] std::vector<Spending> count_spending(std::size_t members,
                                                   std::vector<std::pair<SeenPurse, std::int64_t>> const& coins);
/// What was withdrawn and did not come back after the rotation. Nothing, before it.
[[nodiscard]] std::vector<Spending> left_out_of_returns(BankRecord const& record);
/// The totals, and the coins that they were paid in if everybody had the same stock and spent its smallest coins first.
[[nodiscard]] std::vector<Spending> with_likely_coins(BankRecord const& record, Spending const& totals);

/// Only those who had a purse of the coin's kind by then, and did not return the coin with that number.
[[nodiscard]] Suspicion by_holdings(BankRecord const& record);
/// Favours the members whose spending adds up to exactly what a burst of deposits brought.
void match_bursts(Suspicion& suspicion, BankRecord const& record, std::span<Spending const> known);
/// Shifts suspicion until each member is expected to have spent what it did. Coins of the next key then go to those who
/// paid the same seller just before.
void balance(Suspicion& suspicion, BankRecord const& record, std::span<Spending const> known);

} // namespace quid::sim
