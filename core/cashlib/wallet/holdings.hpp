// The free coins that sellers take, in the order in which a wallet spends them.
#pragma once

#include "quid/cashlib/wallet/context.hpp"

namespace quid::wallet {

/// A snapshot. Its cost does not depend on the number of coins.
class Holdings {
public:
    Holdings(Context& context, Credentials const& member, Instant now);

    [[nodiscard]] Stock const& all() const { return all_; }
    /// Those under the key that everybody pays with now, or else all.
    [[nodiscard]] Stock const& preferred() const { return by_key_.empty() ? all_ : by_key_.front().second; }
    /// The next coins of each denomination that are not `reserved`. Fewer than `wanted` if there are no more.
    [[nodiscard]] std::vector<CoinId> next(Stock const& wanted, std::set<CoinId> const& reserved = {}) const;

private:
    WalletStore& store_;
    std::vector<std::pair<ecash::KeyId, Stock>> by_key_;
    Stock all_;
};

/// What change can be made from.
[[nodiscard]] Means means_of(Holdings const& holdings, Books const& books, bank::Leeway const& leeway);

} // namespace quid::wallet
