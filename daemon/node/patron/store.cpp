#include "quid/daemon/node/patron/store.hpp"

namespace quid::node {
namespace {

constexpr auto patron_migrations = std::to_array<store::Migration>({R"(
    CREATE TABLE wards (id BLOB PRIMARY KEY, v1 BLOB NOT NULL, v2 BLOB NOT NULL, name TEXT NOT NULL,
        choice INTEGER NOT NULL, listed_since INTEGER, size INTEGER NOT NULL, rounds INTEGER NOT NULL,
        paid INTEGER NOT NULL, last_round INTEGER, keepers INTEGER NOT NULL, problem TEXT NOT NULL,
        distinct_bytes INTEGER NOT NULL, piece_bytes INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE metadata (ward BLOB PRIMARY KEY, stored INTEGER NOT NULL, metainfo BLOB NOT NULL, hashes BLOB NOT NULL);
    CREATE TABLE spending (number INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, credits INTEGER NOT NULL);
    CREATE INDEX spending_by_time ON spending (time, credits);
    CREATE TABLE wages (time INTEGER NOT NULL, member BLOB NOT NULL, credits INTEGER NOT NULL);
)"});

/// So that a longer period, which the user may choose at any time, counts what was spent before.
constexpr Duration patron_memory = std::chrono::days(366);

} // namespace

store::Schema const patron_schema{"patron", 0x51506174, patron_migrations, store::repair_the_folder};

Result<PatronStore> PatronStore::open(std::filesystem::path const& file) {
    QUID_TRY(database, store::Database::open(file, patron_schema));
    return PatronStore(std::move(database));
}

std::map<TorrentId, WardRecord> PatronStore::wards() {
    std::map<TorrentId, WardRecord> all;
    database_->for_each("SELECT * FROM wards", [&](store::Row const& row) {
        WardRecord ward;
        p2p::Bulk bulk;
        row.read(ward.id, ward.hashes.v1, ward.hashes.v2, ward.name, ward.choice, ward.listed_since, ward.size,
                 ward.rounds, ward.paid, ward.last_round, ward.keepers, ward.problem, bulk.bytes, bulk.piece_bytes);
        if (bulk.bytes > 0) {
            ward.bulk = bulk;
        }
        all.emplace(ward.id, ward);
    });
    return all;
}

void PatronStore::save(WardRecord const& ward) {
    auto const bulk = ward.bulk.value_or(p2p::Bulk());
    database_->transact([&] {
        database_->execute("INSERT OR REPLACE INTO wards VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", ward.id,
                           ward.hashes.v1, ward.hashes.v2, ward.name, ward.choice, ward.listed_since, ward.size,
                           ward.rounds, ward.paid, ward.last_round, ward.keepers, ward.problem, bulk.bytes,
                           bulk.piece_bytes);
        if (ward.choice == WardChoice::excluded) {
            database_->execute("DELETE FROM metadata WHERE ward = ?", ward.id);
        }
    });
}

std::optional<WardMetadata> PatronStore::metadata(TorrentId const& ward) {
    std::optional<WardMetadata> found;
    database_->for_each(
        "SELECT metainfo, hashes FROM metadata WHERE ward = ?",
        [&](store::Row const& row) { found = {row.get<Bytes>(0), row.get<Bytes>(1)}; }, ward);
    return found;
}

void PatronStore::save(Instant now, TorrentId const& ward, WardMetadata const& metadata) {
    database_->execute("INSERT OR REPLACE INTO metadata VALUES (?, ?, ?, ?)", ward, now, metadata.metainfo,
                       metadata.hashes);
}

Credits PatronStore::spent_since(Instant time) {
    return database_->find<Credits>("SELECT sum(credits) FROM spending WHERE time > ?", time).value_or(Credits{});
}

std::map<Pseudonym, Credits> PatronStore::earned_since(Instant time) {
    std::map<Pseudonym, Credits> earned;
    database_->for_each(
        "SELECT member, sum(credits) FROM wages WHERE time > ? GROUP BY member",
        [&](store::Row const& row) { earned.emplace(row.get<Pseudonym>(0), row.get<Credits>(1)); }, time);
    return earned;
}

PatronStore::Reservation PatronStore::reserve(Instant now, Credits purse) {
    return database_->transact([&] {
        database_->execute("INSERT INTO spending (time, credits) VALUES (?, ?)", now, purse);
        return database_->find<Reservation>("SELECT max(number) FROM spending").value();
    });
}

void PatronStore::settle(Instant now, Reservation reservation, WardRecord const& ward, p2p::WageReport const& report) {
    using enum p2p::Wage::Fate;
    database_->transact([&] {
        database_->execute("UPDATE spending SET time = ?, credits = ? WHERE number = ?", now,
                           report.sum_of(paid) + report.sum_of(undecided), reservation);
        for (auto const& wage : report.wages) {
            if (ward.choice != WardChoice::named && (wage.fate == paid || wage.fate == undecided)) {
                database_->execute("INSERT INTO wages VALUES (?, ?, ?)", now, wage.member, wage.credits);
            }
        }
        save(ward);
    });
}

void PatronStore::follow_clock(Instant now, Duration step) {
    database_->transact([&] {
        database_->execute("UPDATE spending SET time = min(time + ?, ?)", step, now);
        database_->execute("UPDATE wages SET time = min(time + ?, ?)", step, now);
    });
}

void PatronStore::tidy(Instant now, Duration period) {
    constexpr Duration longest_absence = std::chrono::days(90);
    database_->transact([&] {
        database_->execute("DELETE FROM wages WHERE time <= ?", now - period);
        database_->execute("DELETE FROM spending WHERE time <= ?", now - patron_memory);
        database_->execute("DELETE FROM metadata WHERE stored < ? AND ward IN (SELECT id FROM wards WHERE choice = ? "
                           "AND coalesce(last_round, 0) < ?)",
                           now - longest_absence, WardChoice::listed, now - longest_absence);
    });
}

} // namespace quid::node
