// What torrent-get tells of a torrent. Sizes are bytes, rates are bytes a second, and amounts are credits.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

/// `finished` is stopped by a seeding limit.
enum class TorrentState { downloading, waiting, checking, moving, queued, seeding, finished, paused, unknown };

constexpr auto names_of(TorrentState /*any*/) {
    using enum TorrentState;
    return std::to_array<Named<TorrentState>>({{downloading, "downloading"},
                                               {waiting, "waiting"},
                                               {checking, "checking"},
                                               {moving, "moving"},
                                               {queued, "queued"},
                                               {seeding, "seeding"},
                                               {finished, "finished"},
                                               {paused, "paused"}});
}

enum class WaitReason {
    none,
    no_peers,
    no_source,
    sellers_busy,
    price_above_limit,
    pieces_in_dispute,
    coins_tied_up,
    budget_used,
    spending_cap,
    no_credit,
    bank_unreachable,
    account_frozen,
    superseded,
    not_a_member,
    wallet_locked,
    pieces_too_large,
    sellers_too_old,
    sellers_too_new,
    paid_before,
    internal_error,
    disk,
    data_missing,
    file_conflict,
    sold_elsewhere,
    interface_down,
    sellers_banned,
    key_overdue,
    no_pass,
    arbiter_unreachable,
    wrong_clock,
    bank_limit,
    refused,
    unknown
};

constexpr auto names_of(WaitReason /*any*/) {
    using enum WaitReason;
    return std::to_array<Named<WaitReason>>({{none, ""},
                                             {no_peers, "no-peers"},
                                             {no_source, "no-source"},
                                             {sellers_busy, "sellers-busy"},
                                             {price_above_limit, "price-above-limit"},
                                             {pieces_in_dispute, "pieces-in-dispute"},
                                             {coins_tied_up, "coins-tied-up"},
                                             {budget_used, "budget-used"},
                                             {spending_cap, "spending-cap"},
                                             {no_credit, "no-credit"},
                                             {bank_unreachable, "bank-unreachable"},
                                             {account_frozen, "account-frozen"},
                                             {superseded, "superseded"},
                                             {not_a_member, "not-a-member"},
                                             {wallet_locked, "wallet-locked"},
                                             {pieces_too_large, "pieces-too-large"},
                                             {sellers_too_old, "sellers-too-old"},
                                             {sellers_too_new, "sellers-too-new"},
                                             {paid_before, "paid-before"},
                                             {internal_error, "internal-error"},
                                             {disk, "disk"},
                                             {data_missing, "data-missing"},
                                             {file_conflict, "file-conflict"},
                                             {sold_elsewhere, "sold-elsewhere"},
                                             {interface_down, "interface-down"},
                                             {sellers_banned, "sellers-banned"},
                                             {key_overdue, "key-overdue"},
                                             {no_pass, "no-pass"},
                                             {arbiter_unreachable, "arbiter-unreachable"},
                                             {wrong_clock, "wrong-clock"},
                                             {bank_limit, "bank-limit"},
                                             {refused, "refused"}});
}

/// What the user can say to a torrent that waits for it. Each is named after its command.
enum class Remedy { keep_both, replace, buy_again, recheck, unknown };

constexpr auto names_of(Remedy /*any*/) {
    using enum Remedy;
    return std::to_array<Named<Remedy>>(
        {{keep_both, "keep-both"}, {replace, "replace"}, {buy_again, "buy-again"}, {recheck, "recheck"}});
}

enum class SaleMode { ordinary, priority, paid, unknown };

constexpr auto names_of(SaleMode /*any*/) {
    using enum SaleMode;
    return std::to_array<Named<SaleMode>>({{ordinary, "ordinary"}, {priority, "priority"}, {paid, "paid"}});
}

/// What we do with a peer.
enum class PeerTrade { free, barter, buying, selling, unknown };

constexpr auto names_of(PeerTrade /*any*/) {
    using enum PeerTrade;
    return std::to_array<Named<PeerTrade>>(
        {{free, "free"}, {barter, "barter"}, {buying, "buying"}, {selling, "selling"}});
}

// These travel as Transmission's numbers.
enum class TransmissionStatus { stopped, check_queued, checking, download_queued, downloading, seed_queued, seeding };
enum class ErrorSource { none = 0, tracker = 2, this_machine = 3 };
enum class SeedLimitMode { as_settings, own, unlimited };
enum class FilePriority { low = -1, normal = 0, high = 1 };
enum class AnnounceState { idle = 0, waiting = 1, active = 3 };

/// The letters of `piece_origins`.
enum class PieceLetter : char { missing = '.', free = 'f', bartered = 'b', bought = '$' };

/// For `eta` and `eta_idle`.
constexpr std::int64_t no_eta = -1;
constexpr std::int64_t unknown_eta = -2;

struct TorrentFile {
    std::string name;
    std::int64_t length = 0;
    std::int64_t bytes_completed = 0;

    static constexpr void keys(auto& key) {
        key("name", &TorrentFile::name);
        key("length", &TorrentFile::length);
        key("bytesCompleted", &TorrentFile::bytes_completed);
    }
};

struct FileStats {
    std::int64_t bytes_completed = 0;
    bool wanted = true;
    FilePriority priority{};

    static constexpr void keys(auto& key) {
        key("bytesCompleted", &FileStats::bytes_completed);
        key("wanted", &FileStats::wanted);
        key("priority", &FileStats::priority);
    }
};

/// The counts are for this connection.
struct Peer {
    std::string address;
    std::int64_t port = 0;
    std::string client_name;
    std::string flags;
    double progress = 0;
    std::int64_t download_rate = 0;
    std::int64_t upload_rate = 0;
    bool is_downloading_from = false;
    bool is_uploading_to = false;
    bool is_encrypted = false;
    bool is_incoming = false;
    bool is_utp = false;
    bool chokes_us = false;
    bool interests_us = false;
    bool is_choked = false;
    bool is_interested = false;

    bool is_member = false;
    /// The short name under which it trades this week. Empty until it has shown its pass.
    std::string member;
    PeerTrade trade{};
    /// What it asks.
    std::optional<std::int64_t> price;
    std::int64_t spent = 0;
    std::int64_t earned = 0;
    std::int64_t free_bytes = 0;
    std::int64_t bought_bytes = 0;
    std::int64_t bartered_bytes = 0;
    std::int64_t given_bytes = 0;
    std::int64_t sold_bytes = 0;
    std::int64_t bartered_away_bytes = 0;

    static constexpr void keys(auto& key) {
        key("address", &Peer::address);
        key("port", &Peer::port);
        key("clientName", &Peer::client_name);
        key("flagStr", &Peer::flags);
        key("progress", &Peer::progress);
        key("rateToClient", &Peer::download_rate);
        key("rateToPeer", &Peer::upload_rate);
        key("isDownloadingFrom", &Peer::is_downloading_from);
        key("isUploadingTo", &Peer::is_uploading_to);
        key("isEncrypted", &Peer::is_encrypted);
        key("isIncoming", &Peer::is_incoming);
        key("isUTP", &Peer::is_utp);
        key("clientIsChoked", &Peer::chokes_us);
        key("clientIsInterested", &Peer::interests_us);
        key("peerIsChoked", &Peer::is_choked);
        key("peerIsInterested", &Peer::is_interested);
        key("isMember", &Peer::is_member);
        key("member", &Peer::member);
        key("trade", &Peer::trade);
        key("price", &Peer::price, nullable);
        key("spent", &Peer::spent);
        key("earned", &Peer::earned);
        key("freeBytes", &Peer::free_bytes);
        key("boughtBytes", &Peer::bought_bytes);
        key("barteredBytes", &Peer::bartered_bytes);
        key("givenBytes", &Peer::given_bytes);
        key("soldBytes", &Peer::sold_bytes);
        key("barteredAwayBytes", &Peer::bartered_away_bytes);
    }
};

/// How many of the connected peers were found in each way.
struct PeerSources {
    std::int64_t cache = 0;
    std::int64_t dht = 0;
    std::int64_t incoming = 0;
    std::int64_t local_discovery = 0;
    std::int64_t handshake = 0;
    std::int64_t peer_exchange = 0;
    std::int64_t tracker = 0;

    static constexpr void keys(auto& key) {
        key("fromCache", &PeerSources::cache);
        key("fromDht", &PeerSources::dht);
        key("fromIncoming", &PeerSources::incoming);
        key("fromLpd", &PeerSources::local_discovery);
        key("fromLtep", &PeerSources::handshake);
        key("fromPex", &PeerSources::peer_exchange);
        key("fromTracker", &PeerSources::tracker);
    }
};

struct TrackerAddress {
    std::int64_t id = 0;
    std::int64_t tier = 0;
    std::string announce;
    std::string scrape;
    std::string host;
    std::string sitename;

    static constexpr void keys(auto& key) {
        key("id", &TrackerAddress::id);
        key("tier", &TrackerAddress::tier);
        key("announce", &TrackerAddress::announce);
        key("scrape", &TrackerAddress::scrape);
        key("host", &TrackerAddress::host);
        key("sitename", &TrackerAddress::sitename);
    }
};

struct TrackerStats {
    TrackerAddress address;
    AnnounceState announce_state{};
    bool has_announced = false;
    bool is_backup = false;
    bool announce_succeeded = false;
    std::string announce_result;
    bool announce_timed_out = false;
    UnixTime announced = 0;
    UnixTime announce_started = 0;
    std::int64_t announce_peers = 0;
    UnixTime next_announce = 0;
    /// Below zero if the tracker has not said.
    std::int64_t seeders = -1;
    std::int64_t leechers = -1;
    std::int64_t downloads = -1;

    // Quid never scrapes: the counts come with the announces.
    AnnounceState scrape_state{};
    bool has_scraped = false;
    bool scrape_succeeded = false;
    std::string scrape_result;
    bool scrape_timed_out = false;
    UnixTime scraped = 0;
    UnixTime scrape_started = 0;
    UnixTime next_scrape = 0;

    static constexpr void keys(auto& key) {
        key.merge(&TrackerStats::address);
        key("announceState", &TrackerStats::announce_state);
        key("hasAnnounced", &TrackerStats::has_announced);
        key("isBackup", &TrackerStats::is_backup);
        key("lastAnnounceSucceeded", &TrackerStats::announce_succeeded);
        key("lastAnnounceResult", &TrackerStats::announce_result);
        key("lastAnnounceTimedOut", &TrackerStats::announce_timed_out);
        key("lastAnnounceTime", &TrackerStats::announced);
        key("lastAnnounceStartTime", &TrackerStats::announce_started);
        key("lastAnnouncePeerCount", &TrackerStats::announce_peers);
        key("nextAnnounceTime", &TrackerStats::next_announce);
        key("seederCount", &TrackerStats::seeders);
        key("leecherCount", &TrackerStats::leechers);
        key("downloadCount", &TrackerStats::downloads);
        key("scrapeState", &TrackerStats::scrape_state);
        key("hasScraped", &TrackerStats::has_scraped);
        key("lastScrapeSucceeded", &TrackerStats::scrape_succeeded);
        key("lastScrapeResult", &TrackerStats::scrape_result);
        key("lastScrapeTimedOut", &TrackerStats::scrape_timed_out);
        key("lastScrapeTime", &TrackerStats::scraped);
        key("lastScrapeStartTime", &TrackerStats::scrape_started);
        key("nextScrapeTime", &TrackerStats::next_scrape);
    }
};

struct TorrentEvent {
    UnixTime time = 0;
    /// A sentence for people.
    std::string text;
    bool is_warning = false;

    static constexpr void keys(auto& key) {
        key("time", &TorrentEvent::time);
        key("text", &TorrentEvent::text);
        key("isWarning", &TorrentEvent::is_warning);
    }
};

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
    std::int64_t total_size = 0;
    std::int64_t file_count = 0;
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

    std::vector<std::string> labels;
    /// 0 or 1 for each file.
    std::vector<int> wanted;
    std::vector<FilePriority> priorities;
    bool sequential = false;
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
    std::int64_t bandwidth_priority = 0;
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
        key("totalSize", &TorrentFields::total_size);
        key("file-count", &TorrentFields::file_count);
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
