// The wallet's SQL about what it keeps in case its bank is restored from a backup. It decides nothing.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/cashlib/wallet/reports.hpp"
#include "quid/store/database.hpp"

namespace quid::wallet {

/// One of the wallet's migrations.
inline constexpr char const* recovery_store_schema = R"(
    CREATE TABLE kept_orders (number INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, coins INTEGER NOT NULL,
        unsure INTEGER NOT NULL, kept BLOB NOT NULL);
    CREATE INDEX kept_orders_by_time ON kept_orders (time);
    CREATE TABLE feed_heads (feed INTEGER PRIMARY KEY, head BLOB NOT NULL);
    CREATE TABLE recovery (
        gap BLOB, replayed INTEGER, finished INTEGER NOT NULL, recovered INTEGER NOT NULL, latest_slip BLOB);
    CREATE TABLE doubts (number INTEGER PRIMARY KEY, what TEXT NOT NULL UNIQUE, fault BLOB NOT NULL, slip BLOB,
        is_from_peer INTEGER NOT NULL, ignored_since INTEGER);
    INSERT INTO recovery VALUES (NULL, NULL, 0, 0, NULL);
)";

struct NumberedOrder {
    std::int64_t number = 0;
    bank::KeptOrder kept;
};

/// What would be a fault, unless the bank admits a gap.
struct Doubt {
    /// With at most one slip, and no order.
    LedgerFault fault;
    /// The bank is not asked by name for it, or a peer could choose when the member is heard.
    bool is_from_peer = false;
};

class RecoveryStore {
public:
    explicit RecoveryStore(store::Database& database) : database_(database) {}

    /// `unsure` is what the order was paid by others than the bank.
    void keep(bank::KeptOrder const& kept, Credits unsure);
    /// Unless a recovery has been finished since.
    void forget_orders_before(Instant time);
    [[nodiscard]] std::optional<NumberedOrder> order_after(std::int64_t number);
    [[nodiscard]] std::optional<bank::KeptOrder> last_order_with_coins();
    [[nodiscard]] Credits unsure_income();

    [[nodiscard]] std::optional<Signed<bank::Slip>> latest_slip();
    void save(Signed<bank::Slip> const& latest);
    [[nodiscard]] std::optional<Signed<community::FeedHead>> head(community::FeedName feed);
    void save(Signed<community::FeedHead> const& head);

    /// The newest that the bank has admitted.
    [[nodiscard]] std::optional<Signed<ledger::Gap>> gap();
    void save(Signed<ledger::Gap> const& gap);
    /// The number of the last order that the bank has been brought. Nothing unless a recovery is under way.
    [[nodiscard]] std::optional<std::int64_t> replayed();
    void save_replayed(std::int64_t number);
    void finish(Instant time);
    /// Keeps the highest total of recovered withdrawals that a slip has stated, and returns by how much that rose.
    [[nodiscard]] Credits note_recovered(ledger::Flow total);

    /// Unless it is there already, or `limit` others are.
    void add(Doubt const& doubt, std::size_t limit);
    [[nodiscard]] std::optional<Doubt> oldest_doubt();
    /// Keeps the first time at which the bank left the doubt unanswered, and returns that.
    [[nodiscard]] Instant note_ignored(Doubt const& doubt, Instant now);
    void remove(Doubt const& doubt);
    void forget_doubts();

private:
    store::Database& database_;
};

} // namespace quid::wallet
