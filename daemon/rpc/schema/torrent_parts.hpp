// What torrent-get tells of a torrent's files, peers, trackers and events.
#pragma once

#include "quid/daemon/rpc/schema/torrent_states.hpp"

namespace quid::api {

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
    /// The community's. It is not among the torrent's own trackers, and cannot be edited.
    bool is_member_tracker = false;
    /// From the setting `default-trackers`. The same holds for it.
    bool is_default = false;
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
        key("isMemberTracker", &TrackerStats::is_member_tracker);
        key("isDefault", &TrackerStats::is_default);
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

} // namespace quid::api
