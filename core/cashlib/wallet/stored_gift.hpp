// How a wallet stores the gifts that it makes, and those that it is about to receive.
#pragma once

#include "quid/cashlib/wallet/reports.hpp"

namespace quid::wallet {

/// One of the wallet's migrations.
inline constexpr char const* gift_schema = R"(
    CREATE TABLE gifts (
        number INTEGER PRIMARY KEY, made INTEGER NOT NULL, amount INTEGER NOT NULL, in_coins INTEGER NOT NULL,
        is_invite INTEGER NOT NULL, is_traceable INTEGER NOT NULL, state INTEGER NOT NULL, token BLOB NOT NULL,
        is_short INTEGER NOT NULL, code BLOB NOT NULL);
    CREATE INDEX gifts_by_state ON gifts (state);
    -- They stay for a while after the bank has answered, in case it is restored from a backup.
    CREATE TABLE gift_coins (
        number INTEGER PRIMARY KEY, gift INTEGER NOT NULL, answered INTEGER, last_gap INTEGER, coin BLOB NOT NULL);
    CREATE INDEX gift_coins_by_gap ON gift_coins (last_gap, answered, gift);
)";

struct StoredGift : GiftStatus {
    community::InviteCode code;
    bank::ClaimToken token;
    /// Its pot will never be full.
    bool is_short = false;

    /// Another's gift has no amount until it is received, and is forgotten then.
    [[nodiscard]] bool is_ours() const { return amount > Credits{}; }
};

struct GiftCoin {
    std::int64_t number = 0;
    ecash::EndorsedCoin coin;
};

} // namespace quid::wallet
