// The bank's SQL about the machines of its accounts. It decides nothing.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/store/database.hpp"

namespace quid::bank {

/// One of the bank's migrations. The first machine's request key is the account's.
inline constexpr char const* machine_store_schema = R"(
    CREATE TABLE machines (
        account BIGINT NOT NULL REFERENCES accounts, number BIGINT NOT NULL, state BIGINT NOT NULL, request_key BLOB,
        next_withdrawal BIGINT NOT NULL, withdrawn BIGINT NOT NULL DEFAULT 0, last_visit BLOB, last_seen BIGINT,
        ticket BLOB UNIQUE, parcel BLOB, link_expires BIGINT NOT NULL DEFAULT 0, claimed_by BLOB, removal BLOB,
        PRIMARY KEY (account, number));
    INSERT INTO machines (account, number, state, next_withdrawal, withdrawn)
        SELECT number, 1, 1, next_withdrawal, withdrawn FROM accounts;
    ALTER TABLE accounts DROP COLUMN next_withdrawal;
    ALTER TABLE accounts DROP COLUMN last_visit;
    ALTER TABLE accounts ADD COLUMN closed BIGINT NOT NULL DEFAULT 0;
)";

struct MachineId {
    AccountNumber account{};
    MachineNumber number = MachineNumber::first;
};

struct Machine {
    MachineId id;
    MachineState state = MachineState::linked;
    VerifyingKey request_key;
    std::uint64_t next_withdrawal = 0;
    /// Only `BankStore::add_purse` saves this.
    ledger::Flow withdrawn{};
    /// Nothing until the first visit.
    std::optional<Visit> last_visit;
    std::optional<Instant> last_seen;
    /// The hash of its link's ticket. The parcel is erased once the machine has visited, or is removed.
    std::optional<Digest> ticket;
    std::optional<Bytes> parcel;
    Instant link_expires;
    std::optional<ClaimToken> claimed_by;
    std::optional<Signature> removal;

    [[nodiscard]] bool is_in_use(Instant now) const {
        return state == MachineState::linked || (state == MachineState::awaited && now < link_expires);
    }
};

class MachineStore {
public:
    explicit MachineStore(store::Database& database) : database_(database) {}

    void add(Machine const& machine);
    void save(Machine const& machine);
    [[nodiscard]] std::optional<Machine> find(MachineId id);
    [[nodiscard]] std::optional<Machine> with_ticket(Digest const& ticket);
    /// By number.
    [[nodiscard]] std::vector<Machine> all(AccountNumber account);
    /// After a move. The first machine takes over the withdrawals of all others.
    void retire_others(AccountNumber account);
    /// For the operator. It writes at most once in some minutes.
    void note_seen(AccountNumber account, Instant now);

private:
    template <class... Args>
    std::vector<Machine> select(char const* condition, Args const&... args);

    store::Database& database_;
};

} // namespace quid::bank
