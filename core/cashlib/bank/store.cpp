#include "quid/cashlib/bank/store.hpp"

#include "quid/cashlib/bank/economy_store.hpp"
#include "quid/cashlib/bank/gate.hpp"
#include "quid/cashlib/community/pass.hpp"

namespace quid::bank {
namespace {

constexpr char const* bank_tables = R"(
    CREATE TABLE signing_keys (keys BLOB NOT NULL);
    CREATE TABLE bank_keys (
        id BLOB PRIMARY KEY, secret BLOB NOT NULL, proof BLOB NOT NULL, withdrawn BIGINT NOT NULL DEFAULT 0);
    CREATE TABLE parameters (version BIGINT PRIMARY KEY, signed BLOB NOT NULL);
    CREATE TABLE accounts (
        number BIGINT PRIMARY KEY, account_key BLOB NOT NULL UNIQUE, request_key BLOB NOT NULL, opened BIGINT NOT NULL,
        balance BIGINT NOT NULL DEFAULT 0 CHECK (balance >= 0), granted BIGINT NOT NULL DEFAULT 0,
        charged BIGINT NOT NULL DEFAULT 0, repaid BIGINT NOT NULL DEFAULT 0, held BIGINT NOT NULL DEFAULT 0,
        held_until BIGINT NOT NULL DEFAULT 0, next_withdrawal BIGINT NOT NULL DEFAULT 0,
        frozen BIGINT NOT NULL DEFAULT 0, revoked BIGINT NOT NULL DEFAULT 0,
        paid_in BIGINT NOT NULL DEFAULT 0, withdrawn BIGINT NOT NULL DEFAULT 0);
    CREATE TABLE invites (
        number BIGINT PRIMARY KEY, code_hash BLOB NOT NULL UNIQUE, made BIGINT NOT NULL, expires BIGINT NOT NULL,
        credit BIGINT NOT NULL, note TEXT NOT NULL, withdrawn BIGINT NOT NULL DEFAULT 0,
        used_by BIGINT UNIQUE REFERENCES accounts);
    CREATE TABLE grants (account BIGINT NOT NULL REFERENCES accounts, time BIGINT NOT NULL, credit BIGINT NOT NULL);
    CREATE TABLE purses (
        account BIGINT NOT NULL REFERENCES accounts, number BIGINT NOT NULL, time BIGINT NOT NULL,
        key_id BLOB NOT NULL REFERENCES bank_keys, value BIGINT NOT NULL, issued BLOB NOT NULL,
        PRIMARY KEY (account, number));
    CREATE TABLE serials (
        serial BLOB PRIMARY KEY, key_id BLOB NOT NULL REFERENCES bank_keys, value BIGINT NOT NULL) WITHOUT ROWID;
    CREATE TABLE presentations (
        serial BLOB NOT NULL REFERENCES serials, payee BLOB NOT NULL, account BIGINT NOT NULL REFERENCES accounts,
        time BIGINT NOT NULL, is_return BIGINT NOT NULL, verdict BIGINT NOT NULL, paid BIGINT NOT NULL,
        coin BLOB NOT NULL, PRIMARY KEY (serial, payee));
    CREATE TABLE debts (
        number BIGINT PRIMARY KEY, debtor BIGINT NOT NULL REFERENCES accounts,
        creditor BIGINT NOT NULL REFERENCES accounts, amount BIGINT NOT NULL CHECK (amount >= 0));
    CREATE INDEX open_debts ON debts (debtor, number) WHERE amount > 0;

    CREATE TABLE periods (number BIGINT PRIMARY KEY, draft BLOB NOT NULL);
    CREATE TABLE closing_totals (
        ledger_row BIGINT NOT NULL, account BIGINT NOT NULL, balance BIGINT NOT NULL, granted BIGINT NOT NULL,
        repaid BIGINT NOT NULL, charged BIGINT NOT NULL, paid_in BIGINT NOT NULL, withdrawn BIGINT NOT NULL,
        PRIMARY KEY (ledger_row, account)) WITHOUT ROWID;
    CREATE TABLE ledger_rows (number BIGINT PRIMARY KEY, signed BLOB NOT NULL);
    CREATE TABLE ledger_sheets (
        ledger_row BIGINT NOT NULL, place BIGINT NOT NULL, sheet BLOB NOT NULL, PRIMARY KEY (ledger_row, place));
)";

/// No debt of the format before is younger than the last deposit, so its week counts from then.
constexpr char const* bank_passes = R"(
    CREATE TABLE passes (
        account BIGINT NOT NULL REFERENCES accounts, day BIGINT NOT NULL, key_id BLOB NOT NULL REFERENCES bank_keys,
        answer BLOB NOT NULL, PRIMARY KEY (account, day, key_id));
    ALTER TABLE debts ADD COLUMN since BIGINT NOT NULL DEFAULT 0;
    UPDATE debts SET since = (SELECT COALESCE(MAX(time), 0) FROM presentations);
)";

constexpr char const* bank_limits = R"(
    ALTER TABLE accounts ADD COLUMN usage_day BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE accounts ADD COLUMN coins_used BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE accounts ADD COLUMN known_serials_used BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE accounts ADD COLUMN unheld_returns BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE accounts ADD COLUMN allowance_renewed BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE accounts ADD COLUMN last_visit BLOB;

    ALTER TABLE presentations ADD COLUMN held_until BIGINT NOT NULL DEFAULT 0;
    UPDATE presentations SET held_until = (SELECT a.held_until FROM accounts a WHERE a.number = presentations.account)
        WHERE is_return = 1 AND account IN (SELECT number FROM accounts WHERE held > 0);
    CREATE TABLE charges (
        account BIGINT NOT NULL REFERENCES accounts, number BIGINT NOT NULL, serial BLOB NOT NULL, payee BLOB NOT NULL,
        earlier_payee BLOB NOT NULL, PRIMARY KEY (account, number)) WITHOUT ROWID;

    UPDATE debts SET amount = 0 WHERE debtor = creditor;
    CREATE INDEX open_credits ON debts (creditor, number) WHERE amount > 0;

    ALTER TABLE bank_keys ADD COLUMN redeemed BIGINT NOT NULL DEFAULT 0;
    UPDATE bank_keys SET redeemed = (SELECT COALESCE(SUM(value), 0) FROM serials WHERE key_id = bank_keys.id);
    ALTER TABLE bank_keys ADD COLUMN exhausted_since BIGINT;
    CREATE TABLE kept_coins (
        serial BLOB NOT NULL, payee BLOB NOT NULL, account BIGINT NOT NULL REFERENCES accounts, time BIGINT NOT NULL,
        key_id BLOB NOT NULL REFERENCES bank_keys, value BIGINT NOT NULL, coin BLOB NOT NULL,
        is_first BIGINT NOT NULL, paid BIGINT NOT NULL DEFAULT 0, PRIMARY KEY (serial, payee));
    CREATE INDEX unpaid_kept_coins ON kept_coins (account, value) WHERE paid = 0 AND is_first = 1;
)";

constexpr char const* bank_moves = R"(
    CREATE TABLE moves (
        former_key BLOB PRIMARY KEY, account BIGINT NOT NULL REFERENCES accounts, former_request_key BLOB NOT NULL,
        liable_until BIGINT NOT NULL, record BLOB NOT NULL);
    CREATE INDEX moves_by_account ON moves (account, liable_until);
    ALTER TABLE accounts ADD COLUMN all_held_until BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE bank_keys ADD COLUMN secret_in_log BIGINT NOT NULL DEFAULT 0;
)";

constexpr char const* bank_loose_ends = R"(
    CREATE TABLE loose_totals (key_id BLOB NOT NULL, withdrawn BIGINT NOT NULL, redeemed BIGINT NOT NULL);
    CREATE TABLE loose_serials (entry BLOB NOT NULL);
)";

constexpr auto bank_migrations = std::to_array<store::Migration>(
    {community::feed_log_schema, bank_tables, bank_passes, bank_limits, bank_moves, gap_store_schema, economy_schema,
     machine_store_schema, gift_store_schema, bank_loose_ends, gate_schema});

} // namespace

Usage Usage::at(Instant now) const {
    auto usage = *this;
    if (auto const today = community::day_at(now); today > day) {
        usage.day = today;
        usage.coins = usage.known_serials = 0;
    }
    if (now >= allowance_renewed) {
        usage.unheld_returns = {};
    }
    return usage;
}

store::Schema const schema{"bank", 0x5175'426B, bank_migrations};

Result<std::unique_ptr<BankStore>> BankStore::open(store::Place const& place, store::IfMissing if_missing) {
    QUID_TRY(database, store::Database::open(place, schema, if_missing));
    return std::make_unique<BankStore>(std::move(database));
}

std::unique_ptr<BankStore> BankStore::in_memory() {
    return std::make_unique<BankStore>(store::Database::in_memory(schema));
}

std::optional<SigningKeys> BankStore::signing_keys() {
    return database_->find<SigningKeys>("SELECT keys FROM signing_keys");
}

void BankStore::add_signing_keys(SigningKeys const& keys) {
    database_->execute("INSERT INTO signing_keys (keys) VALUES (?)", keys);
}

void BankStore::add_key(ecash::BankKeyPair const& pair) {
    database_->execute("INSERT INTO bank_keys (id, secret, proof) VALUES (?, ?, ?)", ecash::id_of(pair.key),
                       pair.secret, pair.proof);
}

std::optional<ecash::BankSecret> BankStore::key_secret(ecash::KeyId const& key) {
    return database_->find<ecash::BankSecret>("SELECT secret FROM bank_keys WHERE id = ? AND length(secret) > 0", key);
}

std::optional<ecash::KeyProof> BankStore::key_proof(ecash::KeyId const& key) {
    return database_->find<ecash::KeyProof>("SELECT proof FROM bank_keys WHERE id = ? AND lost = 0", key);
}

void BankStore::add_parameters(Signed<community::Parameters> const& parameters) {
    database_->execute("INSERT INTO parameters (version, signed) VALUES (?, ?)", parameters.value.version, parameters);
}

std::vector<Signed<community::Parameters>> BankStore::parameters_after(std::uint32_t version, std::size_t limit) {
    return database_->list<Signed<community::Parameters>>(
        "SELECT signed FROM parameters WHERE version > ? ORDER BY version LIMIT ?", version, limit);
}

void BankStore::add_invite(Digest const& code, InviteSummary const& invite) {
    database_->execute("INSERT INTO invites (number, code_hash, made, expires, credit, note)"
                       " SELECT COALESCE(MAX(number), 0) + 1, ?, ?, ?, ?, ? FROM invites",
                       code, invite.made, invite.expires, invite.credit, invite.note);
}

template <class... Args>
std::vector<InviteSummary> BankStore::find_invites(char const* condition, Args const&... args) {
    auto const sql =
        std::string("SELECT number, note, credit, made, expires, withdrawn, used_by FROM invites ") + condition;
    std::vector<InviteSummary> invites;
    database_->for_each(
        sql.c_str(),
        [&](store::Row const& row) {
            auto& i = invites.emplace_back();
            row.read(i.number, i.note, i.credit, i.made, i.expires, i.withdrawn, i.used_by);
        },
        args...);
    return invites;
}

std::optional<InviteSummary> BankStore::invite(Digest const& code) {
    auto const found = find_invites("WHERE code_hash = ?", code);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<InviteSummary> BankStore::invites() {
    return find_invites("ORDER BY number");
}

bool BankStore::withdraw_unused_invite(InviteNumber number) {
    return database_->execute("UPDATE invites SET withdrawn = 1 WHERE number = ? AND used_by IS NULL", number) > 0;
}

Credits BankStore::credit_in_invites(Instant open_at) {
    return *database_->find<Credits>("SELECT CAST(COALESCE(SUM(credit), 0) AS BIGINT) FROM invites"
                                     " WHERE used_by IS NULL AND withdrawn = 0 AND expires > ?",
                                     open_at);
}

AccountNumber BankStore::add_account(Instant now, Digest const& invite, ecash::AccountKey const& key,
                                     VerifyingKey const& request_key) {
    auto const number = *database_->find<AccountNumber>("SELECT COALESCE(MAX(number), 0) + 1 FROM accounts");
    database_->execute("INSERT INTO accounts (number, account_key, request_key, opened) VALUES (?, ?, ?, ?)", number,
                       key, request_key, now);
    database_->execute("UPDATE invites SET used_by = ? WHERE code_hash = ?", number, invite);
    machines().add({.id = {number}});
    return number;
}

template <class Key>
std::optional<Account> BankStore::find_account(char const* condition, Key const& key) {
    auto const sql = std::string("SELECT number, account_key, request_key, balance, granted, charged, repaid, held,"
                                 " held_until, frozen, revoked, closed, is_pool, paid_in, withdrawn, usage_day,"
                                 " coins_used, known_serials_used, unheld_returns, allowance_renewed, all_held_until,"
                                 " (SELECT COALESCE(MAX(number), 0) FROM periods) FROM accounts WHERE ") +
                     condition;
    std::optional<Account> found;
    database_->for_each(
        sql.c_str(),
        [&](store::Row const& row) {
            auto& a = found.emplace();
            row.read(a.number, a.key, a.request_key, a.balance, a.granted, a.charged, a.repaid, a.held, a.held_until,
                     a.frozen, a.revoked, a.closed, a.is_pool, a.paid_in, a.withdrawn, a.usage.day, a.usage.coins,
                     a.usage.known_serials, a.usage.unheld_returns, a.usage.allowance_renewed, a.all_held_until,
                     a.periods_ended);
        },
        key);
    return found;
}

std::optional<Account> BankStore::account(AccountNumber number) {
    return find_account("number = ?", number);
}

std::optional<Account> BankStore::account(ecash::AccountKey const& key) {
    return find_account("account_key = ?", key);
}

void BankStore::save(Account const& a) {
    database_->execute("UPDATE accounts SET balance = ?, granted = ?, charged = ?, repaid = ?, held = ?,"
                       " held_until = ?, frozen = ?, revoked = ?, closed = ?, paid_in = ?, withdrawn = ?,"
                       " usage_day = ?, coins_used = ?, known_serials_used = ?, unheld_returns = ?,"
                       " allowance_renewed = ? WHERE number = ?",
                       a.balance, a.granted, a.charged, a.repaid, a.held, a.held_until, a.frozen, a.revoked, a.closed,
                       a.paid_in, a.withdrawn, a.usage.day, a.usage.coins, a.usage.known_serials,
                       a.usage.unheld_returns, a.usage.allowance_renewed, a.number);
}

void BankStore::add_grant(Instant now, AccountNumber account, Credits credit) {
    database_->execute("INSERT INTO grants (account, time, credit) VALUES (?, ?, ?)", account, now, credit);
}

std::vector<AccountSummary> BankStore::summaries() {
    std::vector<AccountSummary> accounts;
    database_->for_each(
        "SELECT a.number, i.note, a.opened, a.balance, a.granted, a.frozen, a.revoked, a.closed, a.sponsored,"
        " (SELECT CAST(COALESCE(SUM(amount), 0) AS BIGINT) FROM debts"
        " WHERE debtor = a.number AND amount > 0)"
        " FROM accounts a JOIN invites i ON i.used_by = a.number ORDER BY a.number",
        [&](store::Row const& row) {
            auto& a = accounts.emplace_back();
            row.read(a.number, a.note, a.opened, a.balance, a.granted, a.frozen, a.revoked, a.closed, a.sponsored,
                     a.debt);
        });
    return accounts;
}

void BankStore::add_purse(Instant now, AccountNumber account, IssuedPurse const& purse) {
    auto const& shape = purse.withdrawal.shape;
    database_->execute("INSERT INTO purses (account, number, time, key_id, value, issued) VALUES (?, ?, ?, ?, ?, ?)",
                       account, purse.withdrawal.number, now, shape.key, shape.value(), purse);
    count_under_key(shape.key, shape.value(), {});
    database_->execute("UPDATE machines SET withdrawn = withdrawn + ? WHERE account = ? AND number = ?", shape.value(),
                       account, machine_of_withdrawal(purse.withdrawal.number));
}

std::vector<IssuedPurse> BankStore::purses(AccountNumber account, std::uint64_t first_number, std::size_t limit) {
    return database_->list<IssuedPurse>(
        "SELECT issued FROM purses WHERE account = ? AND number BETWEEN ? AND ? ORDER BY number LIMIT ?", account,
        first_number, first_number | (withdrawals_per_machine - 1), limit);
}

void BankStore::add_pass(AccountNumber account, PassOrder const& order, ecash::PassAnswer const& answer) {
    database_->execute("INSERT INTO passes (account, day, key_id, answer) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                       account, order.day, order.key, answer);
}

std::optional<ecash::PassAnswer> BankStore::pass(AccountNumber account, PassOrder const& order) {
    return database_->find<ecash::PassAnswer>("SELECT answer FROM passes WHERE account = ? AND day = ? AND key_id = ?",
                                              account, order.day, order.key);
}

void BankStore::remove_passes_before(AccountNumber account, Day day) {
    database_->execute("DELETE FROM passes WHERE account = ? AND day < ?", account, day);
}

} // namespace quid::bank
