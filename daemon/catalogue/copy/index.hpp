// What a daemon knows of its community's catalogue. Nothing here uses the network.
#pragma once

#include "quid/daemon/catalogue/copy/store.hpp"
#include "quid/daemon/tracker/census.hpp"

#include <mutex>
#include <set>

namespace quid::catalogue {

/// No more is read once a copy has reached either, so that no server can fill its members' disks or memory.
struct CopyLimits {
    /// Entries and wishes.
    std::size_t records = 1'000'000;
    std::int64_t bytes = 4 * gibibyte;
};

/// Safe to share between threads. A damaged file is begun anew, and one that cannot be opened is done without.
class Index {
public:
    /// `on_loss` is called when damage has emptied the copy.
    Index(std::filesystem::path file, std::function<void()> on_loss, CopyLimits limits = {});

    /// These two never wait for the disk.
    [[nodiscard]] std::optional<Profile> profile();
    [[nodiscard]] bool is_whole();
    [[nodiscard]] std::size_t size();

    /// Drops all that it holds of another community.
    [[nodiscard]] Bookmark bookmark(CommunityId const& community);
    /// News from the start of the feed replace the copy. The profile holds for this run, even if the disk is full.
    [[nodiscard]] Result<> take(News const& news, Instant now);

    /// The census may be null.
    [[nodiscard]] Result<Hits> search(Query const& query, std::shared_ptr<tracker::Census const> const& census);
    /// By a hash or its start, which must pass `is_hash_start`. Refuses a start that several entries have.
    [[nodiscard]] Result<std::optional<Entry>> find(std::string_view digits);
    [[nodiscard]] WishDates wishes();

    [[nodiscard]] std::vector<Notice> read_notices();
    void mark_read(std::vector<std::int64_t> const& numbers);

    // With a full disk, these changes are stored later.
    [[nodiscard]] OwnEntries own_entries();
    void keep_own(OwnEntry const& own);
    void forget_own(TorrentId const& torrent);

private:
    [[nodiscard]] Result<> load_file();
    /// Runs work on the store, and begins anew if that meets damage.
    template <class Work>
    auto guarded(Work const& work) -> decltype(work());
    void begin_anew(Error const& damage);
    void forget_feed();
    void set_state(CopyState state);
    /// The state, and the own entries that have changed.
    void save_notes(CopyState const& state);
    [[nodiscard]] Result<> commit_notes();
    void try_to_commit_notes();

    void apply(News const& news, Instant now);
    void settle_doubts(News const& news);
    [[nodiscard]] Result<Matches> matches_for(Query const& query);
    void recount(std::shared_ptr<tracker::Census const> const& census);

    std::filesystem::path file_;
    std::function<void()> on_loss_;
    CopyLimits limits_;

    std::mutex mutex_;
    CopyStore store_ = CopyStore::in_memory();
    std::vector<Card> cards_;
    WishDates wishes_;
    OwnEntries own_;
    /// Those of `own_` that have changed or gone since they were stored.
    std::set<TorrentId> unsaved_;
    /// What the cards' counts are from. Nothing if they are out of date.
    std::optional<std::shared_ptr<tracker::Census const>> counted_by_;

    /// A change of `state_` needs both locks.
    std::mutex state_mutex_;
    CopyState state_;
};

} // namespace quid::catalogue
