// The daemon's settings. The file and the control API share their names and their checks.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

#include <variant>

namespace quid::api {

enum class Encryption { required, preferred, tolerated, unknown };

constexpr auto names_of(Encryption /*any*/) {
    return std::to_array<Named<Encryption>>({{Encryption::required, "required"},
                                             {Encryption::preferred, "preferred"},
                                             {Encryption::tolerated, "tolerated"}});
}

/// Credits per GiB, until the operator changes it. DaemonFacts has the current one.
constexpr std::int64_t standard_price = 1024;

/// settings.cpp says what each one means.
struct Settings {
    Settings();

    std::string download_dir;
    std::string incomplete_dir;
    bool incomplete_dir_enabled = false;
    std::map<std::string, std::string> label_dirs;
    std::string watch_dir;
    bool start_added_torrents = true;
    bool sequential_download = false;

    std::optional<std::int64_t> peer_port;
    std::string interface;
    std::string proxy;
    std::string bank_proxy;
    bool port_forwarding = true;
    bool member_tracker = true;
    bool dht = true;
    bool community_torrents_in_dht = false;
    bool local_discovery = true;
    bool peer_exchange = true;
    bool utp = true;
    Encryption encryption = Encryption::tolerated;
    std::int64_t peer_limit = 500;
    std::int64_t peer_limit_per_torrent = 100;
    std::string blocklist_url;
    bool blocklist = false;
    /// A URL on each line, and an empty line between tiers.
    std::string default_trackers;
    bool scrape_paused_torrents = true;
    std::int64_t rss_interval_minutes = 30;

    std::int64_t speed_limit_down = 100;
    bool speed_limit_down_enabled = false;
    std::int64_t speed_limit_up = 100;
    bool speed_limit_up_enabled = false;
    std::int64_t alt_speed_down = 50;
    std::int64_t alt_speed_up = 50;
    bool alt_speed_enabled = false;
    bool alt_speed_time_enabled = false;
    std::int64_t alt_speed_time_begin = 540;
    std::int64_t alt_speed_time_end = 1020;
    std::int64_t alt_speed_time_day = 127;

    double ratio_limit = 2;
    bool ratio_limit_enabled = false;
    std::int64_t idle_limit = 30;
    bool idle_limit_enabled = false;
    std::optional<std::int64_t> seed_time_limit;

    std::int64_t download_queue_size = 8;
    bool download_queue_enabled = true;
    std::int64_t seed_queue_size = 10;
    bool seed_queue_enabled = false;
    std::int64_t queue_stalled_minutes = 2;
    bool queue_stalled_enabled = true;

    std::optional<std::int64_t> max_price;
    std::optional<std::int64_t> default_budget;
    std::optional<std::int64_t> daily_cap;
    std::map<std::string, std::int64_t> label_caps;

    bool seedbox = false;
    std::int64_t seedbox_space = 0;
    std::int64_t seedbox_budget = 0;
    std::int64_t seedbox_period_minutes = 10'080;
    std::int64_t seedbox_trial_minutes = 10'080;
    std::optional<std::int64_t> seedbox_lowest_price;
    std::optional<std::int64_t> seedbox_highest_price;
    std::string seedbox_dir;

    bool patron = false;
    std::int64_t patron_budget = 0;
    std::int64_t patron_period_minutes = 1440;
    bool patron_catalogue = false;
    std::int64_t patron_most_seeders = 3;
    std::int64_t patron_least_age_days = 7;

    std::string added_script;
    bool added_script_enabled = true;
    std::string done_script;
    bool done_script_enabled = true;
    std::string done_seeding_script;
    bool done_seeding_script_enabled = true;
    std::string log_level = "info";

    std::string rpc_address = "127.0.0.1";
    std::optional<std::int64_t> rpc_port;
    std::string rpc_user = "quid";
    std::string rpc_password;
    std::vector<std::string> rpc_hosts;
    std::string rpc_certificate;
    std::string rpc_key;

    /// Whether the schedule asks for the alternative speeds at this local time.
    [[nodiscard]] bool alt_speed_is_scheduled(int weekday, int minute_of_day) const;

    /// Those of all_settings() that the control API shows.
    static void keys(auto& key);
};

struct Setting {
    template <class... T>
    using MemberOf = std::variant<T Settings::*...>;

    std::string_view name;
    MemberOf<bool, std::int64_t, std::optional<std::int64_t>, double, std::string, Encryption, std::vector<std::string>,
             std::map<std::string, std::int64_t>, std::map<std::string, std::string>>
        member;
    std::string_view help;
    /// The range of a number.
    std::int64_t least = 0;
    std::int64_t most = 1'000'000;
    /// Checks a text, and returns its usual form.
    std::string (*tidy)(rpc::Value const&) = nullptr;
    /// A limit counts only while this is on.
    bool Settings::* its_switch = nullptr;
    /// Where the control API also knows it by another name.
    std::string_view transmission_name;

    /// Throws rpc::BadArgument.
    void write(Settings& settings, rpc::Value const& value) const;
    [[nodiscard]] rpc::Json read(Settings const& settings) const;
    /// The control API cannot show or change its own settings.
    [[nodiscard]] bool is_file_only() const { return name.starts_with("rpc-"); }
};

[[nodiscard]] std::span<Setting const> all_settings();
/// Ignores letter case, and takes '_' for '-'. A refusal suggests the nearest name.
[[nodiscard]] Result<Setting const*> find_setting(std::string_view name);
[[nodiscard]] Setting const& setting_of(decltype(Setting::member) member);

/// Setting a limit switches it on, unless its switch was `given` too. Returns `given` and the switches that it set.
std::vector<Setting const*> switch_limits_on(Settings& settings, std::vector<Setting const*> const& given);

/// An absolute path with no slash at its end. It may start with "~/".
/// A refusal calls it `name`.
[[nodiscard]] std::string absolute_path(std::string text, std::string_view name);

void Settings::keys(auto& key) {
    for (auto const& setting : all_settings()) {
        for (auto const name : {setting.name, setting.transmission_name}) {
            if (!name.empty() && !setting.is_file_only()) {
                std::visit([&](auto member) { key(name, member, nullable); }, setting.member);
            }
        }
    }
}

} // namespace quid::api
