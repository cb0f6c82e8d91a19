// The bank's SQL about gifts. It decides nothing.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/store/database.hpp"

namespace quid::bank {

/// One of the bank's migrations.
inline constexpr char const* gift_store_schema = R"(
    ALTER TABLE accounts ADD COLUMN is_pool BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE accounts ADD COLUMN sponsored BIGINT NOT NULL DEFAULT 0;
    CREATE UNIQUE INDEX gift_pool ON accounts (is_pool) WHERE is_pool = 1;
    CREATE TABLE gifts (
        id BLOB PRIMARY KEY, amount BIGINT NOT NULL, funded BIGINT NOT NULL, paid_out BIGINT NOT NULL,
        advanced BIGINT NOT NULL, replaces BIGINT REFERENCES accounts) WITHOUT ROWID;
    CREATE INDEX reissues ON gifts (replaces) WHERE replaces IS NOT NULL;
    CREATE TABLE gift_claims (
        gift BLOB NOT NULL REFERENCES gifts, account BIGINT NOT NULL REFERENCES accounts, token BLOB NOT NULL,
        credited BIGINT NOT NULL, fee BIGINT NOT NULL, PRIMARY KEY (gift, account)) WITHOUT ROWID;
    CREATE TABLE invite_terms (terms BLOB NOT NULL);
)";

struct GiftPot {
    GiftId id;
    Credits amount{};
    Credits funded{};
    /// With the fee.
    Credits paid_out{};
    /// What a gap has paid the receiver in the pot's place.
    Credits advanced{};
    /// The closed account whose balance it holds. Such a gift always opens an account.
    std::optional<AccountNumber> replaces;

    [[nodiscard]] Credits left() const { return std::max(funded - paid_out, Credits{}); }
};

/// A gift has one, unless the bank has lost the first in a gap.
struct GiftTaker {
    AccountNumber account{};
    ClaimToken token;
    GiftReceipt receipt;
};

class GiftStore {
public:
    explicit GiftStore(store::Database& database) : database_(database) {}

    /// The account that holds all pots, so that the ledger counts them. It has no member, and no machine.
    [[nodiscard]] std::optional<AccountNumber> pool();
    AccountNumber add_pool(Instant now, ecash::AccountKey const& key, VerifyingKey const& request_key);

    [[nodiscard]] std::optional<GiftPot> pot(GiftId const& id);
    void save(GiftPot const& pot);
    [[nodiscard]] std::vector<GiftPot> pots_replacing(AccountNumber account);
    [[nodiscard]] std::vector<GiftTaker> takers(GiftId const& id);
    void add_taker(GiftId const& id, GiftTaker const& taker);

    /// A member has paid for the account.
    void mark_sponsored(AccountNumber account);
    [[nodiscard]] std::optional<InviteTerms> invite_terms();
    void save_invite_terms(std::optional<InviteTerms> const& terms);

private:
    template <class Key>
    std::vector<GiftPot> select(char const* condition, Key const& key);

    store::Database& database_;
};

} // namespace quid::bank
