#pragma once

#include "quid/daemon/node/hooks.hpp"
#include "quid/daemon/node/torrents/attachments.hpp"
#include "quid/daemon/node/torrents/custody.hpp"
#include "quid/daemon/node/torrents/decision.hpp"
#include "quid/daemon/node/torrents/torrent_list.hpp"
#include "quid/p2p/plugin/trading.hpp"

namespace quid::node {

/// Takes in what libtorrent, trading and the drives report, asks `next_step` and the queue what each torrent should do,
/// and has it done. It runs under the library's lock.
class Supervisor {
public:
    struct Parts {
        Settings const& settings;
        Network const& network;
        TorrentList& torrents;
        Bookkeeper& books;
        Inbox& inbox;
        Custody& custody;
        Attachments& attachments;
        Hooks& hooks;
        std::atomic<Price> const& standard_price;
    };
    explicit Supervisor(Parts const& parts) : parts_(parts) {}

    /// For a torrent that has just been added or loaded.
    Torrent& take_in(StoredTorrent stored);
    /// Erases it from the store, from libtorrent and from the list. What is left of it can still delete its data.
    Torrent forget(Torrent& torrent, p2p::PaidPieces paid);
    /// Saves its progress, and takes it out of libtorrent until the next step puts it back.
    void detach(Torrent& torrent);
    /// Part of a transaction.
    void save_resume_data(Torrent& torrent);
    /// For what peers have sent. libtorrent sees it only if it is within the limits.
    void take_metadata(Torrent& torrent, std::string_view metadata);
    void adopt_metadata(Torrent& torrent, Source const& source);
    /// A hybrid goes by the hash that it was first added under. If pieces were paid for under the other, it takes that.
    [[nodiscard]] TorrentId key_with_history(TorrentId const& key, InfoHashes const& hashes);
    /// A hybrid's v1 and v2 links were both added. The older torrent stays.
    void merge_duplicates(Torrent& one, Torrent& other, lt::torrent_info const& info);

    /// Takes in all news, and then steers.
    void refresh();
    /// Takes each torrent's next steps, and hands out the places in the queue.
    void steer();
    /// The work that time brings. Call it each second.
    void tick();

    /// While the interface in the settings is down, no torrent runs.
    bool offline = false;

private:
    void introduce_to_trading(Torrent const& torrent);
    void take_news();
    void take_trade_statuses();
    void review(Torrent& torrent);
    [[nodiscard]] bool repairs_damage(Torrent& torrent);
    void review_completion(Torrent& torrent);
    void adopt_metadata(Torrent& torrent, lt::torrent_info const& info);
    void refuse(Torrent& torrent, Error const& error);
    void look_for_seller(Torrent& torrent);
    /// Winds the torrent down if the step would cut its trades short.
    [[nodiscard]] bool awaits_trades(Torrent& torrent, Step step);
    void take_step(Torrent& torrent, Step step);
    void give_access(Torrent& torrent);
    void enforce_limits(Torrent& torrent);

    Parts parts_;
    std::int64_t ticks_ = 0;
    std::chrono::steady_clock::time_point ticked_ = std::chrono::steady_clock::now();
};

} // namespace quid::node
