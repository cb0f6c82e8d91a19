// How much to order and to pledge, given the coins at hand.
#include "quid/p2p/trader/buying.hpp"

namespace quid::p2p {
namespace {

constexpr Duration patience_for_lent_coins = std::chrono::seconds(20);
/// So many of each small coin are spent only when the download cannot go on without them.
constexpr std::size_t last_small_coins = 16;
/// A player may use up the reserve to this, which leaves enough for first lots with strangers.
constexpr std::size_t small_coins_kept_from_players = 24;

/// Change for so much needs no return.
Credits in_account(Standing const& standing) {
    return standing.spendable - value_of(standing.coins.free);
}

/// Whether the largest coins alone can pay for some lot.
bool suits_large_coins(std::int64_t piece, Price rate) {
    if (cost_of(max_lot_bytes, rate) < largest_standard_coin || cost_of(piece, rate) > largest_standard_coin) {
        return false;
    }
    for (auto bytes = piece; bytes <= max_lot_bytes; bytes += piece) {
        if (count(cost_of(bytes, rate)) % count(largest_standard_coin) == 0) {
            return true;
        }
    }
    return false;
}

bool can_spare_for_a_player(CoinsAtHand const& coins, Credits price) {
    auto const chosen = select_coins(coins.free, price, most_coins_for(price));
    return chosen && std::ranges::all_of(beyond(*chosen, coins.ample), [&](auto const& entry) {
               return count_in(coins.free, entry.first) >=
                      count_in(*chosen, entry.first) + small_coins_kept_from_players;
           });
}

bool takes_last_coins(Fit const& fit, Stock const& free) {
    return std::ranges::any_of(fit.scarce,
                               [&](auto const& entry) { return count_in(free, entry.first) <= last_small_coins; });
}

} // namespace

// A seller that has just refused us may have forgotten what it trusted us with, so then only this session counts.
std::int64_t Buying::trusted_lot() const {
    auto const& reputation = view_.treasury.reputation;
    auto const in_session = peer_->tally.bought_bytes + peer_->tally.bartered_in_bytes;
    auto const trust = reputation.trust(member());
    auto const proven = reputation.turn(member()) == 0 ? trust : std::min(trust, in_session);
    // At the standard price, the pieces of one credit earn a lot for the largest coin.
    return std::min({32 * proven, trusted_in_flight(proven, 0), max_lot_bytes});
}

// A seller's tickets pay for no more in ones. The fours in a larger lot would mark this member's mix as a fast one's.
std::int64_t Buying::lot_for_small_coins(Price rate) const {
    auto const bytes = Surplus().bytes_within(Credits{8}, rate);
    bool const has_ones = count_in(view_.treasury.standing.coins.ample, Credits{1}) >= 4;
    return has_ones && !buying_pace_.is_fast() && bytes >= 4 * mebibyte ? bytes : max_lot_bytes;
}

Buying::FittedLot Buying::fit_to_coins(Instant now, Round& round, PieceSet const& on_offer, LotQuote const& quote,
                                       PieceList paced, std::int64_t ceiling) {
    auto const& coins = view_.treasury.standing.coins;
    enlarges_lots_ = false;
    if (can_pay(coins.ample, quote.price_of(paced))) {
        return {std::move(paced)};
    }
    auto const offered = on_offer & round.open;
    // On a link that keeps failing, large lots would never arrive.
    bool const may_enlarge = !view_.treasury.reputation.is_doubtful(member());
    auto const lot_within = [&](std::int64_t bytes) {
        return may_enlarge && bytes > quote.bytes_of(paced) ? view_.picker.pick(offered, {bytes, ceiling}) : paced;
    };
    if (auto const bytes = view_.picker.longest_lot_for_players();
        !view_.picker.urgency().pieces.empty() && cost_of(bytes, quote.rate) < largest_standard_coin) {
        if (auto lot = lot_within(std::min(trusted_lot(), bytes)); can_spare_for_a_player(coins, quote.price_of(lot))) {
            enlarges_lots_ = lot.size() > paced.size();
            return {std::move(lot)};
        }
    }
    auto lot = lot_within(std::min(trusted_lot(), LotPace::largest_fitted_lot));
    auto fit = fit_lot(lot, paced.size(), quote, coins);
    if (!fit) {
        lot = lot_within(std::max(trusted_lot(), stranger_bytes));
        fit = fit_lot(lot, paced.size(), quote, coins);
    }
    if (!fit) {
        bool const needs_lent_coins =
            fit_lot(lot, paced.size(), quote, {.free = together(coins.free, coins.lent)}).has_value();
        if ((needs_lent_coins && awaits_lent_coins(now, round)) || round.has_orders) {
            return {};
        }
        round.lacks_coins = true;
        return round.may_make_change ? lot_with_change(round, quote, std::move(paced)) : FittedLot();
    }
    if (round.has_orders && !fit->scarce.empty() && fit->pieces < round.open.count()) {
        auto const offered_bytes = static_cast<std::int64_t>(offered.count()) * view_.picker.longest_piece();
        bool const may_offer_more = offered != round.open && cost_of(offered_bytes, quote.rate) < largest_standard_coin;
        if (may_offer_more || takes_last_coins(*fit, coins.free)) {
            return {};
        }
    }
    enlarges_lots_ = fit->pieces > paced.size();
    lot.resize(fit->pieces);
    return {std::move(lot)};
}

Buying::FittedLot Buying::lot_with_change(Round const& round, LotQuote const& quote, PieceList paced) const {
    auto const most_bytes =
        std::max(quote.surplus.bytes_within(std::max(in_account(view_.treasury.standing), Credits{1}), quote.rate),
                 quote.least_bytes);
    for (auto bytes = quote.bytes_of(paced); paced.size() > 1 && bytes > most_bytes; paced.pop_back()) {
        bytes -= view_.picker.length(paced.back());
    }
    auto const piece = view_.picker.longest_piece();
    auto const rest =
        std::min(cost_of(piece * static_cast<std::int64_t>(round.open.count()), quote.rate), round.allowance.left);
    return {std::move(paced), {.ahead = suits_large_coins(piece, quote.rate) ? Credits{} : rest}};
}

bool Buying::awaits_lent_coins(Instant now, Round& round) {
    awaiting_coins_since_ = round.has_orders ? now : awaiting_coins_since_.value_or(now);
    if (now >= *awaiting_coins_since_ + patience_for_lent_coins) {
        return false;
    }
    round.note(WaitReason::coins_tied_up);
    return true;
}

void Buying::pledge(Instant now, Round& round, Price rate) {
    if (!can_order(now)) {
        return;
    }
    auto& treasury = view_.treasury;
    auto const& coins = treasury.standing.coins;
    auto const piece = view_.picker.longest_piece();
    auto const one_piece = cost_of(piece, rate);
    auto const wanted = collateral_for(treasury.standing.spendable, piece, piece * round.open.count(), rate);
    auto fitted = fit_collateral(wanted, one_piece, coins.ample);
    if (!fitted || *fitted < wanted) {
        fitted = wanted == Credits{} ? wanted : fit_collateral(wanted, one_piece, coins.free);
    }
    if (!fitted && (round.has_orders || (fit_collateral(wanted, one_piece, together(coins.free, coins.lent)) &&
                                         awaits_lent_coins(now, round)))) {
        return;
    }
    auto const amount = fitted.value_or(std::min(std::max(in_account(treasury.standing), one_piece), wanted));
    auto const bytes = std::min(Surplus().bytes_within(std::min(amount, wanted), rate), max_lot_bytes);
    if (bytes <= treasury.tied_up.room_for(member())) {
        collateral_ = {promise(now, amount, TradeKind::barter, {.is_allowed = !fitted}),
                       treasury.tied_up.hold(member(), bytes)};
    }
}

} // namespace quid::p2p
