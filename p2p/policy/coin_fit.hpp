// Fits lots and collateral to the coins at hand, so that the bank does not hear of a purchase.
#pragma once

#include "quid/cashlib/exchange/price.hpp"
#include "quid/cashlib/exchange/stock.hpp"
#include "quid/p2p/policy/picker.hpp"

namespace quid::p2p {

/// What the next lot of a session costs.
struct LotQuote {
    Picker const& picker;
    Surplus surplus;
    Price rate{};
    /// A lot that costs anything must come within a piece of this, unless it takes all that there is.
    std::int64_t least_bytes = 0;

    [[nodiscard]] std::int64_t bytes_of(PieceList const& pieces) const;
    [[nodiscard]] Credits price_of(PieceList const& pieces) const { return surplus.due_for(bytes_of(pieces), rate); }
};

struct Fit {
    std::size_t pieces = 0;
    Credits price{};
    /// The coins for it that are not ample.
    Stock scarce;
};

[[nodiscard]] bool can_pay(Stock const& stock, Credits price);

/// How many pieces from the start of `lot` to order. It spends the fewest scarce coins for each credit, and then keeps
/// as near to `paced` pieces as it can. Nothing if the coins pay for no such lot.
[[nodiscard]] std::optional<Fit> fit_lot(PieceList const& lot, std::size_t paced, LotQuote const& quote,
                                         CoinsAtHand const& coins);

/// An amount near `wanted` that few coins of `stock` make up. Nothing if they do not cover `one_piece`.
[[nodiscard]] std::optional<Credits> fit_collateral(Credits wanted, Credits one_piece, Stock const& stock);

} // namespace quid::p2p
