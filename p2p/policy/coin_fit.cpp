#include "quid/p2p/policy/coin_fit.hpp"

namespace quid::p2p {
namespace {

std::optional<Stock> scarce_coins_for(Credits price, CoinsAtHand const& coins) {
    if (can_pay(coins.ample, price)) {
        return Stock();
    }
    auto const chosen = select_coins(coins.free, price, most_coins_for(price));
    return chosen ? std::optional(beyond(*chosen, coins.ample)) : std::nullopt;
}

/// Lower is better. A scrap that the remainder pays for comes last, since it only puts the choice off.
auto rank_of(Fit const& fit, std::size_t paced) {
    auto const size = static_cast<double>(fit.pieces) / static_cast<double>(paced);
    auto const credits = static_cast<double>(std::max<std::int64_t>(count(fit.price), 1));
    return std::tuple(fit.price == Credits{}, static_cast<double>(coins_in(fit.scarce)) / credits,
                      std::max(size, 1 / size));
}

} // namespace

std::int64_t LotQuote::bytes_of(PieceList const& pieces) const {
    std::int64_t bytes = 0;
    for (auto const piece : pieces) {
        bytes += picker.length(piece);
    }
    return bytes;
}

bool can_pay(Stock const& stock, Credits price) {
    return select_coins(stock, price, most_coins_for(price)).has_value();
}

std::optional<Fit> fit_lot(PieceList const& lot, std::size_t paced, LotQuote const& quote, CoinsAtHand const& coins) {
    std::optional<Fit> best;
    std::int64_t bytes = 0;
    for (std::size_t pieces = 1; pieces <= lot.size(); ++pieces) {
        bytes += quote.picker.length(lot[pieces - 1]);
        auto const price = quote.surplus.due_for(bytes, quote.rate);
        bool const is_most_for_its_price =
            pieces == lot.size() || quote.surplus.due_for(bytes + quote.picker.length(lot[pieces]), quote.rate) > price;
        bool const is_too_small =
            pieces < paced && price > Credits{} && bytes + quote.picker.longest_piece() <= quote.least_bytes;
        if (is_too_small || (pieces != paced && !is_most_for_its_price)) {
            continue;
        }
        if (auto scarce = scarce_coins_for(price, coins)) {
            Fit fit{pieces, price, std::move(*scarce)};
            if (!best || rank_of(fit, paced) < rank_of(*best, paced)) {
                best = std::move(fit);
            }
        }
    }
    return best;
}

std::optional<Credits> fit_collateral(Credits wanted, Credits one_piece, Stock const& stock) {
    auto left = stock;
    Credits amount{};
    for (auto coins = most_coins_for(one_piece); coins > 0 && amount < wanted && !left.empty(); --coins) {
        // The largest coin that is not too much, unless the amount would then stay short of a piece.
        auto const above = left.upper_bound(wanted - amount);
        bool const must_overshoot = above == left.begin() ||
                                    (coins == 1 && above != left.end() && amount + std::prev(above)->first < one_piece);
        auto const coin = (must_overshoot ? above : std::prev(above))->first;
        amount += coin;
        left = beyond(left, {{coin, 1}});
    }
    return amount >= one_piece ? std::optional(amount) : std::nullopt;
}

} // namespace quid::p2p
