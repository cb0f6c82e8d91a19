#include "quid/daemon/rpc/schema/settings.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/route.hpp"
#include "quid/daemon/rpc/schema/peer_settings.hpp"

#include <fmt/format.h>
#include <net/if.h>
#include <nlohmann/json.hpp>

#include <filesystem>

namespace quid::api {
namespace {

std::string home_folder() {
    char const* const home = std::getenv("HOME");
    return home != nullptr && *home == '/' ? home : "/var/lib/quid";
}

std::string path_of(rpc::Value const& value) {
    return absolute_path(value.text(), value.name());
}

std::string path_or_nothing(rpc::Value const& value) {
    return trim(value.text()).empty() ? "" : path_of(value);
}

std::string log_level_choice(rpc::Value const& value) {
    constexpr auto levels = std::to_array<std::string_view>({"debug", "info", "warning", "error"});
    auto const level = find_name(levels, value.text());
    if (level == levels.size()) {
        refuse_name(value, levels);
    }
    return std::string(levels.at(level));
}

std::string interface_name(rpc::Value const& value) {
    std::string name(trim(value.text()));
    if (name.size() >= IF_NAMESIZE || name.find_first_of(" ,:/[]") != std::string::npos || http::is_ip_address(name)) {
        value.refuse("must be the name of a network interface, such as tun0");
    }
    return name;
}

template <Result<http::Proxy> (*Parse)(std::string_view)>
std::string proxy_url(rpc::Value const& value) {
    std::string url(trim(value.text()));
    if (auto const proxy = Parse(url); !url.empty() && !proxy) {
        value.refuse("is not valid: " + proxy.error().message);
    }
    return url;
}

std::string listening_address(rpc::Value const& value) {
    auto address = lower_case(trim(value.text()));
    if (address != "localhost" && !http::is_ip_address(address)) {
        value.refuse("must be an IP address, such as 0.0.0.0");
    }
    return address;
}

Setting text_setting(std::string_view name, std::string Settings::* member, std::string (*tidy)(rpc::Value const&),
                     std::string_view help) {
    return {.name = name, .member = member, .help = help, .tidy = tidy};
}

Setting switched_by(bool Settings::* its_switch, Setting limit) {
    limit.its_switch = its_switch;
    return limit;
}

Setting also_named(std::string_view transmission_name, Setting setting) {
    setting.transmission_name = transmission_name;
    return setting;
}

std::vector<Setting> make_settings_table() {
    using S = Settings;
    constexpr auto most_credits = credits_range.most;
    constexpr auto max_speed_limit = speed_range.most;
    constexpr auto last_minute = 24 * 60 - 1;
    return {
        text_setting("download-dir", &S::download_dir, path_of, "Where torrents are saved"),
        switched_by(&S::incomplete_dir_enabled, text_setting("incomplete-dir", &S::incomplete_dir, path_or_nothing,
                                                             "Where torrents lie until they are complete")),
        {"incomplete-dir-enabled", &S::incomplete_dir_enabled},
        {"label-dirs", &S::label_dirs, R"(Where each label's torrents are saved, as in { tv = "/srv/tv" })"},
        text_setting("watch-dir", &S::watch_dir, path_or_nothing,
                     "A folder whose .torrent and .magnet files are added"),
        {"start-added-torrents", &S::start_added_torrents, "Whether new torrents start at once"},
        {"sequential-download", &S::sequential_download, "Whether new torrents fetch their pieces in order"},
        {"rss-interval-minutes", &S::rss_interval_minutes, "How often each RSS feed is read", 1, 10'080},

        {"peer-port", &S::peer_port, "The port for peers. Unset, the first free one from 51413", 1, 65535},
        text_setting("interface", &S::interface, interface_name, "The only network interface to use, such as tun0"),
        text_setting("proxy", &S::proxy, proxy_url<http::Proxy::parse>,
                     "socks5://[USER:PASSWORD@]HOST:PORT, or the same with http://"),
        text_setting("bank-proxy", &S::bank_proxy, proxy_url<http::Proxy::parse_for_bank>,
                     "A proxy for bank and arbiter only, such as Tor's socks5://127.0.0.1:9050"),
        {"port-forwarding-enabled", &S::port_forwarding, "Ask the router to forward the port (UPnP and NAT-PMP)"},
        {"member-tracker-enabled", &S::member_tracker, "Find other members through the community's tracker"},
        {"dht-enabled", &S::dht, "Find peers in the DHT"},
        {"community-torrents-in-dht", &S::community_torrents_in_dht,
         "Announce the community's own torrents in the DHT and on the local network too"},
        {"lpd-enabled", &S::local_discovery, "Find peers on the local network"},
        {"pex-enabled", &S::peer_exchange, "Find peers through other peers"},
        {"utp-enabled", &S::utp, "Connect by uTP as well as TCP"},
        {"encryption", &S::encryption, "required, preferred or tolerated"},
        {"peer-limit-global", &S::peer_limit, "The most connections in all", 2, 65535},
        {"peer-limit-per-torrent", &S::peer_limit_per_torrent, "The most connections of one torrent", 2, 65535},
        switched_by(&S::blocklist, text_setting("blocklist-url", &S::blocklist_url, blocklist_source,
                                                "The URL or file of a list of addresses with which not to connect")),
        {"blocklist-enabled", &S::blocklist},
        text_setting("default-trackers", &S::default_trackers, tracker_lines,
                     "Trackers for every public torrent, with a URL on each line"),
        {"scrape-paused-torrents-enabled", &S::scrape_paused_torrents,
         "Ask trackers how many peers a paused torrent has"},

        switched_by(&S::speed_limit_down_enabled,
                    {"speed-limit-down", &S::speed_limit_down, "The download limit in kB/s", 0, max_speed_limit}),
        {"speed-limit-down-enabled", &S::speed_limit_down_enabled},
        switched_by(&S::speed_limit_up_enabled,
                    {"speed-limit-up", &S::speed_limit_up, "The upload limit in kB/s", 0, max_speed_limit}),
        {"speed-limit-up-enabled", &S::speed_limit_up_enabled},
        // These are set ahead of their use, by the switch or the schedule, so setting them switches nothing.
        {"alt-speed-down", &S::alt_speed_down, "The alternative limits in kB/s", 0, max_speed_limit},
        {"alt-speed-up", &S::alt_speed_up, "", 0, max_speed_limit},
        {"alt-speed-enabled", &S::alt_speed_enabled},
        {"alt-speed-time-begin", &S::alt_speed_time_begin, "Their schedule, in minutes after midnight", 0, last_minute},
        {"alt-speed-time-end", &S::alt_speed_time_end, "", 0, last_minute},
        {"alt-speed-time-enabled", &S::alt_speed_time_enabled},
        {"alt-speed-time-day", &S::alt_speed_time_day, "Its days, as a sum: Sunday 1, Monday 2, up to Saturday 64", 0,
         127},

        also_named("seedRatioLimit", switched_by(&S::ratio_limit_enabled,
                                                 {"seed-ratio-limit", &S::ratio_limit, "Stop seeding at this ratio"})),
        also_named("seedRatioLimited", {"seed-ratio-limit-enabled", &S::ratio_limit_enabled}),
        switched_by(&S::idle_limit_enabled,
                    {"idle-seeding-limit", &S::idle_limit, "Stop seeding after this many idle minutes"}),
        {"idle-seeding-limit-enabled", &S::idle_limit_enabled},
        {"seed-time-limit", &S::seed_time_limit, "Stop after this many minutes of seeding. Unset, never"},

        switched_by(&S::download_queue_enabled,
                    {"download-queue-size", &S::download_queue_size, "How many torrents download at once"}),
        {"download-queue-enabled", &S::download_queue_enabled},
        switched_by(&S::seed_queue_enabled, {"seed-queue-size", &S::seed_queue_size, "How many torrents seed at once"}),
        {"seed-queue-enabled", &S::seed_queue_enabled},
        switched_by(&S::queue_stalled_enabled, {"queue-stalled-minutes", &S::queue_stalled_minutes,
                                                "A torrent idle for this long takes no place in a queue", 1}),
        {"queue-stalled-enabled", &S::queue_stalled_enabled},

        {"max-price", &S::max_price,
         "The most credits per GiB to pay, unless a torrent has its own limit. Unset, the standard price", 0,
         price_range.most},
        {"default-budget", &S::default_budget, "The most that a paid torrent spends without a budget of its own", 0,
         most_credits},
        {"daily-cap", &S::daily_cap, "The most credits to spend in a day (UTC)", 0, most_credits},
        {"label-caps", &S::label_caps, "The most that each label's torrents spend together, as in { tv = 5000 }", 0,
         most_credits},

        {"seedbox-enabled", &S::seedbox, "Buy the catalogue's wanted torrents, and sell them again"},
        {"seedbox-space", &S::seedbox_space, "The MiB that the seedbox may fill", 0, std::int64_t{1} << 40},
        {"seedbox-budget", &S::seedbox_budget, "The most credits that it spends in one period", 0, most_credits},
        {"seedbox-period-minutes", &S::seedbox_period_minutes, "That period", 1},
        {"seedbox-trial-minutes", &S::seedbox_trial_minutes, "How long a torrent may earn nothing before it is dropped",
         1},
        {"seedbox-lowest-price", &S::seedbox_lowest_price,
         "The fewest credits per GiB that it asks. Unset, half of a torrent's usual price", 0, price_range.most},
        {"seedbox-highest-price", &S::seedbox_highest_price, "The most. Unset, a torrent's usual price", 0,
         price_range.most},
        text_setting("seedbox-dir", &S::seedbox_dir, path_or_nothing,
                     "Where its torrents go. Empty, a folder Quid seedbox in download-dir"),

        {"patron-enabled", &S::patron, "Pay members a wage for keeping rare torrents"},
        {"patron-budget", &S::patron_budget, "The most credits that the patron spends in one period", 0, most_credits},
        {"patron-period-minutes", &S::patron_period_minutes, "That period", 1, 525'600},
        {"patron-catalogue", &S::patron_catalogue, "It also looks after the catalogue's rare torrents"},
        {"patron-most-seeders", &S::patron_most_seeders, "A torrent with more seeders is not rare", 1, 20},
        {"patron-least-age-days", &S::patron_least_age_days, "It leaves newer entries alone", 0, 36'500},

        text_setting("script-torrent-added-filename", &S::added_script, path_or_nothing,
                     "A program to run for each new torrent"),
        {"script-torrent-added-enabled", &S::added_script_enabled},
        text_setting("script-torrent-done-filename", &S::done_script, path_or_nothing,
                     "A program to run when a download is complete"),
        {"script-torrent-done-enabled", &S::done_script_enabled},
        text_setting("script-torrent-done-seeding-filename", &S::done_seeding_script, path_or_nothing,
                     "A program to run when a limit ends the seeding"),
        {"script-torrent-done-seeding-enabled", &S::done_seeding_script_enabled},
        text_setting("log-level", &S::log_level, log_level_choice, "debug, info, warning or error"),

        text_setting("rpc-address", &S::rpc_address, listening_address,
                     "Where the control API listens. Beyond loopback it uses TLS"),
        {"rpc-port", &S::rpc_port, "Its port. Unset, the first free one from 9091", 1, 65535},
        {"rpc-user", &S::rpc_user, "Its user and password. With no password here, one is generated"},
        {"rpc-password", &S::rpc_password},
        {"rpc-hosts", &S::rpc_hosts, "The names by which clients may call this machine, beside IP addresses"},
        text_setting("rpc-certificate", &S::rpc_certificate, path_or_nothing,
                     "PEM files for TLS, in place of a self-signed certificate"),
        text_setting("rpc-key", &S::rpc_key, path_or_nothing, ""),
    };
}

/// Reads a value of whichever type the setting has.
struct SettingReader {
    Setting const& setting;
    rpc::Value const& value;

    void operator()(bool& into) const { into = value.flag(); }
    void operator()(std::int64_t& into) const { into = value.integer(setting.least, setting.most); }
    void operator()(std::optional<std::int64_t>& into) const {
        into = value.is_null() ? std::nullopt : std::optional(value.integer(setting.least, setting.most));
    }
    void operator()(double& into) const { into = value.number(0, static_cast<double>(setting.most)); }
    void operator()(std::string& into) const { into = setting.tidy != nullptr ? setting.tidy(value) : value.text(); }
    void operator()(Encryption& into) const { read_value(value, into, Reading::change); }
    void operator()(std::vector<std::string>& into) const { into = value.texts(); }
    void operator()(std::map<std::string, std::int64_t>& into) const {
        into.clear();
        for (auto const& member : value.members()) {
            into[std::string(trim(member.name()))] = member.integer(setting.least, setting.most);
        }
    }
    void operator()(std::map<std::string, std::string>& into) const {
        into.clear();
        for (auto const& member : value.members()) {
            std::string const label(trim(member.name()));
            if (label.empty() || label.find(',') != std::string::npos) {
                value.refuse("must give a folder for each label, and a label is not empty and has no comma");
            }
            into[label] = absolute_path(member.text(), "the folder of the label " + label);
        }
    }
};

} // namespace

Settings::Settings() : download_dir(home_folder() + "/Downloads") {}

bool Settings::alt_speed_is_scheduled(int weekday, int minute_of_day) const {
    constexpr int day = 24 * 60;
    // A stretch that runs past midnight belongs to the day on which it began.
    auto const began_on = minute_of_day >= alt_speed_time_begin ? weekday : (weekday + 6) % 7;
    auto const length = (alt_speed_time_end - alt_speed_time_begin + day - 1) % day + 1;
    return alt_speed_time_enabled && (alt_speed_time_day >> began_on & 1) != 0 &&
           (minute_of_day - alt_speed_time_begin + day) % day < length;
}

void Setting::write(Settings& settings, rpc::Value const& value) const {
    std::visit([&](auto field) { SettingReader{*this, value}(settings.*field); }, member);
}

rpc::Json Setting::read(Settings const& settings) const {
    rpc::Json json;
    std::visit([&](auto field) { write_value(rpc::Slot(json), settings.*field); }, member);
    return json;
}

std::span<Setting const> all_settings() {
    static auto const table = make_settings_table();
    return table;
}

Result<Setting const*> find_setting(std::string_view name) {
    name = name.substr(0, 64);
    auto usual = lower_case(trim(name));
    std::ranges::replace(usual, '_', '-');
    std::vector<std::string_view> names;
    for (auto const& setting : all_settings()) {
        if (setting.name == usual || (!name.empty() && setting.transmission_name == name)) {
            return &setting;
        }
        names.push_back(setting.name);
    }
    return fail("there is no setting {}{}", name, suggest_name(names, usual));
}

Setting const& setting_of(decltype(Setting::member) member) {
    auto const settings = all_settings();
    auto const setting = std::ranges::find(settings, member, &Setting::member);
    if (setting == settings.end()) {
        throw std::logic_error("a member of the settings has no row in their table");
    }
    return *setting;
}

std::vector<Setting const*> switch_limits_on(Settings& settings, std::vector<Setting const*> const& given) {
    auto written = given;
    for (auto const* const limit : given) {
        if (limit->its_switch != nullptr && std::ranges::count(given, &setting_of(limit->its_switch)) == 0) {
            settings.*limit->its_switch = true;
            written.push_back(&setting_of(limit->its_switch));
        }
    }
    return written;
}

std::string absolute_path(std::string text, std::string_view name) {
    if (text == "~" || text.starts_with("~/")) {
        text.replace(0, 1, home_folder());
    }
    if (!text.starts_with('/')) {
        throw rpc::BadArgument(fmt::format("{} must be an absolute path", name));
    }
    auto const path = std::filesystem::path(text).lexically_normal();
    return path.has_filename() ? path : path.parent_path();
}

} // namespace quid::api
