// The requests about the daemon as a whole, which Transmission calls the session.
#pragma once

#include "quid/daemon/rpc/schema/settings.hpp"

namespace quid::api {

/// Transmission's settings that Quid lacks, with the one value that describes it.
struct LackingSettings {
    std::int64_t cache_size = 0;
    bool random_peer_port = false;
    bool rename_partial_files = false;
    bool trash_torrent_files = false;

    static constexpr void keys(auto& key) {
        key("cache-size-mb", &LackingSettings::cache_size);
        key("peer-port-random-on-start", &LackingSettings::random_peer_port);
        key("rename-partial-files", &LackingSettings::rename_partial_files);
        key("trash-original-torrent-files", &LackingSettings::trash_torrent_files);
    }
};

/// How Transmission's clients are to print amounts.
struct Units {
    std::vector<std::string> speeds = {"kB/s", "MB/s", "GB/s", "TB/s"};
    std::int64_t speed_step = bytes_per_kb;
    std::vector<std::string> sizes = {"kB", "MB", "GB", "TB"};
    std::int64_t size_step = 1000;
    std::vector<std::string> memory = {"KiB", "MiB", "GiB", "TiB"};
    std::int64_t memory_step = 1024;

    static constexpr void keys(auto& key) {
        key("speed-units", &Units::speeds);
        key("speed-bytes", &Units::speed_step);
        key("size-units", &Units::sizes);
        key("size-bytes", &Units::size_step);
        key("memory-units", &Units::memory);
        key("memory-bytes", &Units::memory_step);
    }
};

struct DaemonFacts {
    /// As they are in force: with the port that was found and a price limit, and without what isolation turns off.
    Settings settings;
    std::string quid_version;
    std::string folder;
    bool isolated = false;
    /// By their switch or their schedule.
    bool alt_speed_active = false;
    std::int64_t standard_price = 0;
    /// The user has set no price limit, so it is the standard price.
    bool max_price_is_standard = false;
    /// Why the torrent store cannot be written, if it cannot.
    std::string store_error;
    std::int64_t download_dir_free_space = 0;

    // For Transmission's clients.
    std::string version;
    std::int64_t rpc_version = 17;
    std::int64_t oldest_rpc_version = 14;
    std::string rpc_semver = "5.3.0";
    std::int64_t blocklist_size = 0;
    Units units;
    LackingSettings lacking;

    static constexpr void keys(auto& key) {
        key.merge(&DaemonFacts::settings);
        key("quid-version", &DaemonFacts::quid_version);
        key("config-dir", &DaemonFacts::folder);
        key("isolated", &DaemonFacts::isolated);
        key("alt-speed-active", &DaemonFacts::alt_speed_active);
        key("standard-price", &DaemonFacts::standard_price);
        key("max-price-is-standard", &DaemonFacts::max_price_is_standard);
        key("store-error", &DaemonFacts::store_error);
        key("download-dir-free-space", &DaemonFacts::download_dir_free_space);
        key("version", &DaemonFacts::version);
        key("rpc-version", &DaemonFacts::rpc_version);
        key("rpc-version-minimum", &DaemonFacts::oldest_rpc_version);
        key("rpc-version-semver", &DaemonFacts::rpc_semver);
        key("blocklist-size", &DaemonFacts::blocklist_size);
        key("units", &DaemonFacts::units);
        key.merge(&DaemonFacts::lacking);
    }
};

struct GetSettings {
    static constexpr Method<DaemonFacts> method{"session-get", Reading::question};
    /// Limits the reply to these keys.
    std::optional<std::vector<std::string>> fields;

    void write_reply(rpc::Slot slot, DaemonFacts const& facts) const;

    static constexpr void keys(auto& key) { key("fields", &GetSettings::fields); }
};

/// New values for some of the settings.
class ChangeSettings {
public:
    static constexpr Method<> method{"session-set"};

    template <class T>
    ChangeSettings& set(T Settings::* member, std::type_identity_t<T> value) {
        values_.*member = std::move(value);
        note(setting_of(member));
        return *this;
    }
    /// Checks the value, and throws rpc::BadArgument. Null switches a limit off.
    void set(Setting const& setting, rpc::Value const& value);

    [[nodiscard]] std::vector<Setting const*> const& changed() const { return changed_; }
    /// Returns what it wrote, which includes the switch of each limit that came without one.
    std::vector<Setting const*> apply_to(Settings& settings) const;

    void write_to(rpc::Slot slot) const;
    void read_from(rpc::Value const& value);

private:
    void note(Setting const& setting);

    Settings values_;
    std::vector<Setting const*> changed_;
};

struct TransferTotals {
    std::int64_t downloaded = 0;
    std::int64_t uploaded = 0;
    std::int64_t spent = 0;
    std::int64_t earned = 0;
    std::int64_t torrents_added = 0;
    std::int64_t starts = 0;
    std::int64_t seconds_running = 0;

    static constexpr void keys(auto& key) {
        key("downloadedBytes", &TransferTotals::downloaded);
        key("uploadedBytes", &TransferTotals::uploaded);
        key("spent", &TransferTotals::spent);
        key("earned", &TransferTotals::earned);
        key("filesAdded", &TransferTotals::torrents_added);
        key("sessionCount", &TransferTotals::starts);
        key("secondsActive", &TransferTotals::seconds_running);
    }
};

/// Whether other members can connect to this daemon. `through_nat` needs the tracker to have both sides dial.
enum class Reach { direct, through_nat, outgoing_only, unknown };

constexpr auto names_of(Reach /*any*/) {
    using enum Reach;
    return std::to_array<Named<Reach>>(
        {{direct, "direct"}, {through_nat, "through-nat"}, {outgoing_only, "outgoing-only"}});
}

struct DaemonStats {
    std::int64_t torrents = 0;
    std::int64_t running_torrents = 0;
    std::int64_t stopped_torrents = 0;
    std::int64_t download_rate = 0;
    std::int64_t upload_rate = 0;
    std::int64_t spent_today = 0;
    TransferTotals since_start;
    TransferTotals ever;
    Reach reach = Reach::unknown;
    /// The same in sentences, with what the user can do.
    std::string reach_message;
    /// Its URL. Empty while none is used.
    std::string member_tracker;
    std::string member_tracker_error;

    static constexpr void keys(auto& key) {
        key("torrentCount", &DaemonStats::torrents);
        key("activeTorrentCount", &DaemonStats::running_torrents);
        key("pausedTorrentCount", &DaemonStats::stopped_torrents);
        key("downloadSpeed", &DaemonStats::download_rate);
        key("uploadSpeed", &DaemonStats::upload_rate);
        key("spentToday", &DaemonStats::spent_today);
        key("current-stats", &DaemonStats::since_start);
        key("cumulative-stats", &DaemonStats::ever);
        key("reach", &DaemonStats::reach);
        key("reachMessage", &DaemonStats::reach_message);
        key("memberTracker", &DaemonStats::member_tracker);
        key("memberTrackerError", &DaemonStats::member_tracker_error);
    }
};

struct GetStats : Nothing {
    static constexpr Method<DaemonStats> method{"session-stats", Reading::question};
};

struct Shutdown : Nothing {
    static constexpr Method<> method{"session-close"};
};

struct PortStatus {
    /// What the community's tracker has found, or else whether a peer has connected in since the start.
    bool is_open = false;

    static constexpr void keys(auto& key) { key("port-is-open", &PortStatus::is_open); }
};

struct TestPort : Nothing {
    static constexpr Method<PortStatus> method{"port-test", Reading::question};
};

struct FreeSpace {
    std::string path;
    std::int64_t free_bytes = 0;
    std::int64_t total_bytes = 0;

    static constexpr void keys(auto& key) {
        key("path", &FreeSpace::path);
        key("size-bytes", &FreeSpace::free_bytes);
        key("total_size", &FreeSpace::total_bytes);
    }
};

struct GetFreeSpace {
    static constexpr Method<FreeSpace> method{"free-space", Reading::question};
    std::string path;

    static constexpr void keys(auto& key) { key("path", &GetFreeSpace::path, mandatory); }
};

// Transmission's methods for features that Quid lacks.

struct BandwidthGroups {
    std::vector<Nothing> groups;

    static constexpr void keys(auto& key) { key("group", &BandwidthGroups::groups); }
};

struct GetGroups : Nothing {
    static constexpr Method<BandwidthGroups> method{"group-get", Reading::question};
};

/// It is always refused, so its arguments do not matter.
struct SetGroup : Nothing {
    static constexpr Method<> method{"group-set", Reading::question};
};

} // namespace quid::api
