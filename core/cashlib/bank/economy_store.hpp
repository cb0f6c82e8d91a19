// The bank's SQL about how credit comes in and goes round. It decides nothing.
#pragma once

#include "quid/cashlib/bank/bank.hpp"
#include "quid/store/database.hpp"

namespace quid::bank {

/// One of the bank's migrations. It works the running totals out from the grants and coins so far: the grant that an
/// account got as it was opened is its invite's, and a pass is fetched three days ahead. A day has 86400000
/// milliseconds.
inline constexpr char const* economy_schema = R"(
    ALTER TABLE accounts ADD COLUMN last_seen BIGINT;
    ALTER TABLE accounts ADD COLUMN earned BIGINT NOT NULL DEFAULT 0;
    CREATE TABLE earnings (
        day BIGINT NOT NULL, account BIGINT NOT NULL REFERENCES accounts, credit BIGINT NOT NULL,
        PRIMARY KEY (day, account)) WITHOUT ROWID;
    CREATE TABLE measures (
        day BIGINT NOT NULL, kind BIGINT NOT NULL, grants BIGINT NOT NULL, credit BIGINT NOT NULL,
        latest BIGINT NOT NULL, PRIMARY KEY (day, kind)) WITHOUT ROWID;
    CREATE TABLE allowance (credit BIGINT NOT NULL, period BIGINT NOT NULL, seen_within BIGINT, since BIGINT NOT NULL);
    CREATE TABLE allowances_paid (period_start BIGINT PRIMARY KEY);
    CREATE INDEX recovered_grants ON grants (account, time) WHERE recovered = 1;

    INSERT INTO earnings (day, account, credit)
        SELECT time / 86400000, account, SUM(paid) FROM presentations WHERE is_return = 0 AND paid > 0 GROUP BY 1, 2;
    UPDATE accounts SET earned = e.credit
        FROM (SELECT account, SUM(credit) AS credit FROM earnings GROUP BY account) e WHERE e.account = accounts.number;
    UPDATE accounts SET last_seen = s.time
        FROM (SELECT account, MAX(time) AS time
              FROM (SELECT account, time FROM presentations UNION ALL SELECT account, time FROM purses
                    UNION ALL SELECT account, (day - 3) * 86400000 FROM passes) visits GROUP BY account) s
        WHERE s.account = accounts.number AND s.time > accounts.opened;
    INSERT INTO measures (day, kind, grants, credit, latest)
        SELECT g.time / 86400000, CASE WHEN g.time = a.opened AND g.place = 1 THEN 0 ELSE 1 END, COUNT(*),
               SUM(g.credit), MAX(g.time)
        FROM (SELECT account, time, credit, ROW_NUMBER() OVER (PARTITION BY account, time) AS place
              FROM grants WHERE recovered = 0) g
        JOIN accounts a ON a.number = g.account GROUP BY 1, 2;
)";

/// Credit that members get again and again.
struct Allowance {
    Credits credit{};
    Duration period{};
    /// Without it, also those get it who are never seen.
    std::optional<Duration> seen_within;

    bool operator==(Allowance const&) const = default;
};

struct StandingAllowance {
    Allowance terms;
    /// The start of its first period.
    Instant since;
};

/// What the bank knows of a member. It cannot know what the member's coins are worth, or where they went.
struct MemberFigures {
    AccountSummary account;
    /// When it joined, if it has not been seen since.
    Instant last_seen;
    /// Paid to it for others' coins.
    ledger::Flow earned{};
    /// Its own coins that it gave back unspent, and gifts.
    ledger::Flow returned{};
    ledger::Flow withdrawn{};
    Credits charged{};
};

/// From `first`, and without `end`.
struct Days {
    Day first{};
    Day end{};
};

class EconomyStore {
public:
    explicit EconomyStore(store::Database& database) : database_(database) {}

    void count_grant(Instant time, ledger::MeasureKind kind, Credits credit);
    [[nodiscard]] ledger::Measures measures();
    [[nodiscard]] ledger::Flow granted_in(Days days);

    void count_earning(Instant time, AccountNumber seller, Credits credit);
    /// One sum for each seller, the largest first.
    [[nodiscard]] std::vector<ledger::Flow> earnings_in(Days days);
    [[nodiscard]] ledger::Flow turnover_in(Days days);

    [[nodiscard]] MemberFigures figures(AccountSummary account);
    [[nodiscard]] std::int64_t members_before(Instant time);
    [[nodiscard]] std::int64_t members_seen_since(Instant time);
    /// When the second member joined.
    [[nodiscard]] std::optional<Instant> trade_possible_since();

    [[nodiscard]] std::optional<StandingAllowance> allowance();
    void save(std::optional<StandingAllowance> const& allowance);
    void add_paid_period(Instant start);
    /// The latest start of a paid period that is earlier than `time`.
    [[nodiscard]] std::optional<Instant> paid_period_before(Instant time);
    /// Whether a grant that the account brought back from a gap is of that time or later.
    [[nodiscard]] bool has_recovered_grant_since(AccountNumber account, Instant time);

private:
    store::Database& database_;
};

} // namespace quid::bank
