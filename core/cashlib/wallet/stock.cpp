#include "quid/cashlib/wallet/stock.hpp"

#include "quid/cashlib/community/timing.hpp"

namespace quid::wallet {
namespace {

/// The first round has more ones, so that a small grant becomes small coins.
constexpr std::array first_purses{1, 4, 1, 1, 1, 4, 1, 1, 16};
constexpr std::array purse_cycle{1, 4, 1, 4, 16};
constexpr Credits most_kept{256};

} // namespace

PurseOrder StockPlan::next_purse() const {
    return {standard_purse_size, Credits{position < first_purses.size()
                                             ? first_purses.at(position)
                                             : purse_cycle.at((position - first_purses.size()) % purse_cycle.size())}};
}

bool StockPlan::starts_a_refill() const {
    auto const after = withdrawn + next_purse().value();
    return after > stock_cap &&
           (count(after) - 1) / count(stock_tranche) != (count(withdrawn) - 1) / count(stock_tranche);
}

void StockPlan::note_next_purse() {
    auto const value = next_purse().value();
    withdrawn += value;
    kept = std::max(kept, std::min(kept + Credits{count(value) / 8}, most_kept));
    ++position;
}

void StockPlan::end_change() {
    kept = std::min(kept, most_kept);
}

void StockPlan::skip_to_large_purse() {
    while (next_purse().denomination != largest_standard_coin) {
        ++position;
    }
}

void StockPlan::note_change(Credits value, Credits available) {
    kept = std::max(kept - value, Credits{});
    // A member who spends as it earns would never save up for a large purse, and so make change for ever.
    while (next_purse().denomination > Credits{1} && !is_covered_by(available)) {
        ++position;
    }
}

Stock ample_part(Stock const& stock) {
    auto const value = static_cast<std::size_t>(count(value_of(stock)));
    return beyond(stock, {{Credits{1}, std::min<std::size_t>(value / 16, 96)},
                          {Credits{4}, std::min<std::size_t>(value / 32, 64)}});
}

Stock in_small_coins(Stock chosen, Stock const& ample, std::size_t most_coins) {
    auto const break_one = [&](Credits coin) {
        Credits const quarter{count(coin) / 4};
        if (count_in(chosen, coin) == 0 || count_in(chosen, quarter) + 4 > count_in(ample, quarter)) {
            return false;
        }
        chosen = together(beyond(chosen, {{coin, 1}}), {{quarter, 4}});
        return true;
    };
    while (coins_in(chosen) + 3 <= most_coins && (break_one(Credits{4}) || break_one(largest_standard_coin))) {
    }
    return chosen;
}

Changeover::Changeover(community::Charter const& charter)
    : start(charter.current().era.since),
      spread(std::min<Duration>(charter.current().schedule.key_lifetime / 100, std::chrono::hours(1))),
      // By then the last hold has ended, and its owner has visited the bank and withdrawn.
      switch_time(start + spread + community::time_to_settle(charter) +
                  5 * community::lease(charter.current().windows)) {}

} // namespace quid::wallet
