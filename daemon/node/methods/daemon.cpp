// The methods about the daemon as a whole.
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <nlohmann/json.hpp>

namespace quid::node {
namespace {

/// Where Transmission's name for a setting is not the file's.
constexpr auto transmission_names = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"seedRatioLimit", "seed-ratio-limit"}, {"seedRatioLimited", "seed-ratio-limit-enabled"}});

/// Transmission's settings that Quid lacks, with the one value that describes it.
rpc::Json const& fixed_settings() {
    static rpc::Json const fixed{
        {"blocklist-enabled", false},
        {"blocklist-url", ""},
        {"cache-size-mb", 0},
        {"default-trackers", ""},
        {"incomplete-dir", ""},
        {"incomplete-dir-enabled", false},
        {"peer-port-random-on-start", false},
        {"rename-partial-files", false},
        {"trash-original-torrent-files", false},
    };
    return fixed;
}

constexpr auto off_when_isolated =
    std::to_array<std::string_view>({"dht-enabled", "lpd-enabled", "port-forwarding-enabled"});

/// Of the nearest folder that exists: the download folder is made with the first torrent.
std::filesystem::space_info space_near(std::filesystem::path folder) {
    std::error_code error;
    while (!exists(folder, error) && folder.has_relative_path()) {
        folder = folder.parent_path();
    }
    return space(folder, error);
}

rpc::Json session_facts(Library& library) {
    rpc::Json const sizes{"kB", "MB", "GB", "TB"};
    return {
        {"version", "4.0.6 (Quid " QUID_VERSION ")"},
        {"quid-version", QUID_VERSION},
        {"rpc-version", 17},
        {"rpc-version-minimum", 14},
        {"rpc-version-semver", "5.3.0"},
        {"config-dir", library.folder().string()},
        {"peer-port", library.network().port},
        {"isolated", library.network().route.loopback_only},
        {"alt-speed-active", library.network().alt_speed},
        {"standard-price", count(Price::standard)},
        {"store-error", library.store_error()},
        {"blocklist-size", 0},
        {"download-dir-free-space", static_cast<std::int64_t>(space_near(library.settings().download_dir).available)},
        {"units",
         {{"speed-units", {"kB/s", "MB/s", "GB/s", "TB/s"}},
          {"speed-bytes", bytes_per_kb},
          {"size-units", sizes},
          {"size-bytes", 1000},
          {"memory-units", {"KiB", "MiB", "GiB", "TiB"}},
          {"memory-bytes", 1024}}}};
}

rpc::Json session_values(Library& library) {
    auto values = fixed_settings();
    for (auto const& setting : all_settings()) {
        if (!setting.is_file_only()) {
            values[setting.name] = setting.read(library.settings());
        }
    }
    for (auto const& [theirs, ours] : transmission_names) {
        values[theirs] = values[ours];
    }
    for (auto const name : off_when_isolated) {
        values[name] = values[name] == true && !library.network().route.loopback_only;
    }
    values.update(session_facts(library));
    return values;
}

Result<rpc::Json> get_session(Library& library, rpc::Value const& arguments) {
    auto values = session_values(library);
    auto const fields = arguments.find("fields");
    if (!fields) {
        return values;
    }
    auto chosen = rpc::Json::object();
    for (auto const& field : fields->texts()) {
        if (values.contains(field)) {
            chosen[field] = values[field];
        }
    }
    return chosen;
}

Result<Setting const*> writable_setting(std::string_view name) {
    for (auto const& [theirs, ours] : transmission_names) {
        name = name == theirs ? ours : name;
    }
    QUID_TRY(setting, find_setting(name));
    if (setting->is_file_only()) {
        return fail("{} cannot be changed while the daemon runs: edit settings.toml and restart it", name);
    }
    return setting;
}

Result<rpc::Json> set_session(Library& library, rpc::Value const& arguments) {
    auto settings = library.settings();
    std::vector<Setting const*> changed;
    for (auto const& value : arguments.members()) {
        if (auto const fixed = fixed_settings().find(value.name()); fixed != fixed_settings().end()) {
            if (fixed->is_boolean() ? value.flag() : value.json() != *fixed) {
                value.refuse("is not supported by Quid");
            }
            continue;
        }
        QUID_TRY(setting, writable_setting(value.name()));
        if (library.network().route.loopback_only && std::ranges::count(off_when_isolated, setting->name) > 0 &&
            value.flag()) {
            value.refuse("cannot be turned on while the daemon runs with --isolated");
        }
        setting->write(settings, value);
        changed.push_back(setting);
    }
    QUID_CHECK(library.change_settings(settings, changed));
    return rpc::Json();
}

rpc::Json stats_since(Lifetime const& now, Lifetime const& start) {
    return {{"downloadedBytes", now.downloaded - start.downloaded},
            {"uploadedBytes", now.uploaded - start.uploaded},
            {"spent", count(now.spent - start.spent)},
            {"earned", count(now.earned - start.earned)},
            {"filesAdded", now.torrents_added - start.torrents_added},
            {"sessionCount", now.starts - start.starts},
            {"secondsActive", (now.running - start.running) / std::chrono::seconds(1)}};
}

Result<rpc::Json> session_stats(Library& library, rpc::Value const& /*arguments*/) {
    std::int64_t down = 0;
    std::int64_t up = 0;
    for (auto const* const torrent : library.queue()) {
        down += torrent->download_rate();
        up += torrent->upload_rate();
    }
    auto const running = std::ranges::count_if(library.queue(), &Torrent::is_running);
    auto const lifetime = library.lifetime();
    return rpc::Json{{"torrentCount", library.queue().size()},
                     {"activeTorrentCount", running},
                     {"pausedTorrentCount", std::ssize(library.queue()) - running},
                     {"downloadSpeed", down},
                     {"uploadSpeed", up},
                     {"spentToday", count(library.trading().spent_today())},
                     {"current-stats", stats_since(lifetime, library.lifetime_at_start())},
                     {"cumulative-stats", stats_since(lifetime, {})}};
}

Result<rpc::Json> free_space(rpc::Json const& request) {
    auto const path = rpc::Value(request)["path"];
    auto const space = space_near(absolute_path(path));
    return rpc::Json{{"path", path.text()},
                     {"size-bytes", static_cast<std::int64_t>(space.available)},
                     {"total_size", static_cast<std::int64_t>(space.capacity)}};
}

/// It asks no outside service, which would learn the user's address.
Result<rpc::Json> test_port(Library& library, rpc::Value const& /*arguments*/) {
    return rpc::Json{{"port-is-open", library.has_had_incoming_peer()}};
}

} // namespace

void add_session_methods(rpc::Methods& methods, Library& library) {
    methods.add("session-get", locked(library, get_session));
    methods.add("session-set", locked(library, set_session));
    methods.add("session-stats", locked(library, session_stats));
    methods.add("port-test", locked(library, test_port));
    methods.add("free-space", free_space);
    methods.add("group-get", [](rpc::Json const&) { return rpc::Json{{"group", rpc::Json::array()}}; });
    methods.add("group-set", [](rpc::Json const&) { return fail("bandwidth groups are not supported by Quid"); });
    methods.add("blocklist-update", [](rpc::Json const&) { return fail("blocklists are not supported by Quid"); });
}

} // namespace quid::node
