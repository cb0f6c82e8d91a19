// The wallet's SQL about the other machines of its account. It decides nothing.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/store/database.hpp"

namespace quid::wallet {

/// One of the wallet's migrations.
inline constexpr char const* fleet_store_schema = R"(
    -- It has a row on a machine that has joined by a link.
    CREATE TABLE linkage (machine INTEGER NOT NULL, secret BLOB NOT NULL);
    -- Those of an earlier recovery phrase have their numbers negated.
    CREATE TABLE other_machines (
        number INTEGER PRIMARY KEY, is_removed INTEGER NOT NULL, next_purse INTEGER NOT NULL,
        end_purse INTEGER NOT NULL, fetched INTEGER NOT NULL, served BLOB NOT NULL);
    CREATE TABLE income_share (counted INTEGER NOT NULL, credits INTEGER NOT NULL);
    ALTER TABLE coins ADD COLUMN is_final INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX spending ON history (time) WHERE spent > 0;
)";

struct OtherMachine {
    bank::MachineNumber number = bank::MachineNumber::first;
    /// By this wallet, or by an order that the bank has shown.
    bool is_removed = false;
    /// The numbers of its purses that have not been in this store. They are fetched once it is removed.
    std::uint64_t next_purse = 0;
    std::uint64_t end_purse = 0;
    /// The value of those that have.
    ledger::Flow fetched{};
    /// The last of its notes for which this machine gave back coins.
    bank::Generation served;

    [[nodiscard]] bool may_have_coins() const { return next_purse < end_purse; }
};

/// The part of the account that this machine may turn into stock.
struct IncomeShare {
    /// The account's income that has been shared out.
    ledger::Flow counted{};
    Credits credits{};
};

class FleetStore {
public:
    explicit FleetStore(store::Database& database) : database_(database) {}

    /// All that this wallet has linked or been told of, by number.
    [[nodiscard]] std::vector<OtherMachine> others();
    /// Under any recovery phrase.
    [[nodiscard]] bool has_had_others();
    /// A new one, if the wallet does not know it.
    [[nodiscard]] OtherMachine other(bank::MachineNumber number);
    void save(OtherMachine const& machine);

    [[nodiscard]] std::optional<IncomeShare> share();
    void save(std::optional<IncomeShare> const& share);

    [[nodiscard]] std::optional<Instant> last_spending();

private:
    store::Database& database_;
};

} // namespace quid::wallet
