#include "quid/cashlib/wallet/change.hpp"

#include "quid/cashlib/bank/limits.hpp"

namespace quid::wallet {
namespace {

/// The powers of `base` up to `largest`.
struct Coinage {
    std::int64_t base = 0;
    Credits largest{};

    [[nodiscard]] Stock coins_for(Credits amount) const {
        Stock coins;
        auto rest = count(amount);
        for (std::int64_t coin = 1; rest > 0; coin *= base, rest /= base) {
            if (coin * base > count(largest)) {
                coins[Credits{coin}] = rest;
                break;
            }
            if (rest % base > 0) {
                coins[Credits{coin}] = rest % base;
            }
        }
        return coins;
    }
};

/// A coin of a rare denomination leads straight back to its withdrawal, so the most usual ones that will do are taken.
Coinage coinage_for(Want const& want, Credits largest) {
    for (auto const coinage : {Coinage{4, std::min(largest_standard_coin, largest)}, Coinage{4, largest}}) {
        if (coins_in(coinage.coins_for(want.amount)) <= want.most_coins) {
            return coinage;
        }
    }
    return {2, largest};
}

struct Makeup {
    Stock at_hand;
    Stock lacking;
};

/// Pays as much as it can with `free`.
Makeup make_up(Want const& want, Stock const& free, Coinage const& coinage) {
    Makeup best{{}, coinage.coins_for(want.amount)};
    Stock taken;
    auto rest = want.amount;
    for (auto coin = free.rbegin(); coin != free.rend(); ++coin) {
        while (count_in(taken, coin->first) < coin->second && coin->first <= rest &&
               coins_in(taken) < want.most_coins) {
            ++taken[coin->first];
            rest -= coin->first;
            if (auto lacking = coinage.coins_for(rest); coins_in(taken) + coins_in(lacking) <= want.most_coins) {
                best = {taken, std::move(lacking)};
            }
        }
    }
    return best;
}

/// Few coins of `spare` that are worth at least `needed`, or else all.
Stock coins_to_break(Stock spare, Credits needed) {
    Stock chosen;
    while (needed > Credits{} && !spare.empty()) {
        auto coin = spare.lower_bound(needed);
        if (coin == spare.end()) {
            --coin;
        }
        needed -= coin->first;
        ++chosen[coin->first];
        if (--coin->second == 0) {
            spare.erase(coin);
        }
    }
    return chosen;
}

/// Fills the purses up from `slack` where later lots can use the coins, and leaves some of it for other denominations.
std::vector<PurseOrder> purses_for(Stock const& lacking, Want const& want, Credits slack,
                                   community::Parameters const& parameters) {
    auto const later_lots = std::max<std::int64_t>(count(want.ahead) / count(want.amount) - 1, 0);
    std::vector<PurseOrder> purses;
    for (auto const& [denomination, number] : lacking) {
        auto const needed = static_cast<std::int64_t>(number);
        auto const later_uses = denomination <= largest_standard_coin ? standard_purse_size : needed * later_lots;
        for (auto left = needed; left > 0; left -= purses.back().size) {
            // Credit that the download will need stays in the account, or it could end up in coins that take a hold to
            // break.
            auto const unneeded = std::max(slack - std::max(want.ahead - want.amount, Credits{}), Credits{});
            auto const affordable =
                denomination == Credits{1} ? count(slack) : count(unneeded) / count(denomination) / 2;
            auto const most = std::min<std::int64_t>(left + std::min(affordable, later_uses), standard_purse_size);
            auto const size = *std::prev(std::ranges::upper_bound(parameters.purse_sizes, most));
            purses.push_back({size, denomination});
            slack -= Credits{std::max<std::int64_t>(size - left, 0) * count(denomination)};
        }
    }
    return purses;
}

} // namespace

bool Want::suits_standard_coins() const {
    return coins_in(Coinage{4, largest_standard_coin}.coins_for(amount)) <= most_coins;
}

Change plan_change(Want const& want, Means const& means, community::Parameters const& parameters) {
    using enum Change::Step;
    if (means.available + value_of(means.free) < want.amount) {
        return {lack_credit};
    }
    auto const [at_hand, lacking] = make_up(want, means.free, coinage_for(want, parameters.largest_denomination));
    auto const shortfall = value_of(lacking) - means.available;
    if (shortfall <= Credits{}) {
        auto purses = purses_for(lacking, want, -shortfall, parameters);
        return purses.size() * standard_purse_size <= means.quota ? Change{withdraw, std::move(purses)}
                                                                  : Change{await_quota};
    }

    auto const spare = beyond(means.free, at_hand);
    Stock const small(spare.begin(), spare.upper_bound(bank::return_allowance));
    auto returns = coins_to_break(value_of(small) >= shortfall ? small : spare, shortfall);
    if (value_of(returns) > means.allowance) {
        if (means.held >= shortfall) {
            return {lack_credit};
        }
        auto const still_needed = want.ahead - means.available - means.held;
        if (std::max(value_of(returns), still_needed) <= bank::return_allowance) {
            return {await_allowance};
        }
        // One hold for the whole download is over sooner than two waits for the allowance.
        returns = together(returns, coins_to_break(beyond(means.free, returns), still_needed - value_of(returns)));
    }
    return coins_in(returns) <= means.quota ? Change{give_back, {}, std::move(returns)} : Change{await_quota};
}

} // namespace quid::wallet
