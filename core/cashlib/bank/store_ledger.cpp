// The queries about the public ledger and the money supply.
#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {

Credits BankStore::granted() {
    return *database_->find<Credits>(
        "SELECT CAST(COALESCE(SUM(credit), 0) + (SELECT COALESCE(SUM(cost), 0) FROM gaps)"
        " + (SELECT COALESCE(SUM(credit), 0) FROM grants WHERE recovered = 1) AS BIGINT) FROM measures");
}

ledger::Flow BankStore::withdrawn_under(ecash::KeyId const& key) {
    return database_->find<ledger::Flow>("SELECT withdrawn FROM bank_keys WHERE id = ?", key).value();
}

std::uint32_t BankStore::periods_ended() {
    return database_->find<std::uint32_t>("SELECT MAX(number) FROM periods").value_or(0);
}

void BankStore::end_period(ledger::Row const& draft) {
    database_->execute("INSERT INTO periods (number, draft) VALUES (?, ?)", draft.number, draft);
    database_->execute("INSERT INTO closing_totals SELECT CAST(? AS BIGINT), number, balance, granted, repaid, charged,"
                       " paid_in, withdrawn FROM accounts",
                       draft.number);
}

std::optional<ledger::Row> BankStore::draft(std::uint32_t number) {
    return database_->find<ledger::Row>("SELECT draft FROM periods WHERE number = ?", number);
}

std::vector<ledger::Holding> BankStore::holdings(std::uint32_t number) {
    std::vector<ledger::Holding> holdings;
    database_->for_each(
        "SELECT a.account_key, t.balance FROM closing_totals t JOIN accounts a ON a.number = t.account"
        " WHERE t.ledger_row = ? ORDER BY t.account",
        [&](store::Row const& row) { holdings.push_back({row.get<ecash::AccountKey>(0), row.get<Credits>(1)}); },
        number);
    return holdings;
}

std::optional<ledger::Totals> BankStore::closing_totals(std::uint32_t number, AccountNumber account) {
    std::optional<ledger::Totals> found;
    database_->for_each(
        "SELECT granted, repaid, charged, paid_in, withdrawn FROM closing_totals WHERE ledger_row = ? AND account = ?",
        [&](store::Row const& row) {
            auto& t = found.emplace();
            row.read(t.granted, t.repaid, t.charged, t.paid_in, t.withdrawn);
        },
        number, account);
    return found;
}

void BankStore::publish(ledger::SignedRow const& row, std::vector<ledger::Sheet> const& sheets) {
    database_->execute("INSERT INTO ledger_rows (number, signed) VALUES (?, ?)", row.row.number, row);
    for (std::size_t place = 0; place < sheets.size(); ++place) {
        database_->execute("INSERT INTO ledger_sheets (ledger_row, place, sheet) VALUES (?, ?, ?)", row.row.number,
                           place, sheets[place]);
    }
}

std::uint32_t BankStore::rows_published() {
    return database_->find<std::uint32_t>("SELECT MAX(number) FROM ledger_rows").value_or(0);
}

std::optional<ledger::SignedRow> BankStore::row(std::uint32_t number) {
    return database_->find<ledger::SignedRow>("SELECT signed FROM ledger_rows WHERE number = ?", number);
}

std::vector<ledger::Sheet> BankStore::sheets(std::uint32_t number, std::uint32_t first, std::size_t limit) {
    return database_->list<ledger::Sheet>(
        "SELECT sheet FROM ledger_sheets WHERE ledger_row = ? AND place >= ? ORDER BY place LIMIT ?", number, first,
        limit);
}

Supply BankStore::supply(Instant now) {
    catch_up();
    Supply supply;
    auto const read = [&] {
        database_->for_each(
            "SELECT COUNT(*) FILTER (WHERE is_pool = 0), CAST(COALESCE(SUM(frozen), 0) AS BIGINT), "
            "CAST(COALESCE(SUM(granted), 0) AS BIGINT),"
            " CAST(COALESCE(SUM(balance), 0) AS BIGINT), CAST(COALESCE(SUM(paid_in), 0) AS BIGINT),"
            " (SELECT CAST(COALESCE(SUM(amount), 0) AS BIGINT) FROM debts WHERE amount > 0) FROM accounts",
            [&](store::Row const& row) {
                row.read(supply.accounts, supply.frozen_accounts, supply.granted, supply.balances, supply.paid_in,
                         supply.debts);
            });
        supply.gaps = gaps().all();
        for (auto const& listed : supply.gaps) {
            supply.granted += listed.cost;
        }
        supply.invited = credit_in_invites(now);
        supply.serials = feed(community::FeedName::serials).end().length;
        if (auto const newest = row(rows_published())) {
            supply.newest_row = newest->row;
        }
    };
    database_->transact(read, store::Access::read);
    return supply;
}

Audit BankStore::audit() {
    Audit audit;
    // One statement sees one moment, and holds up no server.
    database_->for_each(
        "SELECT CAST((SELECT COALESCE(SUM(credit), 0) FROM grants) + (SELECT COALESCE(SUM(cost), 0) FROM gaps) AS "
        "BIGINT),"
        " (SELECT CAST(COALESCE(SUM(balance), 0) AS BIGINT) FROM accounts),"
        " CAST((SELECT COALESCE(SUM(value), 0) FROM purses) - (SELECT COALESCE(SUM(value), 0) FROM serials)"
        " + (SELECT COALESCE(SUM(unlisted), 0) FROM recoveries) + (SELECT SUM(advanced) FROM bank_keys) AS BIGINT),"
        " (SELECT COUNT(*) FROM presentations WHERE is_return IN (0, 3)),"
        " (SELECT COUNT(*) FROM presentations WHERE verdict = ?)",
        [&](store::Row const& row) {
            row.read(audit.granted, audit.balances, audit.outstanding, audit.deposits, audit.double_spends);
        },
        Verdict::double_spent);
    return audit;
}

} // namespace quid::bank
