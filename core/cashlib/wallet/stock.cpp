#include "quid/cashlib/wallet/stock.hpp"

namespace quid::wallet {
namespace {

/// The dearest lot at the standard price. Coins up to this are stocked unasked, about this much of each.
constexpr Credits usual_lot{64};
/// A smaller purse is withdrawn only for a purchase that waits, so a trickle of income causes no stream of withdrawals.
constexpr std::size_t smallest_refill = 4;

std::size_t count_in(Stock const& stock, Credits denomination) {
    auto const found = stock.find(denomination);
    return found == stock.end() ? 0 : found->second;
}

/// Few coins of `spare` that are worth at least `needed`, which it covers.
Stock coins_to_break(Stock spare, Credits needed) {
    Stock chosen;
    while (needed > Credits{}) {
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

} // namespace

std::size_t coins_in(Stock const& stock) {
    std::size_t coins = 0;
    for (auto const& [denomination, number] : stock) {
        coins += number;
    }
    return coins;
}

Credits value_of(Stock const& stock) {
    Credits value{};
    for (auto const& [denomination, number] : stock) {
        value += Credits{count(denomination) * static_cast<std::int64_t>(number)};
    }
    return value;
}

Stock ideal_coins(Credits amount, Credits largest_denomination) {
    Stock coins;
    for (auto rest = count(amount), denomination = count(largest_denomination); rest > 0; denomination /= 2) {
        if (rest >= denomination) {
            coins[Credits{denomination}] = rest / denomination;
            rest %= denomination;
        }
    }
    return coins;
}

std::optional<Stock> select_coins(Stock const& stock, Credits amount) {
    // Each denomination divides the next, so taking the largest first finds the best choice if there is any.
    Stock chosen;
    auto rest = count(amount);
    for (auto coin = stock.rbegin(); coin != stock.rend(); ++coin) {
        auto const taken = std::min(static_cast<std::int64_t>(coin->second), rest / count(coin->first));
        if (taken > 0) {
            chosen[coin->first] = taken;
            rest -= taken * count(coin->first);
        }
    }
    return rest == 0 ? std::optional(chosen) : std::nullopt;
}

Stock beyond(Stock const& stock, Stock const& other) {
    Stock rest;
    for (auto const& [denomination, number] : stock) {
        if (auto const matched = count_in(other, denomination); number > matched) {
            rest[denomination] = number - matched;
        }
    }
    return rest;
}

bool Want::is_met_by(Stock const& stock) const {
    auto const chosen = select_coins(stock, amount);
    return chosen && coins_in(*chosen) <= most_coins;
}

bool StockPlanner::is_in_demand(Credits denomination) const {
    return count_in(used, denomination) >= 2;
}

std::size_t StockPlanner::target(Credits denomination) const {
    std::size_t const unasked =
        denomination <= usual_lot ? std::max<std::size_t>(count(usual_lot) / count(denomination), smallest_refill) : 0;
    return std::min<std::size_t>(std::max(unasked, 2 * count_in(used, denomination)), parameters.purse_sizes.back());
}

PurseOrder StockPlanner::largest_purse(Credits denomination, Credits budget) const {
    // A denomination that may never be used leaves half of the credit for the others.
    auto const affordable = count(budget) / (is_in_demand(denomination) ? 1 : 2) / count(denomination);
    PurseOrder order{1, denomination};
    for (auto const size : parameters.purse_sizes) {
        if (size <= target(denomination) && size <= affordable) {
            order.size = size;
        }
    }
    return order;
}

std::optional<std::variant<PurseOrder, Stock>> StockPlanner::make_change(Want const& want) const {
    auto const ideal = ideal_coins(want.amount, parameters.largest_denomination);
    auto const lacking = beyond(ideal, free);
    if (lacking.empty() || want.is_met_by(free) || available + value_of(free) < want.amount) {
        return std::nullopt;
    }
    if (available < value_of(lacking)) {
        return coins_to_break(beyond(free, ideal), value_of(lacking) - available);
    }
    auto const denomination = lacking.rbegin()->first;
    return largest_purse(denomination, available - value_of(lacking) + denomination);
}

std::optional<PurseOrder> StockPlanner::refill() const {
    // Lots start small, so the smallest coins come first.
    for (bool const in_demand : {true, false}) {
        for (Credits denomination{1}; denomination <= std::min(available, parameters.largest_denomination);
             denomination += denomination) {
            auto const order = largest_purse(denomination, available);
            if (is_in_demand(denomination) == in_demand && order.size >= smallest_refill &&
                count_in(free, denomination) <= target(denomination) / 4) {
                return order;
            }
        }
    }
    return std::nullopt;
}

} // namespace quid::wallet
