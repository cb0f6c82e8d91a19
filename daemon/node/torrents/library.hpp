// All the daemon's torrents. It keeps the store, libtorrent and trading in step: a change is stored, then applied.
#pragma once

#include "quid/daemon/node/hooks.hpp"
#include "quid/daemon/node/node.hpp"
#include "quid/daemon/node/torrent_engine.hpp"
#include "quid/daemon/node/torrents/torrent.hpp"

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

namespace quid::node {

/// How long the control API's "recently-active" looks back.
constexpr Duration recently = std::chrono::seconds(60);

/// Hold the lock from `enter` for every other call, and for as long as you use a Torrent. A failing store throws.
class Library {
public:
    using Selection = std::vector<Torrent*>;
    /// Edits a copy of the torrent's record. It throws to refuse.
    using Edit = std::function<void(Torrent const&, Record&)>;
    enum class Data { unknown, complete };

    struct Added {
        Torrent& torrent;
        bool is_new;
    };

    [[nodiscard]] static Result<std::unique_ptr<Library>> open(Options const& options);
    ~Library();

    /// Also brings the torrents' figures up to date.
    [[nodiscard]] std::unique_lock<std::mutex> enter();

    [[nodiscard]] Selection const& queue() const { return queue_; }
    [[nodiscard]] Selection by_id();
    [[nodiscard]] Torrent* find(std::int64_t id);
    [[nodiscard]] Torrent* find(std::string const& hash);
    [[nodiscard]] std::vector<std::int64_t> recently_removed() const;

    /// A torrent that is already there keeps its choices, and gains the source's metadata and peers.
    [[nodiscard]] Result<Added> add(Source source, Edit const& choose, Data data = Data::unknown);
    /// Changes all the torrents, or none.
    void change(Selection const& torrents, Edit const& edit);
    [[nodiscard]] Result<> remove(Torrent& torrent, bool with_data);
    void reorder(Selection queue);
    /// Clears a disk error, as the user's request to start does.
    void retry(Torrent& torrent);

    [[nodiscard]] Settings const& settings() const { return options_.settings; }
    [[nodiscard]] Result<> change_settings(Settings const& settings, std::span<Setting const* const> changed);
    [[nodiscard]] Network const& network() const { return network_; }
    [[nodiscard]] bool has_had_incoming_peer() const { return incoming_peer_seen_; }
    /// This takes the lock itself.
    [[nodiscard]] std::string watch_dir();
    /// These three need no lock.
    [[nodiscard]] std::filesystem::path const& folder() const { return options_.folder; }
    [[nodiscard]] p2p::Trading& trading() { return session_->trading(); }
    [[nodiscard]] http::Route route() const { return options_.route.get(); }

    [[nodiscard]] std::filesystem::path metainfo_file(Torrent const& torrent) const;
    [[nodiscard]] Lifetime lifetime() const;
    [[nodiscard]] Lifetime const& lifetime_at_start() const { return lifetime_at_start_; }
    /// Why the store cannot be written, if it cannot.
    [[nodiscard]] std::string const& store_error() const { return store_error_; }

private:
    struct RunningMove {
        std::int64_t id = 0;
        std::future<Result<>> outcome;
        std::jthread thread;
    };

    Library(Options options, TorrentStore store, std::uint16_t port);
    void load();

    // library.cpp: the collection and the settings
    Torrent& adopt(StoredTorrent stored);
    void forget(Torrent& torrent);
    void merge(Torrent& torrent, Source const& source);
    void apply(Torrent& torrent, Record const& before);
    void configure_network();
    void configure_trading();

    // attachment.cpp: a torrent's place in libtorrent
    [[nodiscard]] std::shared_ptr<lt::torrent_info> read_info(Torrent& torrent);
    void attach(Torrent& torrent, Data data = Data::unknown);
    void detach(Torrent& torrent);
    void release(Torrent& torrent);
    void push_options(Torrent const& torrent);
    void push_trackers(Torrent const& torrent);
    void push_files(Torrent& torrent);
    void dial(Torrent const& torrent);
    void save_resume_data(Torrent& torrent);
    void adopt_metadata(Torrent& torrent, lt::torrent_info const& info);
    void resolve_conflict(Torrent& one, Torrent& other, lt::torrent_info const& info);

    // events.cpp: what libtorrent reports
    void listen(lt::alert const& alert);
    void post(lt::torrent_handle const& handle, std::function<void(Torrent&)> event);
    void refresh();
    void sample(Torrent& torrent);
    void absorb(Torrent& torrent, lt::torrent_status status);
    void review(Torrent& torrent);
    void schedule();
    void save_totals();
    void update(Torrent& torrent, std::function<void(Record&)> const& edit);
    void despite_store(std::function<void()> const& work);

    // upkeep.cpp: what time brings
    void run(std::stop_token const& stop);
    void tick();
    void watch_drive(Torrent& torrent, Instant now);
    void enforce_limits(Torrent& torrent, Instant now);
    void advance_moves(Duration patience);
    void finish_move(Torrent& torrent, Result<> const& outcome);

    Options options_;
    TorrentStore store_;
    Network network_;
    Hooks hooks_;
    Lifetime lifetime_;
    Lifetime lifetime_at_start_;
    std::string store_error_;

    std::mutex mutex_;
    std::map<std::int64_t, Torrent> torrents_;
    std::map<std::string, Torrent*> by_hash_;
    std::map<lt::torrent_handle, Torrent*> by_handle_;
    Selection queue_;
    std::deque<std::pair<std::int64_t, Instant>> removed_;
    std::optional<RunningMove> move_;
    bool offline_ = false;
    bool incoming_peer_seen_ = false;
    std::int64_t ticks_ = 0;
    std::chrono::steady_clock::time_point refreshed_;
    std::chrono::steady_clock::time_point ticked_ = std::chrono::steady_clock::now();

    // The session's thread leaves events here. It must never wait for `mutex_`.
    std::mutex events_mutex_;
    std::condition_variable_any events_waiting_;
    std::vector<std::pair<lt::torrent_handle, std::function<void(Torrent&)>>> events_;

    std::unique_ptr<TorrentEngine> session_;
    std::jthread upkeep_;
};

} // namespace quid::node
