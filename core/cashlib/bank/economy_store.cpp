#include "quid/cashlib/bank/economy_store.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::bank {

void EconomyStore::count_grant(Instant time, ledger::MeasureKind kind, Credits credit) {
    database_.execute("INSERT INTO measures (day, kind, grants, credit, latest) VALUES (?, ?, 1, ?, ?)"
                      " ON CONFLICT (day, kind) DO UPDATE SET grants = measures.grants + 1,"
                      " credit = measures.credit + excluded.credit, latest = excluded.latest",
                      community::day_at(time), kind, credit, time);
}

ledger::Measures EconomyStore::measures() {
    ledger::Measures measures;
    database_.for_each(
        "SELECT kind, CAST(SUM(grants) AS BIGINT), CAST(SUM(credit) AS BIGINT), MAX(latest) FROM measures GROUP BY kind"
        " UNION ALL SELECT CAST(? AS BIGINT), COUNT(*), CAST(SUM(credit) AS BIGINT), MAX(time) FROM grants"
        " WHERE recovered = 1 GROUP BY recovered ORDER BY 1",
        [&](store::Row const& row) {
            auto& m = measures.emplace_back();
            row.read(m.kind, m.grants, m.credit, m.latest);
        },
        ledger::MeasureKind::recovered);
    return measures;
}

ledger::Flow EconomyStore::granted_in(Days days) {
    return *database_.find<ledger::Flow>(
        "SELECT CAST((SELECT COALESCE(SUM(credit), 0) FROM measures WHERE day >= ? AND day < ?)"
        " + (SELECT COALESCE(SUM(credit), 0) FROM grants WHERE recovered = 1 AND time >= ? AND time < ?) AS BIGINT)",
        days.first, days.end, community::start_of(days.first), community::start_of(days.end));
}

void EconomyStore::count_earning(Instant time, AccountNumber seller, Credits credit) {
    if (credit == Credits{}) {
        return;
    }
    database_.execute("UPDATE accounts SET earned = earned + ? WHERE number = ?", credit, seller);
    database_.execute("INSERT INTO earnings (day, account, credit) VALUES (?, ?, ?)"
                      " ON CONFLICT (day, account) DO UPDATE SET credit = earnings.credit + excluded.credit",
                      community::day_at(time), seller, credit);
}

std::vector<ledger::Flow> EconomyStore::earnings_in(Days days) {
    return database_.list<ledger::Flow>(
        "SELECT CAST(SUM(credit) AS BIGINT) FROM earnings WHERE day >= ? AND day < ? GROUP BY account ORDER BY 1 DESC",
        days.first, days.end);
}

ledger::Flow EconomyStore::turnover_in(Days days) {
    return *database_.find<ledger::Flow>(
        "SELECT CAST(COALESCE(SUM(credit), 0) AS BIGINT) FROM earnings WHERE day >= ? AND day < ?", days.first,
        days.end);
}

MemberFigures EconomyStore::figures(AccountSummary account) {
    MemberFigures f{.account = std::move(account)};
    database_.for_each(
        "SELECT COALESCE(last_seen, opened), earned + repaid, paid_in - earned, withdrawn, charged FROM accounts"
        " WHERE number = ?",
        [&](store::Row const& row) { row.read(f.last_seen, f.earned, f.returned, f.withdrawn, f.charged); },
        f.account.number);
    return f;
}

std::int64_t EconomyStore::members_before(Instant time) {
    return *database_.find<std::int64_t>("SELECT COUNT(*) FROM accounts WHERE is_pool = 0 AND opened < ?", time);
}

std::int64_t EconomyStore::members_seen_since(Instant time) {
    return *database_.find<std::int64_t>(
        "SELECT COUNT(*) FROM accounts WHERE is_pool = 0 AND closed = 0 AND COALESCE(last_seen, opened) >= ?", time);
}

std::optional<Instant> EconomyStore::trade_possible_since() {
    return database_.find<Instant>("SELECT opened FROM accounts WHERE is_pool = 0 ORDER BY number LIMIT 1 OFFSET 1");
}

std::optional<StandingAllowance> EconomyStore::allowance() {
    std::optional<StandingAllowance> found;
    database_.for_each("SELECT credit, period, seen_within, since FROM allowance", [&](store::Row const& row) {
        auto const seen_within = row.get<std::optional<std::int64_t>>(2);
        found = {{row.get<Credits>(0), Duration(row.get<std::int64_t>(1)),
                  seen_within ? std::optional(Duration(*seen_within)) : std::nullopt},
                 row.get<Instant>(3)};
    });
    return found;
}

void EconomyStore::save(std::optional<StandingAllowance> const& allowance) {
    database_.execute("DELETE FROM allowance");
    if (allowance) {
        auto const& [credit, period, seen_within] = allowance->terms;
        database_.execute("INSERT INTO allowance (credit, period, seen_within, since) VALUES (?, ?, ?, ?)", credit,
                          period.count(), seen_within ? std::optional(seen_within->count()) : std::nullopt,
                          allowance->since);
    }
}

void EconomyStore::add_paid_period(Instant start) {
    database_.execute("INSERT INTO allowances_paid (period_start) VALUES (?)", start);
}

std::optional<Instant> EconomyStore::paid_period_before(Instant time) {
    return database_.find<Instant>("SELECT MAX(period_start) FROM allowances_paid WHERE period_start < ?", time);
}

bool EconomyStore::has_recovered_grant_since(AccountNumber account, Instant time) {
    return database_.find<int>("SELECT 1 FROM grants WHERE recovered = 1 AND account = ? AND time >= ?", account, time)
        .has_value();
}

} // namespace quid::bank
