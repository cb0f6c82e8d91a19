#include "quid/daemon/catalogue/copy/store.hpp"

#include "quid/store/database.hpp"

#include <fmt/format.h>

namespace quid::catalogue {
namespace {

constexpr auto copy_migrations = std::to_array<store::Migration>({R"(
    CREATE TABLE state (
        id INTEGER PRIMARY KEY CHECK (id = 1), community BLOB NOT NULL, position BLOB NOT NULL,
        is_whole INTEGER NOT NULL, profile BLOB, read_notices BLOB NOT NULL
    );
    CREATE TABLE own_entries (
        torrent BLOB PRIMARY KEY, listing BLOB NOT NULL, stage INTEGER NOT NULL, is_in_doubt INTEGER NOT NULL
    );
    CREATE TABLE cards (
        item INTEGER PRIMARY KEY, torrent BLOB NOT NULL UNIQUE, v2_hash BLOB, swarm BLOB NOT NULL,
        date INTEGER NOT NULL, size INTEGER NOT NULL, cost INTEGER NOT NULL, media INTEGER NOT NULL,
        sort_name TEXT NOT NULL
    );
    CREATE INDEX cards_by_v2_hash ON cards (v2_hash);
    CREATE TABLE entries (item INTEGER PRIMARY KEY, entry BLOB NOT NULL);
    CREATE VIRTUAL TABLE terms USING fts5 (
        name, other, tokenize = "ascii tokenchars '#='", prefix = '3 4', detail = column, columnsize = 0
    );
    CREATE TABLE wishes (swarm INTEGER NOT NULL, date INTEGER NOT NULL);
)"});

store::Schema const copy_schema{"catalogue copy", 0x51436f70, copy_migrations,
                                "Quid reads the catalogue again from the community's server"};

} // namespace

Result<CopyStore> CopyStore::open(std::filesystem::path const& file) {
    // Damage is met where it lies, so that the own entries can be read first.
    QUID_TRY(database, store::Database::open(file, copy_schema, store::IfMissing::create, store::Checking::none));
    return CopyStore(std::move(database));
}

CopyStore CopyStore::in_memory() {
    return CopyStore(store::Database::in_memory(copy_schema));
}

void CopyStore::transact(std::function<void()> const& work) {
    database_->transact(work);
}

CopyState CopyStore::state() {
    CopyState state;
    database_->for_each(
        "SELECT community, position, is_whole, profile, read_notices FROM state", [&](store::Row const& row) {
            row.read(state.community, state.position, state.is_whole, state.profile, state.read_notices);
        });
    return state;
}

void CopyStore::save(CopyState const& state) {
    database_->execute("REPLACE INTO state VALUES (1, ?, ?, ?, ?, ?)", state.community, state.position, state.is_whole,
                       state.profile, state.read_notices);
}

OwnEntries CopyStore::own_entries() {
    OwnEntries entries;
    database_->for_each("SELECT listing, stage, is_in_doubt FROM own_entries", [&](store::Row const& row) {
        OwnEntry own;
        row.read(own.listing, own.stage, own.is_in_doubt);
        entries[own.listing.torrent] = own;
    });
    return entries;
}

void CopyStore::save(OwnEntry const& own) {
    database_->execute("REPLACE INTO own_entries VALUES (?, ?, ?, ?)", own.listing.torrent, own.listing, own.stage,
                       own.is_in_doubt);
}

void CopyStore::forget_own(TorrentId const& torrent) {
    database_->execute("DELETE FROM own_entries WHERE torrent = ?", torrent);
}

std::vector<Card> CopyStore::cards() {
    std::vector<Card> cards;
    database_->for_each("SELECT item, swarm, date, size, cost, sort_name, media FROM cards ORDER BY item",
                        [&](store::Row const& row) {
                            auto& card = cards.emplace_back();
                            unsigned long media = 0;
                            row.read(card.item, card.swarm, card.date, card.size, card.cost, card.sort_name, media);
                            card.media = media;
                        });
    return cards;
}

void CopyStore::add(IndexedEntry const& indexed) {
    auto const& [entry, card, name_terms, other_terms] = indexed;
    database_->execute("INSERT INTO cards VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", card.item, entry.listing.torrent,
                       entry.listing.v2_hash, card.swarm, card.date, card.size, card.cost, card.media.to_ulong(),
                       card.sort_name);
    database_->execute("INSERT INTO entries VALUES (?, ?)", card.item, entry);
    database_->execute("INSERT INTO terms (rowid, name, other) VALUES (?, ?, ?)", card.item, name_terms, other_terms);
}

std::optional<ItemNumber> CopyStore::remove(TorrentId const& torrent) {
    auto const item = item_of(torrent);
    if (item) {
        database_->execute("DELETE FROM cards WHERE item = ?", *item);
        database_->execute("DELETE FROM entries WHERE item = ?", *item);
        database_->execute("DELETE FROM terms WHERE rowid = ?", *item);
    }
    return item;
}

Entry CopyStore::entry(ItemNumber item) {
    auto entry = database_->find<Entry>("SELECT entry FROM entries WHERE item = ?", item);
    if (!entry) {
        throw store::Damage("the copy of the catalogue lacks an entry");
    }
    return std::move(*entry);
}

std::optional<ItemNumber> CopyStore::item_of(TorrentId const& torrent) {
    return database_->find<ItemNumber>("SELECT item FROM cards WHERE torrent = ?", torrent);
}

std::vector<ItemNumber> CopyStore::items_by_hash(std::string_view digits) {
    auto const between = [&](char const* sql, std::size_t bytes) {
        auto const filled = [&](char digit) {
            std::string hash(digits);
            hash.resize(2 * bytes, digit);
            return or_throw(from_hex(hash));
        };
        return database_->list<ItemNumber>(sql, filled('0'), filled('f'));
    };
    return digits.size() > 2 * sizeof(TorrentId)
               ? between("SELECT item FROM cards WHERE v2_hash BETWEEN ? AND ? ORDER BY item", sizeof(Digest))
               : between("SELECT item FROM cards WHERE torrent BETWEEN ? AND ? ORDER BY item", sizeof(TorrentId));
}

std::vector<ItemNumber> CopyStore::items_matching(std::vector<std::string> const& patterns, bool in_name) {
    return database_->list<ItemNumber>("SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY rowid",
                                       fmt::format("{}({})", in_name ? "name : " : "", fmt::join(patterns, " AND ")));
}

WishDates CopyStore::wishes() {
    WishDates wishes;
    database_->for_each("SELECT swarm, date FROM wishes", [&](store::Row const& row) {
        wishes.emplace(row.get<tracker::TagStart>(0), row.get<Instant>(1));
    });
    return wishes;
}

void CopyStore::add(Wish const& wish) {
    database_->execute("INSERT INTO wishes VALUES (?, ?)", wish.swarm, wish.date);
}

void CopyStore::forget_wishes_before(Instant date) {
    database_->execute("DELETE FROM wishes WHERE date < ?", date);
}

std::int64_t CopyStore::bytes_in_use() {
    return database_
        ->find<std::int64_t>("SELECT (page_count - freelist_count) * page_size "
                             "FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
        .value_or(0);
}

void CopyStore::clear() {
    for (auto const* const sql :
         {"DELETE FROM cards", "DELETE FROM entries", "DELETE FROM terms", "DELETE FROM wishes"}) {
        database_->execute(sql);
    }
}

} // namespace quid::catalogue
