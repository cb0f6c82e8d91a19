#include "quid/daemon/node/torrents/store.hpp"

#include "quid/base/files.hpp"
#include "quid/store/database.hpp"

namespace quid::node {
namespace {

// SQLite rewrites a row whole, so what changes at different rates has a table of its own.
constexpr auto torrent_migrations = std::to_array<store::Migration>({
    R"(
    CREATE TABLE torrents (id INTEGER PRIMARY KEY AUTOINCREMENT, rank INTEGER NOT NULL, record BLOB NOT NULL);
    CREATE INDEX torrents_by_rank ON torrents (rank);
    CREATE TABLE totals (id INTEGER PRIMARY KEY REFERENCES torrents ON DELETE CASCADE, totals BLOB NOT NULL);
    CREATE TABLE resume (id INTEGER PRIMARY KEY REFERENCES torrents ON DELETE CASCADE, data BLOB NOT NULL);
    CREATE TABLE lifetime (id INTEGER PRIMARY KEY CHECK (id = 1), totals BLOB NOT NULL);
)",
    // A torrent from before this table holds no file, until its next survey has checked them.
    R"(
    CREATE TABLE holdings (
        id INTEGER REFERENCES torrents ON DELETE CASCADE, file INTEGER, holding BLOB NOT NULL, PRIMARY KEY (id, file)
    ) WITHOUT ROWID;
)",
});

constexpr std::array torrent_columns{
    store::column_of<Record>("torrents", "record"), store::column_of<Totals>("totals", "totals"),
    store::column_of<Lifetime>("lifetime", "totals"), store::column_of<Holding>("holdings", "holding")};

} // namespace

store::Schema const torrent_schema{"torrent", 0x51546f72, torrent_migrations, store::repair_the_folder,
                                   torrent_columns};

Result<TorrentStore> TorrentStore::open(std::filesystem::path const& folder) {
    QUID_CHECK(make_private_folder(folder / "torrents"));
    QUID_TRY(database, store::Database::open(folder / "torrents.db", torrent_schema));
    return TorrentStore(folder / "torrents", std::move(database));
}

TorrentStore::TorrentStore(std::filesystem::path metainfo_folder, std::unique_ptr<store::Database> database)
    : metainfo_folder_(std::move(metainfo_folder)), database_(std::move(database)) {}

TorrentStore::TorrentStore(TorrentStore&& other) noexcept = default;
TorrentStore::~TorrentStore() = default;

std::vector<StoredTorrent> TorrentStore::load() {
    std::vector<StoredTorrent> torrents;
    database_->for_each("SELECT id, record, totals FROM torrents LEFT JOIN totals USING (id) ORDER BY rank",
                        [&](store::Row const& row) {
                            torrents.push_back({row.get<std::int64_t>(0), row.get<Record>(1),
                                                row.get<std::optional<Totals>>(2).value_or(Totals())});
                        });
    return torrents;
}

std::int64_t TorrentStore::insert(Record const& record) {
    database_->execute(
        "INSERT INTO torrents (rank, record) VALUES (coalesce((SELECT max(rank) FROM torrents), 0) + 1, ?)", record);
    return *database_->find<std::int64_t>("SELECT last_insert_rowid()");
}

void TorrentStore::erase(std::int64_t id) {
    database_->execute("DELETE FROM torrents WHERE id = ?", id);
}

void TorrentStore::save(std::int64_t id, Record const& record) {
    database_->execute("UPDATE torrents SET record = ? WHERE id = ?", record, id);
}

void TorrentStore::save(std::int64_t id, Totals const& totals) {
    database_->execute("REPLACE INTO totals VALUES (?, ?)", id, totals);
}

void TorrentStore::save_order(std::vector<std::int64_t> const& ids) {
    for (std::size_t rank = 0; rank < ids.size(); ++rank) {
        database_->execute("UPDATE torrents SET rank = ?1 WHERE id = ?2 AND rank != ?1", rank, ids[rank]);
    }
}

Bytes TorrentStore::resume_data(std::int64_t id) {
    return database_->find<Bytes>("SELECT data FROM resume WHERE id = ?", id).value_or(Bytes());
}

void TorrentStore::save_resume_data(std::int64_t id, ByteView data) {
    database_->execute("REPLACE INTO resume VALUES (?, ?)", id, data);
}

Holdings TorrentStore::holdings(std::int64_t id) {
    Holdings holdings;
    database_->for_each(
        "SELECT file, holding FROM holdings WHERE id = ?",
        [&](store::Row const& row) { holdings[row.get<int>(0)] = row.get<Holding>(1); }, id);
    return holdings;
}

void TorrentStore::save(std::int64_t id, Holdings const& holdings) {
    database_->execute("DELETE FROM holdings WHERE id = ?", id);
    for (auto const& [file, holding] : holdings) {
        save_holding(id, file, holding);
    }
}

void TorrentStore::save_holding(std::int64_t id, int file, std::optional<Holding> const& holding) {
    if (holding) {
        database_->execute("REPLACE INTO holdings SELECT id, ?2, ?3 FROM torrents WHERE id = ?1", id, file, *holding);
    } else {
        database_->execute("DELETE FROM holdings WHERE id = ? AND file = ?", id, file);
    }
}

std::filesystem::path TorrentStore::metainfo_file(TorrentId const& key) const {
    return metainfo_folder_ / (to_hex(key) + ".torrent");
}

void TorrentStore::save_metainfo(TorrentId const& key, ByteView metainfo) const {
    or_throw(write_file(metainfo_file(key), metainfo, Readers::owner));
}

Lifetime TorrentStore::lifetime() {
    return database_->find<Lifetime>("SELECT totals FROM lifetime").value_or(Lifetime());
}

void TorrentStore::save(Lifetime const& lifetime) {
    database_->execute("REPLACE INTO lifetime VALUES (1, ?)", lifetime);
}

void TorrentStore::durably(std::function<void()> const& work) {
    database_->exclusively([&] {
        database_->execute("PRAGMA synchronous = FULL");
        database_->transact(work);
    });
}

void TorrentStore::quickly(std::function<void()> const& work) {
    database_->exclusively([&] {
        database_->execute("PRAGMA synchronous = NORMAL");
        database_->transact(work);
    });
}

} // namespace quid::node
