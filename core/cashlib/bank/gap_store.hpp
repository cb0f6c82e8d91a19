// The bank's SQL about gaps in its history, and what members have brought back from them. It decides nothing.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/store/database.hpp"

namespace quid::bank {

/// One of the bank's migrations.
inline constexpr char const* gap_store_schema = R"(
    CREATE TABLE gaps (noticed BIGINT PRIMARY KEY, gap BLOB NOT NULL, cost BIGINT NOT NULL CHECK (cost >= 0));
    CREATE TABLE recoveries (
        account BIGINT PRIMARY KEY REFERENCES accounts, withdrawn BIGINT NOT NULL, unlisted BIGINT NOT NULL,
        unitemised BIGINT NOT NULL, owed_for_purses BIGINT NOT NULL, owed_for_charges BIGINT NOT NULL);
    CREATE TABLE recovered_purses (withdrawal BLOB PRIMARY KEY) WITHOUT ROWID;
    ALTER TABLE grants ADD COLUMN recovered BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE grants ADD COLUMN pays_kept BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE purses ADD COLUMN paid_before BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE bank_keys ADD COLUMN advanced BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE bank_keys ADD COLUMN recovered BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE bank_keys ADD COLUMN lost BIGINT NOT NULL DEFAULT 0;
    CREATE INDEX grants_by_time ON grants (account, time);
    CREATE INDEX purses_by_time ON purses (account, time);
)";

/// What gaps have done to one account.
struct AccountRecovery {
    /// All withdrawals that were booked from slips.
    ledger::Flow withdrawn{};
    /// The part of them that the list of purses lacks.
    ledger::Flow unlisted{};
    /// The part of that which is known only from a slip's total.
    Credits unitemised{};
    /// What the account could not pay, and a gap has paid for it.
    Credits owed_for_purses{};
    Credits owed_for_charges{};
};

/// A key's cap is raised for coins whose purses were lost in a gap.
struct KeyAdvance {
    Credits advanced{};
    /// The value of the coins that were booked from slips, which no advance exceeds.
    ledger::Flow recovered{};
};

struct KeptCoin {
    ecash::Serial serial;
    ecash::Payee payee;
    AccountNumber account{};
    community::Redemption coin;
};

class GapStore {
public:
    explicit GapStore(store::Database& database) : database_(database) {}

    void add(ledger::Gap const& gap);
    [[nodiscard]] std::optional<ledger::Gap> newest();
    [[nodiscard]] bool has(Instant noticed);
    /// Oldest first.
    [[nodiscard]] std::vector<ledger::ListedGap> all();
    /// To the newest gap.
    void add_cost(Credits amount);
    /// From the newest gaps that have any.
    void reduce_cost(Credits amount);

    /// All but the version of the parameters and the former key.
    [[nodiscard]] Provenance provenance(AccountNumber account);
    [[nodiscard]] std::optional<AccountNumber> account_opened(Instant time, Digest const& invite);
    [[nodiscard]] AccountRecovery recovery(AccountNumber account);
    void save(AccountNumber account, AccountRecovery const& recovery);

    /// With all recovered grants, whatever their time.
    [[nodiscard]] Credits granted_until(AccountNumber account, Instant time);
    /// `pays_kept` says that the operator had paid all coins that were kept for the account until then.
    void add_recovered_grant(Instant time, AccountNumber account, Credits credit, bool pays_kept);
    /// Without what had been paid before its purse was brought.
    [[nodiscard]] Credits withdrawn_after(AccountNumber account, Instant time);
    void note_paid_before(AccountNumber account, std::uint64_t purse, Credits amount);
    [[nodiscard]] bool has_recovered(Digest const& withdrawal);
    void add_recovered(Digest const& withdrawal);

    /// Without its secret and its proof, unless the store has the key.
    void add_lost_key(ecash::KeyId const& key);
    [[nodiscard]] bool is_lost(ecash::KeyId const& key);
    /// The amount may be negative.
    void raise_cap(ecash::KeyId const& key, Credits amount);
    [[nodiscard]] KeyAdvance advance(ecash::KeyId const& key);
    void save(ecash::KeyId const& key, KeyAdvance const& advance);

    /// The oldest unpaid one that its key has room for.
    [[nodiscard]] std::optional<KeptCoin> bookable_coin();
    /// Its key is no longer exhausted if it was the last.
    void remove(KeptCoin const& kept);
    /// If the coin is kept.
    void backdate_kept(ecash::Serial const& serial, ecash::Payee const& payee, Instant time);
    void mark_paid_by_recovered_grants(AccountNumber account);
    void pay_in_full(ecash::Serial const& serial, ecash::Payee const& payee, Credits value);

private:
    store::Database& database_;
};

} // namespace quid::bank
