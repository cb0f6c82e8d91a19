// One torrent: what is stored of it, what libtorrent and trading last said, and what follows for users.
#pragma once

#include "quid/daemon/node/members/member_swarm.hpp"
#include "quid/daemon/node/settings/settings.hpp"
#include "quid/daemon/node/source.hpp"
#include "quid/daemon/node/torrents/file_state.hpp"
#include "quid/daemon/node/torrents/store.hpp"
#include "quid/daemon/rpc/schema/torrent_fields.hpp"
#include "quid/p2p/plugin/trade_report.hpp"

#include <libtorrent/torrent_status.hpp>

namespace quid::node {

/// With Transmission's numbers.
enum class Activity { paused, check_queued, checking, download_queued, downloading, seed_queued, seeding };

/// A torrent lets its trades end before it is paused or taken out of libtorrent.
enum class TradingPhase { open, winding_down, at_rest };

/// Why a torrent makes no progress. It is empty if it does, or is not meant to.
struct Wait {
    api::WaitReason reason = api::WaitReason::none;
    std::string message;
    /// If time alone ends it.
    std::optional<Instant> ends;
};

struct TrackerReply {
    Instant time;
    int peers = 0;
    /// Its reason, if it has refused since it last agreed.
    std::string refusal;
    /// It is asked from each of our addresses, and for each of a hybrid's hashes. For these its last answer was yes.
    std::set<std::pair<lt::tcp::endpoint, lt::protocol_version>> accepted;

    [[nodiscard]] bool works() const { return !accepted.empty(); }
};

/// Where a download stands with the move to its final place.
struct Arrival {
    /// The final folder, once a survey has found none of the torrent's data there.
    std::string searched_folder;
    bool is_being_planned = false;
    bool is_moving = false;
    /// Why the last try failed.
    std::string error;
    int failed_moves = 0;
    std::chrono::steady_clock::time_point next_try;
};

struct TradeWait {
    /// Trading has had one reason or another to wait since then.
    std::optional<std::chrono::steady_clock::time_point> since;
    bool has_lasted = false;
};

struct Torrent : StoredTorrent {
    /// Null until a magnet link's metadata arrives. Its paths are the ones on disk.
    std::shared_ptr<lt::torrent_info const> info;
    Imprint imprint;
    /// Both without padding files.
    std::int64_t size = 0;
    std::size_t file_count = 0;
    /// One of its files is video or sound.
    bool has_media = false;
    /// The one in its info dictionary.
    std::optional<p2p::PaidMark> mark;
    /// The community's, now.
    Price standard_price = Price::standard;

    FileState files;
    /// Its progress, while libtorrent has no access to its files.
    std::shared_ptr<lt::add_torrent_params const> resume_data;

    /// Empty while libtorrent must keep away from the data: while it is surveyed, missing or being moved.
    std::optional<lt::torrent_handle> handle;
    lt::torrent_status status;
    p2p::TradeReport trade;
    TradeWait trade_wait;
    TradingPhase trading = TradingPhase::open;
    /// The requests that wait for its trades to end.
    std::vector<std::weak_ptr<void>> rest_awaiters;
    /// By when its damaged pieces are dropped, even if that interrupts its trades.
    std::optional<std::chrono::steady_clock::time_point> repair_due;
    std::vector<lt::tcp::endpoint> known_peers;

    Activity activity = Activity::paused;
    std::size_t position = 0;
    /// Why a magnet link's metadata was refused, or why libtorrent would not take the torrent.
    std::string refusal;
    /// The user has said so, and trading hears of it once it knows which pieces are gone.
    bool may_buy_again = false;
    bool offline = false;
    bool totals_unsaved = false;
    std::string disk_error;
    std::string move_error;
    /// The mount point that a move waits for.
    std::string awaited_drive;
    Arrival arrival;
    std::map<std::string, TrackerReply> tracker_replies;
    std::optional<MemberSwarm> members;
    Instant started;
    Instant touched;
    Instant resume_saved;
    Instant retried;
    Instant free_received;
    Instant free_sent;
    std::chrono::steady_clock::time_point next_move;

    void set_info(std::shared_ptr<lt::torrent_info const> new_info);

    [[nodiscard]] std::string hash() const { return record.hashes.names().front(); }
    [[nodiscard]] std::string name() const;
    /// Set for a community torrent, also while it is only a link: its community, and what we ask now, as a
    /// relative price.
    [[nodiscard]] std::optional<p2p::PaidMark> community_mark() const;
    /// With its trackers, web seeds and price as they are now.
    [[nodiscard]] std::string link() const;
    /// Whether it stays out of the DHT, local discovery and the exchange of peers.
    [[nodiscard]] bool stays_among_members(Settings const& settings) const;
    [[nodiscard]] FileChoice file_choice(std::size_t file) const;
    /// By libtorrent's file index.
    [[nodiscard]] std::vector<bool> wanted_files() const;
    [[nodiscard]] std::int64_t wanted_bytes() const;

    [[nodiscard]] bool is_wanted_running() const;
    [[nodiscard]] bool is_running() const;
    [[nodiscard]] bool is_moving() const { return record.destination && awaited_drive.empty(); }
    [[nodiscard]] bool is_being_surveyed() const;
    [[nodiscard]] bool is_checked_by_libtorrent() const;
    [[nodiscard]] bool is_checking() const { return is_being_surveyed() || is_checked_by_libtorrent(); }
    /// Nothing that follows from the last change is still under way.
    [[nodiscard]] bool is_settled() const;
    /// It has all that is wanted, in its final place.
    [[nodiscard]] bool is_complete() const;
    /// Once it has all that is wanted, its files must go to another folder, or take their final names.
    [[nodiscard]] bool must_arrive() const;
    /// Only that is left to do, and the move has not begun.
    [[nodiscard]] bool awaits_arrival() const;
    [[nodiscard]] bool has_disk_trouble() const;
    [[nodiscard]] bool has_conflict() const { return files.trouble && files.trouble->kind == Trouble::Kind::conflict; }
    [[nodiscard]] bool lacks_paid_data() const;
    /// Wanted or not.
    [[nodiscard]] std::int64_t have() const;
    [[nodiscard]] std::int64_t left() const;
    [[nodiscard]] double progress() const;
    /// What was downloaded for free, without the padding that comes with it.
    [[nodiscard]] std::int64_t free_bytes() const;

    // These count free, paid and bartered bytes alike.
    [[nodiscard]] std::int64_t downloaded() const;
    [[nodiscard]] std::int64_t uploaded() const;
    [[nodiscard]] std::int64_t download_rate() const;
    [[nodiscard]] std::int64_t upload_rate() const;
    /// Below zero if there is nothing to share.
    [[nodiscard]] double ratio() const;
    [[nodiscard]] Duration idle_for(Instant now) const;

    [[nodiscard]] std::optional<double> ratio_limit(Settings const& settings) const;
    [[nodiscard]] std::optional<Duration> idle_limit(Settings const& settings) const;
    [[nodiscard]] std::optional<Duration> time_limit(Settings const& settings) const;
    [[nodiscard]] p2p::TorrentTerms terms(Settings const& settings) const;
    [[nodiscard]] p2p::Stance stance(Settings const& settings) const {
        return stance_of(terms(settings), mark, trade.tally.average_price());
    }

    [[nodiscard]] api::TorrentState state() const;
    [[nodiscard]] Wait wait() const;
    /// What the user can say to end its wait.
    [[nodiscard]] std::vector<api::Remedy> remedies() const;
    /// What is wrong on this machine, or nothing.
    [[nodiscard]] std::string local_error() const;
    /// Why one of its own trackers refuses it, if no tracker works.
    [[nodiscard]] std::string tracker_error() const;
};

} // namespace quid::node
