// What torrent-get tells of a torrent. Sizes are bytes, rates are bytes a second, and amounts are credits.
#pragma once

#include "quid/daemon/rpc/schema/torrent_parts.hpp"

namespace quid::api {

/// Only the fields that the request named are filled in.
struct TorrentFields {
    std::int64_t id = 0;
    std::string hash;
    std::string name;
    std::string comment;
    std::string creator;
    UnixTime created = 0;
    std::string source;
    bool is_private = false;
    std::string magnet_link;
    std::string torrent_file;
    std::string folder;
    /// Where its files lie now, which is the folder for incomplete files until they are moved to `folder`.
    std::string current_folder;
    std::int64_t total_size = 0;
    std::int64_t file_count = 0;
    bool has_media = false;
    std::int64_t piece_count = 0;
    std::int64_t piece_size = 0;
    std::vector<std::string> web_seeds;
    UnixTime added = 0;
    UnixTime edited = 0;
    UnixTime completed = 0;
    UnixTime started = 0;
    UnixTime last_active = 0;

    TransmissionStatus status{};
    TorrentState state = TorrentState::unknown;
    WaitReason wait_reason{};
    std::string wait_message;
    /// When the wait ends at the latest, if time alone ends it.
    std::optional<UnixTime> wait_ends;
    std::vector<Remedy> remedies;
    bool is_stalled = false;
    bool is_finished = false;
    ErrorSource error_source{};
    std::string error;
    std::int64_t queue_position = 0;
    /// These three are of the wanted files.
    std::int64_t wanted_size = 0;
    std::int64_t bytes_left = 0;
    double progress = 0;
    double progress_of_all = 0;
    std::int64_t bytes_held = 0;
    std::int64_t bytes_available = 0;
    double metadata_progress = 0;
    double check_progress = 0;
    /// Seconds.
    std::int64_t eta = no_eta;
    std::int64_t eta_idle = no_eta;
    std::int64_t download_rate = 0;
    std::int64_t upload_rate = 0;
    std::int64_t downloaded = 0;
    std::int64_t uploaded = 0;
    std::int64_t corrupt = 0;
    /// Below zero if there is none.
    double ratio = 0;
    std::int64_t seconds_downloading = 0;
    std::int64_t seconds_seeding = 0;
    std::int64_t peers_connected = 0;
    std::int64_t peers_sending = 0;
    std::int64_t peers_getting = 0;
    std::int64_t web_seeds_sending = 0;
    std::int64_t seeds_connected = 0;
    /// In the whole swarm: the most that a tracker has named, or nothing if none has.
    std::optional<std::int64_t> swarm_seeders;
    std::optional<std::int64_t> swarm_leechers;
    /// The whole copies among us and the connected peers, and the share of a further one. Nothing while it seeds.
    std::optional<double> copies;
    /// The host of the tracker that works, or else of the first.
    std::string tracker_host;

    std::vector<std::string> labels;
    /// 0 or 1 for each file.
    std::vector<int> wanted;
    std::vector<FilePriority> priorities;
    bool sequential = false;
    /// -1, 0 or 1.
    std::int64_t bandwidth_priority = 0;
    std::int64_t download_limit = 0;
    bool download_limited = false;
    std::int64_t upload_limit = 0;
    bool upload_limited = false;
    std::int64_t peer_limit = 0;
    double ratio_limit = 0;
    SeedLimitMode ratio_mode{};
    std::int64_t idle_limit = 0;
    SeedLimitMode idle_mode{};
    std::int64_t time_limit = 0;
    SeedLimitMode time_mode{};
    std::string tracker_list;

    SaleMode mode{};
    /// The values in force, and then the user's own choices.
    std::optional<std::int64_t> price;
    std::int64_t max_price = 0;
    std::int64_t budget = 0;
    std::optional<std::int64_t> own_price;
    std::optional<std::int64_t> own_max_price;
    std::optional<std::int64_t> own_budget;
    std::optional<std::int64_t> free_rate;
    std::int64_t spent = 0;
    std::int64_t earned = 0;
    /// In the last 7 days.
    std::int64_t earned_lately = 0;
    /// The members who seed it now, this daemon included. Nothing unless the community's tracker has said.
    std::optional<std::int64_t> member_seeders;
    /// The seedbox chose it, and may drop it.
    bool is_seedbox_choice = false;
    std::int64_t free_bytes = 0;
    std::int64_t bought_bytes = 0;
    std::int64_t bartered_bytes = 0;
    std::int64_t given_bytes = 0;
    std::int64_t sold_bytes = 0;
    std::int64_t bartered_away_bytes = 0;

    std::vector<TorrentFile> files;
    std::vector<FileStats> file_stats;
    std::vector<Peer> peers;
    PeerSources peer_sources;
    std::vector<TrackerAddress> trackers;
    std::vector<TrackerStats> tracker_stats;
    /// A bit for each piece, in base64.
    std::string pieces;
    /// A PieceLetter for each piece.
    std::string piece_origins;
    /// How many peers have each piece, or -1 if we do.
    std::vector<int> availability;
    /// Oldest first.
    std::vector<TorrentEvent> events;

    // Transmission's, which never vary.
    std::string mime_type = "application/octet-stream";
    std::int64_t bytes_unchecked = 0;
    UnixTime manual_announce = 0;
    bool honors_daemon_limits = true;
    std::string group;

    static constexpr void keys(auto& key) {
        key("id", &TorrentFields::id);
        key("hashString", &TorrentFields::hash);
        key("name", &TorrentFields::name);
        key("comment", &TorrentFields::comment);
        key("creator", &TorrentFields::creator);
        key("dateCreated", &TorrentFields::created);
        key("source", &TorrentFields::source);
        key("isPrivate", &TorrentFields::is_private);
        key("magnetLink", &TorrentFields::magnet_link);
        key("torrentFile", &TorrentFields::torrent_file);
        key("downloadDir", &TorrentFields::folder);
        key("currentDir", &TorrentFields::current_folder);
        key("totalSize", &TorrentFields::total_size);
        key("file-count", &TorrentFields::file_count);
        key("hasMedia", &TorrentFields::has_media);
        key("pieceCount", &TorrentFields::piece_count);
        key("pieceSize", &TorrentFields::piece_size);
        key("webseeds", &TorrentFields::web_seeds);
        key("addedDate", &TorrentFields::added);
        key("editDate", &TorrentFields::edited);
        key("doneDate", &TorrentFields::completed);
        key("startDate", &TorrentFields::started);
        key("activityDate", &TorrentFields::last_active);
        key("status", &TorrentFields::status);
        key("state", &TorrentFields::state);
        key("waitReason", &TorrentFields::wait_reason);
        key("waitMessage", &TorrentFields::wait_message);
        key("waitEnds", &TorrentFields::wait_ends, nullable);
        key("remedies", &TorrentFields::remedies);
        key("isStalled", &TorrentFields::is_stalled);
        key("isFinished", &TorrentFields::is_finished);
        key("error", &TorrentFields::error_source);
        key("errorString", &TorrentFields::error);
        key("queuePosition", &TorrentFields::queue_position);
        key("sizeWhenDone", &TorrentFields::wanted_size);
        key("leftUntilDone", &TorrentFields::bytes_left);
        key("percentDone", &TorrentFields::progress);
        key("percentComplete", &TorrentFields::progress_of_all);
        key("haveValid", &TorrentFields::bytes_held);
        key("desiredAvailable", &TorrentFields::bytes_available);
        key("metadataPercentComplete", &TorrentFields::metadata_progress);
        key("recheckProgress", &TorrentFields::check_progress);
        key("eta", &TorrentFields::eta);
        key("etaIdle", &TorrentFields::eta_idle);
        key("rateDownload", &TorrentFields::download_rate);
        key("rateUpload", &TorrentFields::upload_rate);
        key("downloadedEver", &TorrentFields::downloaded);
        key("uploadedEver", &TorrentFields::uploaded);
        key("corruptEver", &TorrentFields::corrupt);
        key("uploadRatio", &TorrentFields::ratio);
        key("secondsDownloading", &TorrentFields::seconds_downloading);
        key("secondsSeeding", &TorrentFields::seconds_seeding);
        key("peersConnected", &TorrentFields::peers_connected);
        key("peersSendingToUs", &TorrentFields::peers_sending);
        key("peersGettingFromUs", &TorrentFields::peers_getting);
        key("webseedsSendingToUs", &TorrentFields::web_seeds_sending);
        key("seedsConnected", &TorrentFields::seeds_connected);
        key("swarmSeeders", &TorrentFields::swarm_seeders, nullable);
        key("swarmLeechers", &TorrentFields::swarm_leechers, nullable);
        key("copies", &TorrentFields::copies, nullable);
        key("trackerHost", &TorrentFields::tracker_host);
        key("labels", &TorrentFields::labels);
        key("wanted", &TorrentFields::wanted);
        key("priorities", &TorrentFields::priorities);
        key("sequentialDownload", &TorrentFields::sequential);
        key("sequential_download", &TorrentFields::sequential, alias);
        key("downloadLimit", &TorrentFields::download_limit);
        key("downloadLimited", &TorrentFields::download_limited);
        key("uploadLimit", &TorrentFields::upload_limit);
        key("uploadLimited", &TorrentFields::upload_limited);
        key("peer-limit", &TorrentFields::peer_limit);
        key("maxConnectedPeers", &TorrentFields::peer_limit, alias);
        key("seedRatioLimit", &TorrentFields::ratio_limit);
        key("seedRatioMode", &TorrentFields::ratio_mode);
        key("seedIdleLimit", &TorrentFields::idle_limit);
        key("seedIdleMode", &TorrentFields::idle_mode);
        key("seedTimeLimit", &TorrentFields::time_limit);
        key("seedTimeMode", &TorrentFields::time_mode);
        key("trackerList", &TorrentFields::tracker_list);
        key("mode", &TorrentFields::mode);
        key("price", &TorrentFields::price, nullable);
        key("maxPrice", &TorrentFields::max_price);
        key("budget", &TorrentFields::budget);
        key("ownPrice", &TorrentFields::own_price, nullable);
        key("ownMaxPrice", &TorrentFields::own_max_price, nullable);
        key("ownBudget", &TorrentFields::own_budget, nullable);
        key("freeRate", &TorrentFields::free_rate, nullable);
        key("spent", &TorrentFields::spent);
        key("earned", &TorrentFields::earned);
        key("earnedLately", &TorrentFields::earned_lately);
        key("memberSeeders", &TorrentFields::member_seeders, nullable);
        key("seedbox", &TorrentFields::is_seedbox_choice);
        key("freeBytes", &TorrentFields::free_bytes);
        key("boughtBytes", &TorrentFields::bought_bytes);
        key("barteredBytes", &TorrentFields::bartered_bytes);
        key("givenBytes", &TorrentFields::given_bytes);
        key("soldBytes", &TorrentFields::sold_bytes);
        key("barteredAwayBytes", &TorrentFields::bartered_away_bytes);
        key("files", &TorrentFields::files);
        key("fileStats", &TorrentFields::file_stats);
        key("peers", &TorrentFields::peers);
        key("peersFrom", &TorrentFields::peer_sources);
        key("trackers", &TorrentFields::trackers);
        key("trackerStats", &TorrentFields::tracker_stats);
        key("pieces", &TorrentFields::pieces);
        key("pieceOrigins", &TorrentFields::piece_origins);
        key("availability", &TorrentFields::availability);
        key("events", &TorrentFields::events);
        key("primary-mime-type", &TorrentFields::mime_type);
        key("haveUnchecked", &TorrentFields::bytes_unchecked);
        key("manualAnnounceTime", &TorrentFields::manual_announce);
        key("bandwidthPriority", &TorrentFields::bandwidth_priority);
        key("honorsSessionLimits", &TorrentFields::honors_daemon_limits);
        key("group", &TorrentFields::group);
    }
};

/// One of the fields, for a request to name: `&TorrentFields::hash` converts to it.
class TorrentField {
public:
    template <class T>
    TorrentField(T TorrentFields::* member) : TorrentField(*named(key_of(member))) {}

    [[nodiscard]] static std::optional<TorrentField> named(std::string_view key);

    [[nodiscard]] std::string_view key() const;
    /// Counts from 0, and is the same for both names of a field that has two.
    [[nodiscard]] std::size_t member_number() const;
    void write(rpc::Slot slot, TorrentFields const& torrent) const;

    bool operator==(TorrentField const&) const = default;

private:
    explicit TorrentField(std::size_t row) : row_(row) {}

    std::size_t row_;
};

} // namespace quid::api
