#include "quid/cashlib/wallet/recovery_store.hpp"

namespace quid::wallet {

void RecoveryStore::keep(bank::KeptOrder const& kept, Credits unsure) {
    auto const& slip = kept.slip.value;
    database_.execute("INSERT INTO kept_orders VALUES (NULL, ?, ?, ?, ?)", slip.time, slip.outcome.receipts.size(),
                      unsure, kept);
}

void RecoveryStore::forget_orders_before(Instant time) {
    database_.execute("DELETE FROM kept_orders WHERE time < ?1 AND (SELECT finished FROM recovery) < ?1", time);
}

std::optional<NumberedOrder> RecoveryStore::order_after(std::int64_t number) {
    std::optional<NumberedOrder> found;
    database_.for_each(
        "SELECT number, kept FROM kept_orders WHERE number > ? ORDER BY number LIMIT 1",
        [&](store::Row const& row) { found = {row.get<std::int64_t>(0), row.get<bank::KeptOrder>(1)}; }, number);
    return found;
}

std::optional<bank::KeptOrder> RecoveryStore::last_order_with_coins() {
    return database_.find<bank::KeptOrder>("SELECT kept FROM kept_orders WHERE coins > 0 ORDER BY number DESC LIMIT 1");
}

Credits RecoveryStore::unsure_income() {
    return *database_.find<Credits>("SELECT COALESCE(SUM(unsure), 0) FROM kept_orders");
}

std::optional<Signed<bank::Slip>> RecoveryStore::latest_slip() {
    return database_.find<Signed<bank::Slip>>("SELECT latest_slip FROM recovery");
}

void RecoveryStore::save(Signed<bank::Slip> const& latest) {
    database_.execute("UPDATE recovery SET latest_slip = ?", latest);
}

std::optional<Signed<community::FeedHead>> RecoveryStore::head(community::FeedName feed) {
    return database_.find<Signed<community::FeedHead>>("SELECT head FROM feed_heads WHERE feed = ?", feed);
}

void RecoveryStore::save(Signed<community::FeedHead> const& head) {
    database_.execute("INSERT OR REPLACE INTO feed_heads VALUES (?, ?)", head.value.name, head);
}

std::optional<Signed<ledger::Gap>> RecoveryStore::gap() {
    return database_.find<Signed<ledger::Gap>>("SELECT gap FROM recovery");
}

void RecoveryStore::save(Signed<ledger::Gap> const& gap) {
    database_.execute("UPDATE recovery SET gap = ?", gap);
}

std::optional<std::int64_t> RecoveryStore::replayed() {
    return database_.find<std::int64_t>("SELECT replayed FROM recovery");
}

void RecoveryStore::save_replayed(std::int64_t number) {
    database_.execute("UPDATE recovery SET replayed = ?", number);
}

void RecoveryStore::finish(Instant time) {
    database_.execute("UPDATE recovery SET replayed = NULL, finished = ?", time);
}

Credits RecoveryStore::note_recovered(ledger::Flow total) {
    auto const before = database_.find<ledger::Flow>("SELECT recovered FROM recovery").value();
    database_.execute("UPDATE recovery SET recovered = ?1 WHERE recovered < ?1", total);
    return std::max(total - before, Credits{});
}

void RecoveryStore::add(Doubt const& doubt, std::size_t limit) {
    auto const& fault = doubt.fault;
    auto const slip = fault.slips.empty() ? ByteView() : ByteView(fault.slips.front().slip);
    database_.execute("INSERT OR IGNORE INTO doubts (what, fault, slip, is_from_peer)"
                      " SELECT ?, ?, ?, ? WHERE (SELECT COUNT(*) FROM doubts) < ?",
                      fault.what, fault, slip, doubt.is_from_peer, limit);
}

std::optional<Doubt> RecoveryStore::oldest_doubt() {
    std::optional<Doubt> found;
    database_.for_each("SELECT fault, is_from_peer, slip FROM doubts ORDER BY number LIMIT 1",
                       [&](store::Row const& row) {
                           found = Doubt{row.get<LedgerFault>(0), row.get<bool>(1)};
                           if (auto const slip = row.get<std::optional<Bytes>>(2); slip && !slip->empty()) {
                               found->fault.slips.push_back({*slip, {}});
                           }
                       });
    return found;
}

Instant RecoveryStore::note_ignored(Doubt const& doubt, Instant now) {
    auto const& what = doubt.fault.what;
    database_.execute("UPDATE doubts SET ignored_since = ? WHERE what = ? AND ignored_since IS NULL", now, what);
    return database_.find<Instant>("SELECT ignored_since FROM doubts WHERE what = ?", what).value_or(now);
}

void RecoveryStore::remove(Doubt const& doubt) {
    database_.execute("DELETE FROM doubts WHERE what = ?", doubt.fault.what);
}

void RecoveryStore::forget_doubts() {
    database_.execute("DELETE FROM doubts");
}

} // namespace quid::wallet
