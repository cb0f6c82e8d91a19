#include "quid/p2p/trader/trade_store.hpp"

#include "quid/store/database.hpp"

namespace quid::p2p {
namespace {

constexpr auto trade_migrations = std::to_array<store::Migration>({R"(
    CREATE TABLE contracts (id BLOB PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE tallies (torrent BLOB PRIMARY KEY, tally BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE acquisitions (torrent BLOB NOT NULL, kind INTEGER NOT NULL, pieces BLOB NOT NULL);
    CREATE INDEX acquisitions_by_torrent ON acquisitions (torrent);
    CREATE TABLE days (day INTEGER PRIMARY KEY, spent INTEGER NOT NULL);
    CREATE TABLE bans (peer TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;
)",
                                                                   R"(
    ALTER TABLE acquisitions ADD COLUMN is_from_before INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE bans ADD COLUMN reason TEXT NOT NULL DEFAULT 'the reason was not recorded';
    CREATE TABLE second_purchases (torrent BLOB PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;
)",
                                                                   R"(
    DROP TABLE bans;
    CREATE TABLE conducts (member BLOB PRIMARY KEY, forgotten INTEGER NOT NULL, conduct BLOB NOT NULL) WITHOUT ROWID;
)"});

constexpr std::array trade_columns{
    store::column_of<ExchangeRecord>("contracts", "record"), store::column_of<Tally>("tallies", "tally"),
    store::column_of<PieceList>("acquisitions", "pieces"), store::column_of<Conduct>("conducts", "conduct")};

std::int64_t day_number(Instant time) {
    return std::chrono::floor<std::chrono::days>(time).time_since_epoch().count();
}

} // namespace

store::Schema const trade_schema{"trades", 0x51547264, trade_migrations, store::repair_the_folder, trade_columns};

TradeStore::TradeStore(std::unique_ptr<store::Database> database) : database_(std::move(database)) {}
TradeStore::~TradeStore() = default;

Result<std::unique_ptr<TradeStore>> TradeStore::open(std::filesystem::path const& file) {
    QUID_TRY(database, store::Database::open(file, trade_schema));
    return std::unique_ptr<TradeStore>(new TradeStore(std::move(database)));
}

void TradeStore::save(ContractId const& id, ExchangeRecord const& record, std::optional<Outcome> const& outcome) {
    database_->transact([&] {
        database_->execute("INSERT OR REPLACE INTO contracts VALUES (?, ?)", id, record);
        if (outcome) {
            add(*outcome);
        }
    });
}

void TradeStore::erase(ContractId const& id, std::optional<Outcome> const& outcome) {
    database_->transact([&] {
        if (database_->execute("DELETE FROM contracts WHERE id = ?", id) > 0 && outcome) {
            add(*outcome);
        }
    });
}

void TradeStore::add(Outcome const& outcome) {
    if (!outcome.is_wage) {
        auto total = tally(outcome.torrent);
        database_->execute("INSERT OR REPLACE INTO tallies VALUES (?, ?)", outcome.torrent, total += outcome.tally);
    }
    if (!outcome.acquired.empty()) {
        database_->execute("INSERT INTO acquisitions VALUES (?, ?, ?, ?)", outcome.torrent, outcome.kind,
                           outcome.acquired, outcome.torrent_is_removed);
    }
    if (outcome.tally.spent > Credits{}) {
        database_->execute(
            "INSERT INTO days VALUES (?, ?) ON CONFLICT (day) DO UPDATE SET spent = spent + excluded.spent",
            day_number(outcome.time), outcome.tally.spent);
    }
}

std::vector<ExchangeRecord> TradeStore::records() {
    return database_->list<ExchangeRecord>("SELECT record FROM contracts");
}

Tally TradeStore::tally(TorrentId const& torrent) {
    return database_->find<Tally>("SELECT tally FROM tallies WHERE torrent = ?", torrent).value_or(Tally());
}

std::vector<Acquisition> TradeStore::acquisitions(TorrentId const& torrent) {
    std::vector<Acquisition> lots;
    database_->for_each(
        "SELECT kind, pieces, is_from_before FROM acquisitions WHERE torrent = ? ORDER BY rowid",
        [&](store::Row const& row) {
            lots.push_back({row.get<TradeKind>(0), row.get<PieceList>(1), row.get<bool>(2)});
        },
        torrent);
    return lots;
}

PaidRecord TradeStore::paid_record(TorrentId const& torrent) {
    PaidRecord paid;
    for (auto const& lot : acquisitions(torrent)) {
        paid.add(lot.pieces);
    }
    paid.bytes_allowed_again =
        database_->find<std::int64_t>("SELECT bytes FROM second_purchases WHERE torrent = ?", torrent).value_or(0);
    return paid;
}

void TradeStore::buy_again(TorrentId const& torrent, PieceSet const& pieces, std::int64_t bytes) {
    database_->transact([&] {
        auto lots = acquisitions(torrent);
        database_->execute("DELETE FROM acquisitions WHERE torrent = ?", torrent);
        for (auto& lot : lots) {
            std::erase_if(lot.pieces,
                          [&](PieceIndex piece) { return position(piece) < pieces.size() && pieces[position(piece)]; });
            if (!lot.pieces.empty()) {
                database_->execute("INSERT INTO acquisitions VALUES (?, ?, ?, ?)", torrent, lot.kind, lot.pieces,
                                   lot.is_from_before);
            }
        }
        database_->execute("INSERT INTO second_purchases VALUES (?, ?) ON CONFLICT (torrent) DO UPDATE SET bytes = "
                           "bytes + excluded.bytes",
                           torrent, bytes);
    });
}

void TradeStore::forget(TorrentId const& torrent, PaidPieces paid) {
    database_->transact([&] {
        database_->execute("DELETE FROM tallies WHERE torrent = ?", torrent);
        database_->execute("DELETE FROM second_purchases WHERE torrent = ?", torrent);
        database_->execute(paid == PaidPieces::forget ? "DELETE FROM acquisitions WHERE torrent = ?"
                                                      : "UPDATE acquisitions SET is_from_before = 1 WHERE torrent = ?",
                           torrent);
    });
}

Credits TradeStore::spent_on(Instant day) {
    return database_->find<Credits>("SELECT spent FROM days WHERE day = ?", day_number(day)).value_or(Credits{});
}

void TradeStore::remember(Conduct const& conduct) {
    database_->execute("INSERT OR REPLACE INTO conducts VALUES (?, ?, ?)", conduct.member, conduct.forgotten, conduct);
}

std::vector<Conduct> TradeStore::conducts(Instant date) {
    database_->execute("DELETE FROM conducts WHERE forgotten < ?", date);
    return database_->list<Conduct>("SELECT conduct FROM conducts");
}

} // namespace quid::p2p
