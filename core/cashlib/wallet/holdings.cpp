#include "quid/cashlib/wallet/holdings.hpp"

namespace quid::wallet {

Holdings::Holdings(Context& context, Credentials const& member, Instant now) : store_(context.store) {
    auto const leeway = context.live()->leeway;
    auto free = store_.free_stock();
    for (auto const& key : member.listed_keys()) {
        if (free.contains(key) && !leeway.is_exhausted(key)) {
            all_ = together(std::move(all_), free.at(key));
            by_key_.emplace_back(key, std::move(free.at(key)));
        }
    }
    if (by_key_.size() > 1 && now >= Changeover(member.charter).switch_time) {
        std::ranges::reverse(by_key_);
    }
}

std::vector<CoinId> Holdings::next(Stock const& wanted, std::set<CoinId> const& reserved) const {
    std::vector<CoinId> coins;
    for (auto [denomination, needed] : wanted) {
        for (auto const& [key, stock] : by_key_) {
            if (needed == 0 || !stock.contains(denomination)) {
                continue;
            }
            for (auto const coin : store_.first_free_coins(key, denomination, needed + reserved.size())) {
                if (needed > 0 && !reserved.contains(coin)) {
                    --needed;
                    coins.push_back(coin);
                }
            }
        }
    }
    return coins;
}

Means means_of(Holdings const& holdings, Books const& books, bank::Leeway const& leeway) {
    return {holdings.all(), books.available(), books.account.held, leeway.unheld_returns, leeway.coins_today};
}

} // namespace quid::wallet
