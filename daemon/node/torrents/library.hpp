// All the daemon's torrents, as requests see them. A change is stored, and then applied.
#pragma once

#include "quid/daemon/node/node.hpp"
#include "quid/daemon/node/torrents/supervisor.hpp"

#include <set>

namespace quid::node {

class Blocklist;
struct Newcomer;

/// A copy of what the library knows at one moment. Reading it holds up nothing.
struct Snapshot {
    /// A torrent may have left libtorrent since, and its handle then throws.
    std::vector<Torrent> torrents;
    std::vector<std::int64_t> recently_removed;
    Settings settings;
    Network network;
    Lifetime lifetime;
    Lifetime lifetime_at_start;
    /// Why the store cannot be written, if it cannot.
    std::string store_error;
    bool has_had_incoming_peer = false;
    Connectivity connectivity;
    Price standard_price = Price::standard;
};

/// Its lock is never held while a data drive is at work. A failing store throws.
class Library {
public:
    using Selection = TorrentList::Selection;
    /// Runs under the lock.
    using Select = std::function<Selection(TorrentList&)>;
    /// Edits a copy of the torrent's record. It throws to refuse.
    using Edit = std::function<void(Torrent const&, Record&)>;

    [[nodiscard]] static Result<std::unique_ptr<Library>> open(Options const& options);
    ~Library();

    // These need no lock.
    [[nodiscard]] std::filesystem::path const& folder() const { return options_.folder; }
    [[nodiscard]] std::filesystem::path metainfo_file(Torrent const& torrent) const;
    [[nodiscard]] p2p::Trading& trading() { return attachments_.engine().trading(); }
    [[nodiscard]] TorrentEngine& engine() { return attachments_.engine(); }
    [[nodiscard]] MemberFinder& finder() { return finder_; }
    [[nodiscard]] Blocklist& blocklist() { return *blocklist_; }
    [[nodiscard]] ScrapeBook& scrapes() { return attachments_.scrapes(); }
    [[nodiscard]] http::Route route() const { return options_.route.get(); }
    /// The community's, in credits per GiB. Under the lock it is the one that all torrents have.
    [[nodiscard]] Price standard_price() const { return standard_price_; }

    // These take the lock themselves, and let go of it while they wait for a drive.
    /// With the selected torrents, or with none.
    [[nodiscard]] Snapshot snapshot(Select const& select = {});
    [[nodiscard]] std::string watch_dir();

    struct Added {
        std::int64_t id = 0;
        bool is_new = false;
    };
    /// A torrent that is already there keeps its choices, and gains the source's metadata and peers. `hashed_since`
    /// says that it was made from its files, which were read from that date on. One that is there then takes their
    /// place. One that was the seedbox's has no choices of the user's yet, so it takes these, except for its folder.
    [[nodiscard]] Result<Added> add(Source source, Edit const& choose, std::optional<Instant> hashed_since = {});
    /// Stores these in one go, and runs no script. Returns for each whether it was new, or showed where the data of
    /// one is that an earlier import could not find. `scratch` is a folder within the daemon's.
    [[nodiscard]] std::vector<bool> take(std::span<Newcomer> newcomers, std::filesystem::path const& scratch);
    [[nodiscard]] std::vector<bool> would_take(std::span<Newcomer const> newcomers);
    /// Returns the files that were to be deleted, and were kept as not the torrent's alone.
    [[nodiscard]] Result<std::vector<std::filesystem::path>> remove(Select const& select, bool with_data);
    /// Begins all the moves, or none. A move that fails at once is the call's failure.
    [[nodiscard]] Result<> move(Select const& select,
                                std::function<Result<Placement>(Torrent const&)> const& destination);

    /// Hold the lock for the calls below, and for as long as you use a Torrent. This first gives the last change a
    /// second to take effect on the drives, and brings the figures up to date.
    [[nodiscard]] std::unique_lock<std::mutex> enter();
    /// Only takes the lock, for chores that can do with figures that are a second old.
    [[nodiscard]] std::unique_lock<std::mutex> enter_quietly() { return std::unique_lock(mutex_); }
    /// As `enter`, before a change that takes torrents from their peers at once. It first lets their trades end, for
    /// which it lets go of the lock for a few seconds at most.
    [[nodiscard]] std::unique_lock<std::mutex> enter_at_rest(Select const& select);

    [[nodiscard]] TorrentList& torrents() { return torrents_; }
    [[nodiscard]] Settings const& settings() const { return options_.settings; }
    [[nodiscard]] Network const& network() const { return network_; }

    /// Changes all the torrents, or none. One that the seedbox chose becomes the user's first, with the default terms.
    void change(Selection const& torrents, Edit const& edit);
    /// The same for a change that leaves them the seedbox's: its own, a pause, or a check.
    void adjust(Selection const& torrents, Edit const& edit);
    void reorder(Selection queue);
    /// Clears a disk error and looks at the files again, as the user's request to start does.
    void retry(Torrent& torrent);
    /// Has those surveyed again whose last survey found trouble.
    void forget_trouble(Selection const& torrents);
    /// Answers for all the torrents, or for none. Those with no conflict are passed over.
    [[nodiscard]] Result<> answer_conflicts(Selection const& torrents, ConflictAnswer answer);
    [[nodiscard]] Result<> change_settings(Settings const& settings, std::span<Setting const* const> changed);

private:
    Library(Options options, TorrentStore store, PeerPort port);
    void load();
    void run(std::stop_token const& stop);
    void refresh();
    /// Takes the steps that follow from a change to these torrents. The next request waits a moment for their end.
    void steer_and_await(Selection const& torrents);

    [[nodiscard]] Torrent* find_any(InfoHashes const& hashes);
    [[nodiscard]] Added merge(Torrent& torrent, Source const& source, bool has_its_data, Edit const& choose);
    void apply(Torrent& torrent, Record const& before);
    void store_newcomers(std::vector<Newcomer*> const& newcomers);
    void relocate(Torrent& torrent, Newcomer const& newcomer);
    void configure_network();
    void configure_trading();
    void follow_standard_price();
    void rewrite_some_metainfo();
    /// A failure is made up for at the next tick.
    void note_highest_standard();

    Options options_;
    std::atomic<Price> standard_price_{options_.standard_price()};
    Descriptor port_claim_;
    Network network_;
    Bookkeeper books_;
    Lifetime lifetime_at_start_;
    Hooks hooks_;
    Inbox inbox_;
    TorrentList torrents_;
    Custody custody_{books_, inbox_};
    MemberFinder finder_{options_.community};
    /// After `custody_`, as libtorrent waits for the drives when it stops.
    Attachments attachments_{options_.settings, network_, inbox_, finder_,
                             [this] { return options_.community && options_.community(); }};
    std::unique_ptr<Blocklist> blocklist_;
    Supervisor supervisor_{
        {options_.settings, network_, torrents_, books_, inbox_, custody_, attachments_, hooks_, standard_price_}};

    std::mutex mutex_;
    std::condition_variable has_refreshed_;
    std::chrono::steady_clock::time_point refreshed_;
    /// The torrents that were changed a moment ago, and until when a request waits for each.
    std::map<std::int64_t, std::chrono::steady_clock::time_point> awaited_;
    /// The torrents whose stored .torrent files may still have an old price.
    std::set<std::int64_t> repriced_;
    std::jthread upkeep_;
};

} // namespace quid::node
