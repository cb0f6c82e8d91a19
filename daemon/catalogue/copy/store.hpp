// A daemon's file of the catalogue. All but its own publications can be read again from the server.
#pragma once

#include "quid/daemon/catalogue/copy/news.hpp"

#include <filesystem>
#include <map>

namespace quid::store {
class Database;
}

namespace quid::catalogue {

struct CopyState {
    CommunityId community;
    community::FeedPosition position;
    /// It has been read to its end at least once.
    bool is_whole = false;
    std::optional<Profile> profile;
    /// Those of the profile that the user has been shown.
    std::vector<Notice> read_notices;
};

/// What was published from this daemon.
struct OwnEntry {
    enum class Stage : std::uint8_t { sent, seen_in_feed, withdrawn };

    /// As last sent. Of a withdrawn one, only the hash is kept.
    Listing listing;
    Stage stage = Stage::sent;
    /// The server was restored from a backup, which may be older than this.
    bool is_in_doubt = false;
};

using OwnEntries = std::map<TorrentId, OwnEntry>;
using WishDates = std::multimap<tracker::TagStart, Instant>;

/// A call that fails throws, as those of store::Database do.
class CopyStore {
public:
    [[nodiscard]] static Result<CopyStore> open(std::filesystem::path const& file);
    [[nodiscard]] static CopyStore in_memory();

    void transact(std::function<void()> const& work);

    [[nodiscard]] CopyState state();
    void save(CopyState const& state);

    [[nodiscard]] OwnEntries own_entries();
    void save(OwnEntry const& own);
    void forget_own(TorrentId const& torrent);

    /// Ascending, and without counts.
    [[nodiscard]] std::vector<Card> cards();
    void add(IndexedEntry const& indexed);
    /// Returns the entry's item, if there was one.
    std::optional<ItemNumber> remove(TorrentId const& torrent);
    [[nodiscard]] Entry entry(ItemNumber item);
    [[nodiscard]] std::optional<ItemNumber> item_of(TorrentId const& torrent);
    /// Ascending. `digits` must pass `is_hash_start`. More than 40 of them are taken for a v2 hash.
    [[nodiscard]] std::vector<ItemNumber> items_by_hash(std::string_view digits);
    /// Ascending: those that match all the patterns.
    [[nodiscard]] std::vector<ItemNumber> items_matching(std::vector<std::string> const& patterns, bool in_name);

    [[nodiscard]] WishDates wishes();
    void add(Wish const& wish);
    void forget_wishes_before(Instant date);

    [[nodiscard]] std::int64_t bytes_in_use();
    /// Of entries and wishes.
    void clear();

private:
    explicit CopyStore(std::shared_ptr<store::Database> database) : database_(std::move(database)) {}

    std::shared_ptr<store::Database> database_;
};

} // namespace quid::catalogue
