#include "quid/cashlib/exchange/stock.hpp"

#include "quid/cashlib/ecash/setup.hpp"

#include <bit>

namespace quid {

std::size_t count_in(Stock const& stock, Credits denomination) {
    auto const found = stock.find(denomination);
    return found == stock.end() ? 0 : found->second;
}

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

Stock together(Stock stock, Stock const& other) {
    for (auto const& [denomination, number] : other) {
        stock[denomination] += number;
    }
    return stock;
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

std::size_t most_coins_for(Credits price) {
    // Enough to pay in fours, or with one coin for each bit, and some more for ones.
    constexpr std::uint64_t spare = 8;
    auto const amount = static_cast<std::uint64_t>(std::max(price, Credits{}));
    return std::min<std::uint64_t>(std::max<std::uint64_t>(amount / 4, std::bit_width(amount)) + spare,
                                   ecash::max_setup_coins);
}

std::optional<Stock> select_coins(Stock const& stock, Credits amount, std::size_t most_coins) {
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
    return rest == 0 && coins_in(chosen) <= most_coins ? std::optional(chosen) : std::nullopt;
}

void CoinsAtHand::lend(Credits amount) {
    if (auto const coins = select_coins(free, amount, most_coins_for(amount))) {
        free = beyond(free, *coins);
        ample = beyond(ample, *coins);
        lent = together(lent, *coins);
    }
}

} // namespace quid
