// One torrent: what is stored of it, what libtorrent and trading last said, and what follows for users.
#pragma once

#include "quid/daemon/node/settings/settings.hpp"
#include "quid/daemon/node/source.hpp"
#include "quid/daemon/node/torrents/store.hpp"
#include "quid/daemon/rpc/schema/torrent_fields.hpp"
#include "quid/p2p/trader/status.hpp"

#include <libtorrent/torrent_status.hpp>

namespace quid::node {

/// With Transmission's numbers.
enum class Activity { paused, check_queued, checking, download_queued, downloading, seed_queued, seeding };

/// Why a torrent makes no progress. Both are empty if it does, or is not meant to.
struct Wait {
    api::WaitReason reason = api::WaitReason::none;
    std::string message;
};

struct TrackerReply {
    Instant time;
    int peers = 0;
};

struct Torrent : StoredTorrent {
    /// Null until a magnet link's metadata arrives. Its paths are the ones on disk.
    std::shared_ptr<lt::torrent_info const> info;
    Imprint imprint;
    /// Both without padding files.
    std::int64_t size = 0;
    std::size_t file_count = 0;

    /// Empty while libtorrent must keep away from the data: while it is missing or being moved.
    std::optional<lt::torrent_handle> handle;
    lt::torrent_status status;
    p2p::TradeStatus trade;
    std::vector<lt::tcp::endpoint> known_peers;

    Activity activity = Activity::paused;
    std::size_t position = 0;
    bool data_missing = false;
    bool offline = false;
    bool totals_unsaved = false;
    std::string disk_error;
    std::string move_error;
    std::string tracker_error;
    std::map<std::string, TrackerReply> tracker_replies;
    Instant started;
    Instant touched;
    Instant resume_saved;
    Instant retried;
    Instant free_received;
    Instant free_sent;

    void set_info(std::shared_ptr<lt::torrent_info const> new_info);

    [[nodiscard]] std::string hash() const { return record.hashes.names().front(); }
    [[nodiscard]] std::string name() const;
    [[nodiscard]] FileChoice file_choice(std::size_t file) const;
    /// The file or folder in which all its files lie.
    [[nodiscard]] std::filesystem::path root() const;

    [[nodiscard]] bool is_wanted_running() const;
    [[nodiscard]] bool is_running() const;
    [[nodiscard]] bool is_checking() const;
    [[nodiscard]] bool is_complete() const;
    [[nodiscard]] bool has_disk_trouble() const;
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

    [[nodiscard]] api::TorrentState state() const;
    [[nodiscard]] Wait wait() const;
    /// What is wrong on this machine, or nothing.
    [[nodiscard]] std::string local_error() const;
};

} // namespace quid::node
