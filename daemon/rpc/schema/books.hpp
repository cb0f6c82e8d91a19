// What `quid bank audit --json` prints. The demo and the simulator's live runs read it.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

struct BankBooks {
    /// Credits. The books balance if the first is the sum of the other two.
    std::int64_t granted = 0;
    std::int64_t in_accounts = 0;
    std::int64_t in_coins = 0;
    /// Counts of coins.
    std::int64_t deposits = 0;
    std::int64_t double_spends = 0;
    /// Nothing if the arbiter runs apart.
    std::optional<std::int64_t> claims;

    static constexpr void keys(auto& key) {
        key("granted", &BankBooks::granted, mandatory);
        key("balances", &BankBooks::in_accounts, mandatory);
        key("outstanding", &BankBooks::in_coins, mandatory);
        key("deposits", &BankBooks::deposits);
        key("double_spends", &BankBooks::double_spends);
        key("disputes", &BankBooks::claims, nullable);
    }
};

} // namespace quid::api
