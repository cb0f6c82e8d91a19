// Which purses a wallet withdraws unasked, and which coins it spends first. docs/ecash.md gives the reasons.
#pragma once

#include "quid/cashlib/community/parameters.hpp"
#include "quid/cashlib/exchange/stock.hpp"

namespace quid::wallet {

constexpr std::uint16_t standard_purse_size = 16;
/// The most that a wallet keeps in coins. It then refills by a whole tranche, which is all that the bank sees of its
/// spending.
constexpr Credits stock_cap{8192};
constexpr Credits stock_tranche{2048};

struct PurseOrder {
    std::uint16_t size = 0;
    Credits denomination{};

    [[nodiscard]] Credits value() const { return Credits{size * count(denomination)}; }
    bool operator==(PurseOrder const&) const = default;
};

/// How far a wallet is through the one sequence of purses that all withdraw. It holds nothing that the bank does not
/// know already, so what follows from it says nothing of purchases.
struct StockPlan {
    /// The sequence starts again under each key.
    ecash::KeyId key;
    std::uint32_t position = 0;
    Credits withdrawn{};
    /// Stays in the account, so that change can be made without a return.
    Credits kept{};
    /// Part of the coins of the key before has gone back, and the rest has not.
    bool is_rotating = false;
    /// When change was last made.
    Instant changed;

    [[nodiscard]] PurseOrder next_purse() const;
    /// Whether the account can pay for the next purse.
    [[nodiscard]] bool is_covered_by(Credits available) const { return available - kept >= next_purse().value(); }
    /// Whether the next purse has to wait until there is room for a tranche.
    [[nodiscard]] bool starts_a_refill() const;

    void note_next_purse();
    /// Lets the credit that was set aside for a download's change become stock again.
    void end_change();
    /// Leaves out the small purses before the next large one.
    void skip_to_large_purse();
    /// `available` is what the account had afterwards.
    void note_change(Credits value, Credits available);
};

/// All of `stock` but the small coins that are kept for first lots with strangers and the ends of downloads.
[[nodiscard]] Stock ample_part(Stock const& stock);

/// Replaces coins of `chosen` with smaller ones of `ample`, as far as `most_coins` allows. If all members spend their
/// small coins first, the mix that one has spent follows from its total.
[[nodiscard]] Stock in_small_coins(Stock chosen, Stock const& ample, std::size_t most_coins);

/// When wallets move from the coins of the key before to those of the newest.
struct Changeover {
    explicit Changeover(community::Charter const& charter);

    /// Each wallet returns its first part at a time of its own within `spread` of `start`, and the rest likewise after
    /// `switch_time`.
    Instant start;
    Duration spread;
    /// From then on all pay with new coins. Those who got theirs first would otherwise stand out.
    Instant switch_time;
};

} // namespace quid::wallet
