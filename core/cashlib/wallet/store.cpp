// The schema, and the queries about membership, feeds, passes and history.
#include "quid/cashlib/wallet/store.hpp"

namespace quid::wallet {
namespace {

constexpr char const* wallet_tables = R"(
    CREATE TABLE wallet (seed BLOB, books BLOB);
    INSERT INTO wallet VALUES (NULL, NULL);
    CREATE TABLE parameters (version INTEGER PRIMARY KEY, signed BLOB NOT NULL);
    CREATE TABLE checked_keys (id BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE feed_positions (feed INTEGER PRIMARY KEY, position BLOB NOT NULL);
    CREATE TABLE revocations (version INTEGER PRIMARY KEY, verdict BLOB NOT NULL, entry BLOB NOT NULL);
    CREATE TABLE claims (contract BLOB PRIMARY KEY, state INTEGER NOT NULL) WITHOUT ROWID;

    CREATE TABLE purses (
        number INTEGER PRIMARY KEY, key_id BLOB NOT NULL, shape BLOB NOT NULL, purse BLOB NOT NULL,
        suspect INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE coins (
        id INTEGER PRIMARY KEY AUTOINCREMENT, purse INTEGER NOT NULL, place INTEGER NOT NULL,
        denomination INTEGER NOT NULL, serial BLOB NOT NULL UNIQUE, state INTEGER NOT NULL, setup BLOB);
    CREATE INDEX coins_by_state ON coins (state, id, denomination);
    CREATE INDEX promised_coins ON coins (setup) WHERE setup IS NOT NULL;
    -- An empty purse could only serve to link its past payments.
    CREATE TRIGGER drop_empty_purse AFTER DELETE ON coins BEGIN
        DELETE FROM purses WHERE number = old.purse AND NOT EXISTS (SELECT 1 FROM coins WHERE purse = old.purse);
    END;

    CREATE TABLE setups (
        id BLOB PRIMARY KEY, value INTEGER NOT NULL, memo BLOB NOT NULL, made INTEGER NOT NULL, wait INTEGER NOT NULL,
        open INTEGER NOT NULL, spent INTEGER NOT NULL, announced INTEGER NOT NULL, ends INTEGER, endorsements BLOB);
    CREATE INDEX promised_setups ON setups (made) WHERE spent = 0;
    CREATE TABLE contracts (setup BLOB NOT NULL, contract BLOB NOT NULL, PRIMARY KEY (setup, contract)) WITHOUT ROWID;

    CREATE TABLE paid_books (book BLOB PRIMARY KEY, setup BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE payments (
        number INTEGER PRIMARY KEY, setup BLOB NOT NULL, value INTEGER NOT NULL, memo BLOB NOT NULL,
        payment BLOB NOT NULL);

    CREATE TABLE history (
        number INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, kind INTEGER NOT NULL, change INTEGER NOT NULL,
        amount INTEGER NOT NULL, memo BLOB, spent INTEGER NOT NULL, earned INTEGER NOT NULL);
    -- The history's sums, which clients poll. Lines about no torrent count under an empty id.
    CREATE TABLE turnover (torrent BLOB PRIMARY KEY, spent INTEGER NOT NULL, earned INTEGER NOT NULL) WITHOUT ROWID;

    CREATE TABLE audit (fault BLOB, newest_row BLOB, cells BLOB);
    INSERT INTO audit VALUES (NULL, NULL, NULL);
    CREATE TABLE ledger_heads (number INTEGER PRIMARY KEY, head BLOB NOT NULL);
    -- The first and the last totals that the bank gave in each period.
    CREATE TABLE statements (
        periods_ended INTEGER PRIMARY KEY, heard INTEGER NOT NULL, earliest BLOB NOT NULL, latest BLOB NOT NULL,
        parameters_version INTEGER NOT NULL);
)";

constexpr char const* wallet_passes =
    "CREATE TABLE passes (day INTEGER PRIMARY KEY, key_id BLOB NOT NULL, pass BLOB NOT NULL)";

constexpr char const* wallet_visits = R"(
    ALTER TABLE wallet ADD COLUMN visit BLOB;
    ALTER TABLE payments ADD COLUMN postponed_until INTEGER NOT NULL DEFAULT 0;
)";

constexpr char const* wallet_claims_gaps = R"(
    CREATE TABLE claims_feed (head BLOB, listed_gap INTEGER, admitted_gap INTEGER);
    INSERT INTO claims_feed VALUES (NULL, NULL, NULL);
    CREATE TABLE doubted_setups (id BLOB PRIMARY KEY) WITHOUT ROWID;
)";

constexpr char const* wallet_seeds = R"(
    -- It has a row if the seed is to be kept outside. The witness is sealed under it.
    CREATE TABLE seed_elsewhere (
        place INTEGER NOT NULL, entry BLOB NOT NULL, witness BLOB NOT NULL, has_traces INTEGER NOT NULL);
    CREATE TABLE other_seeds (role INTEGER PRIMARY KEY, seed BLOB NOT NULL);
    ALTER TABLE wallet ADD COLUMN lineage BLOB;
)";

constexpr char const* wallet_faults = R"(
    CREATE TABLE faults (number INTEGER PRIMARY KEY, fault BLOB NOT NULL);
    INSERT INTO faults SELECT 1, fault FROM audit WHERE fault IS NOT NULL;
    ALTER TABLE audit DROP COLUMN fault;
    CREATE TABLE exhibits (number INTEGER PRIMARY KEY, fault INTEGER NOT NULL, slip BLOB NOT NULL, request BLOB NOT NULL);
    CREATE TABLE account_audit (
        last_slip BLOB, last_wrong_row INTEGER NOT NULL, covered INTEGER NOT NULL, next_charge INTEGER NOT NULL);
    INSERT INTO account_audit VALUES (NULL, 0, 0, 0);
    CREATE TABLE coin_uses (serial BLOB NOT NULL, payee BLOB NOT NULL, PRIMARY KEY (serial, payee)) WITHOUT ROWID;

    CREATE TABLE withholdings (
        number INTEGER PRIMARY KEY AUTOINCREMENT, heard INTEGER NOT NULL, periods_ended INTEGER NOT NULL,
        granted INTEGER NOT NULL, statement BLOB NOT NULL, slip BLOB NOT NULL, request BLOB NOT NULL);
    CREATE TABLE withheld_coins (
        id BLOB PRIMARY KEY, answer INTEGER NOT NULL, place INTEGER NOT NULL, key_id BLOB NOT NULL,
        value INTEGER NOT NULL, is_kept INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX withheld_by_answer ON withheld_coins (answer);
    CREATE TRIGGER drop_settled_withholding AFTER DELETE ON withheld_coins BEGIN
        DELETE FROM withholdings WHERE number = old.answer
            AND NOT EXISTS (SELECT 1 FROM withheld_coins WHERE answer = old.answer);
    END;
)";

constexpr char const* wallet_stock = R"(
    CREATE TABLE stock_plan (
        key_id BLOB NOT NULL, position INTEGER NOT NULL, withdrawn INTEGER NOT NULL, kept INTEGER NOT NULL,
        is_rotating INTEGER NOT NULL, changed INTEGER NOT NULL);
    DROP INDEX coins_by_state;
    CREATE INDEX coins_by_state ON coins (state, denomination);
    CREATE INDEX coins_by_purse ON coins (purse);

    -- Counts of the coins, so that a purchase takes no longer with a large stock.
    CREATE TABLE stock (
        state INTEGER NOT NULL, key_id BLOB NOT NULL, denomination INTEGER NOT NULL, coins INTEGER NOT NULL,
        PRIMARY KEY (state, key_id, denomination)) WITHOUT ROWID;
    INSERT INTO stock SELECT state, key_id, denomination, COUNT(*) FROM coins JOIN purses ON number = coins.purse
        GROUP BY state, key_id, denomination;
    CREATE TRIGGER count_new_coin AFTER INSERT ON coins BEGIN
        INSERT INTO stock SELECT new.state, key_id, new.denomination, 1 FROM purses WHERE number = new.purse
            ON CONFLICT DO UPDATE SET coins = coins + 1;
    END;
    CREATE TRIGGER count_moved_coin AFTER UPDATE OF state ON coins BEGIN
        UPDATE stock SET coins = coins - 1 WHERE state = old.state AND denomination = old.denomination
            AND key_id = (SELECT key_id FROM purses WHERE number = old.purse);
        INSERT INTO stock SELECT new.state, key_id, new.denomination, 1 FROM purses WHERE number = new.purse
            ON CONFLICT DO UPDATE SET coins = coins + 1;
    END;
    CREATE TRIGGER count_gone_coin BEFORE DELETE ON coins BEGIN
        UPDATE stock SET coins = coins - 1 WHERE state = old.state AND denomination = old.denomination
            AND key_id = (SELECT key_id FROM purses WHERE number = old.purse);
    END;
)";

constexpr auto wallet_migrations = std::to_array<store::Migration>(
    {wallet_tables, wallet_passes, wallet_visits, wallet_claims_gaps, wallet_seeds, wallet_faults,
     recovery_store_schema, wallet_stock, fleet_store_schema, gift_schema});

void check_stored_parameters(store::Row const& row) {
    if (auto const stored = row.get<Signed<community::Parameters>>(0); !stored.is_signed_by(stored.value.root_key)) {
        throw store::Damage("the community's parameters have a wrong signature");
    }
}

constexpr std::array wallet_columns{
    store::column_of<Seed>("wallet", "seed"),
    store::column_of<Books>("wallet", "books"),
    store::column_of<Lineage>("wallet", "lineage"),
    store::column_of<SeedEntry>("seed_elsewhere", "entry"),
    store::column_of<StoredVisit>("wallet", "visit"),
    store::EncodedColumn{"parameters", "signed", check_stored_parameters},
    store::column_of<community::FeedPosition>("feed_positions", "position"),
    store::column_of<Signed<community::FeedHead>>("claims_feed", "head"),
    store::column_of<Revocation>("revocations", "verdict"),
    store::column_of<ecash::PurseShape>("purses", "shape"),
    store::column_of<Memo>("setups", "memo"),
    store::column_of<Memo>("payments", "memo"),
    store::column_of<bank::Payment>("payments", "payment"),
    store::column_of<Memo>("history", "memo"),
    store::column_of<bank::Generation>("other_machines", "served"),
    store::column_of<ecash::EndorsedCoin>("gift_coins", "coin"),
    store::column_of<LedgerFault>("faults", "fault"),
    store::column_of<Signed<bank::Slip>>("account_audit", "last_slip"),
    store::column_of<bank::Statement>("withholdings", "statement"),
    store::column_of<ledger::SignedRow>("audit", "newest_row"),
    store::column_of<ledger::Cells>("audit", "cells"),
    store::column_of<Signed<ledger::Head>>("ledger_heads", "head"),
    store::column_of<ledger::Totals>("statements", "earliest"),
    store::column_of<ledger::Totals>("statements", "latest"),
    store::column_of<Signed<community::FeedHead>>("feed_heads", "head"),
    store::column_of<Signed<ledger::Gap>>("recovery", "gap"),
    store::column_of<Signed<bank::Slip>>("recovery", "latest_slip"),
};

} // namespace

store::Schema const schema{"wallet", 0x5175'576C, wallet_migrations, store::repair_the_folder, wallet_columns};

Result<std::unique_ptr<WalletStore>> WalletStore::open(std::filesystem::path const& file) {
    QUID_TRY(database, store::Database::open(file, schema));
    return std::make_unique<WalletStore>(std::move(database));
}

std::unique_ptr<WalletStore> WalletStore::in_memory() {
    return std::make_unique<WalletStore>(store::Database::in_memory(schema));
}

Books WalletStore::books() {
    return database_->find<Books>("SELECT books FROM wallet").value_or(Books{});
}

void WalletStore::save(Books const& books) {
    database_->execute("UPDATE wallet SET books = ?1 WHERE books IS NOT ?1", books);
}

StoredVisit WalletStore::visit() {
    return database_->find<StoredVisit>("SELECT visit FROM wallet").value_or(StoredVisit{});
}

void WalletStore::save(StoredVisit const& visit) {
    database_->execute("UPDATE wallet SET visit = ?", visit);
}

std::vector<Signed<community::Parameters>> WalletStore::parameters() {
    return database_->list<Signed<community::Parameters>>("SELECT signed FROM parameters ORDER BY version");
}

void WalletStore::add_parameters(Signed<community::Parameters> const& parameters) {
    database_->execute("INSERT INTO parameters VALUES (?, ?)", parameters.value.version, parameters);
}

bool WalletStore::is_checked(ecash::KeyId const& key) {
    return database_->find<int>("SELECT 1 FROM checked_keys WHERE id = ?", key).has_value();
}

void WalletStore::mark_checked(ecash::KeyId const& key) {
    database_->execute("INSERT OR IGNORE INTO checked_keys VALUES (?)", key);
}

community::FeedPosition WalletStore::position(community::FeedName feed) {
    return database_->find<community::FeedPosition>("SELECT position FROM feed_positions WHERE feed = ?", feed)
        .value_or(community::FeedPosition{});
}

void WalletStore::save(community::FeedName feed, community::FeedPosition const& position) {
    database_->execute("INSERT OR REPLACE INTO feed_positions VALUES (?, ?)", feed, position);
}

std::vector<Revocation> WalletStore::revocations() {
    return database_->list<Revocation>("SELECT verdict FROM revocations ORDER BY version");
}

void WalletStore::add_revocation(Revocation const& revocation, ByteView entry) {
    database_->execute("INSERT INTO revocations VALUES (?, ?, ?)", revocation.position.length, revocation, entry);
}

void WalletStore::remove_revocations_after(std::uint64_t version) {
    database_->execute("DELETE FROM revocations WHERE version > ?", version);
}

std::vector<Bytes> WalletStore::revocation_entries(std::uint64_t from, std::uint64_t to) {
    return database_->list<Bytes>("SELECT entry FROM revocations WHERE version > ? AND version <= ? ORDER BY version",
                                  from, to);
}

void WalletStore::save(Day day, StoredPass const& pass, int days_kept) {
    transact([&] {
        database_->execute("INSERT OR REPLACE INTO passes VALUES (?, ?, ?)", day, pass.key, hidden(pass.pass.bytes));
        database_->execute("DELETE FROM passes WHERE day <= (SELECT day FROM passes WHERE day <= ? ORDER BY day DESC"
                           " LIMIT 1 OFFSET ?)",
                           day, days_kept);
    });
}

std::optional<StoredPass> WalletStore::pass(Day day) {
    std::optional<StoredPass> found;
    database_->for_each(
        "SELECT key_id, pass FROM passes WHERE day = ?",
        [&](store::Row const& row) {
            auto& held = found.emplace();
            row.read(held.key, held.pass);
            reveal(held.pass.bytes);
        },
        day);
    return found;
}

void WalletStore::add_line(HistoryLine const& line) {
    auto const [spent, earned] = turnover_of(line);
    database_->execute(
        "INSERT INTO history (time, kind, change, amount, memo, spent, earned) VALUES (?, ?, ?, ?, ?, ?, ?)", line.time,
        line.kind, line.change, line.amount, line.memo, spent, earned);
    if (spent != Credits{} || earned != Credits{}) {
        database_->execute("INSERT INTO turnover VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE"
                           " SET spent = spent + ?2, earned = earned + ?3",
                           line.memo ? ByteView(line.memo->torrent) : ByteView(), spent, earned);
    }
}

Credits WalletStore::take_back_line(Instant since, LineKind kind) {
    auto const changes = database_->list<Credits>("DELETE FROM history WHERE number = (SELECT MAX(number) FROM history)"
                                                  " AND time >= ? AND kind = ? RETURNING change",
                                                  since, kind);
    return changes.empty() ? Credits{} : changes.front();
}

std::vector<HistoryLine> WalletStore::history(std::int64_t after, std::size_t limit) {
    std::vector<HistoryLine> lines;
    database_->for_each(
        "SELECT number, time, kind, change, amount, memo FROM history WHERE number > ? ORDER BY number LIMIT ?",
        [&](store::Row const& row) {
            auto& line = lines.emplace_back();
            row.read(line.number, line.time, line.kind, line.change, line.amount, line.memo);
        },
        after, limit);
    return lines;
}

Turnover WalletStore::turnover() {
    Turnover sum;
    database_->for_each("SELECT COALESCE(SUM(spent), 0), COALESCE(SUM(earned), 0) FROM turnover",
                        [&](store::Row const& row) { row.read(sum.spent, sum.earned); });
    return sum;
}

std::map<TorrentId, Turnover> WalletStore::turnover_by_torrent() {
    std::map<TorrentId, Turnover> sums;
    database_->for_each("SELECT spent, earned, torrent FROM turnover WHERE torrent != x''", [&](store::Row const& row) {
        auto& sum = sums[row.get<TorrentId>(2)];
        row.read(sum.spent, sum.earned);
    });
    return sums;
}

std::map<std::chrono::sys_days, Turnover> WalletStore::turnover_by_day(Duration utc_offset) {
    std::map<std::chrono::sys_days, Turnover> sums;
    database_->for_each(
        "SELECT SUM(spent), SUM(earned), (time + ?) / ? AS day FROM history WHERE spent != 0 OR earned != 0"
        " GROUP BY day",
        [&](store::Row const& row) {
            auto& sum = sums[std::chrono::sys_days(std::chrono::days(row.get<std::int64_t>(2)))];
            row.read(sum.spent, sum.earned);
        },
        utc_offset, Duration(std::chrono::days(1)));
    return sums;
}

} // namespace quid::wallet
