// The commands about a running daemon as a whole.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/rpc/server.hpp"

#include <nlohmann/json.hpp>

#include <thread>

namespace quid::cli {
namespace {

Result<> stop_daemon(Arguments const& arguments) {
    QUID_CHECK(rpc::Client(arguments.dir()).call(api::Shutdown()));
    while (rpc::daemon_runs_in(arguments.dir())) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return {};
}

Result<> print_remote(Arguments const& arguments) {
    QUID_TRY(feeds, rpc::Client(arguments.dir()).call(api::GetFeeds()));
    QUID_TRY(access, rpc::read_access(arguments.dir()));
    auto const base = access.url.substr(0, access.url.rfind(rpc::rpc_path));
    rpc::Json facts{{"url", access.url}, {"user", access.user}, {"password", access.password}};
    facts["page"] = base + '/';
    facts["torznab"] = base + feeds.torznab;
    facts["apikey"] = feeds.key;
    facts["rss"] = base + feeds.rss;
    if (access.pin) {
        facts["pin"] = to_hex(*access.pin);
    }
    if (arguments.has("--json")) {
        print_json(facts);
        return {};
    }
    Table table({"", ""});
    for (auto const* const key : {"page", "url", "user", "password", "pin", "torznab", "apikey", "rss"}) {
        if (facts.contains(key)) {
            table.add({key, facts[key]});
        }
    }
    table.print();
    return {};
}

Result<> print_network(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(stats, daemon.call(api::GetStats()));
    QUID_TRY(facts, daemon.call(api::GetSettings()));
    auto const port = facts.settings.peer_port.value_or(0);
    if (arguments.has("--json")) {
        print_json(rpc::Json{{"port", port},
                             {"reach", name_of(stats.reach)},
                             {"message", stats.reach_message},
                             {"tracker", stats.member_tracker},
                             {"tracker_error", stats.member_tracker_error}});
        return {};
    }
    say("{}", stats.reach_message);
    if (!stats.member_tracker_error.empty()) {
        say("Trouble with the community's tracker: {}", stats.member_tracker_error);
    } else if (!stats.member_tracker.empty()) {
        say("The community's tracker is at {}", stats.member_tracker);
    }
    return {};
}

/// "tv=/srv/tv,films=/srv/films". A folder's name may have commas and equals signs.
rpc::Json typed_folders(std::string const& text) {
    auto table = rpc::Json::object();
    std::string label;
    for (auto const& entry : split(text, ',')) {
        auto const equals = entry.find('=');
        if (!table.empty() && (equals == std::string::npos || entry.find('/') < equals)) {
            table[label] = table[label].get<std::string>() + ',' + entry;
        } else {
            label = entry.substr(0, equals);
            table[label] = equals == std::string::npos ? "" : std::string(trim(entry.substr(equals + 1)));
        }
    }
    return table;
}

/// What a user types for a setting of that type, as JSON. The daemon judges it.
rpc::Json typed_setting(api::Setting const& setting, std::string const& text) {
    auto const current = setting.read(api::Settings());
    auto const word = lower_case(trim(text));
    if (current.is_string()) {
        return word == "none" && setting.its_switch != nullptr ? rpc::Json() : rpc::Json(text);
    }
    if (&setting == &api::setting_of(&api::Settings::label_dirs) && !word.empty() && word != "none") {
        return typed_folders(text);
    }
    if (current.is_object()) {
        auto table = rpc::Json::object();
        for (auto const& entry : word.empty() || word == "none" ? std::vector<std::string>() : split(text, ',')) {
            auto const equals = std::min(entry.rfind('='), entry.size());
            table[entry.substr(0, equals)] =
                rpc::Json::parse(entry.substr(std::min(equals + 1, entry.size())), nullptr, false);
        }
        return table;
    }
    if (current.is_boolean() && (word == "on" || word == "yes" || word == "off" || word == "no")) {
        return word == "on" || word == "yes";
    }
    auto const value = rpc::Json::parse(word == "none" ? "null" : word, nullptr, false);
    return value.is_discarded() ? rpc::Json(text) : value;
}

/// A limit comes with its switch, without which it says nothing.
std::vector<api::Setting const*> settings_to_show(api::Setting const* named) {
    if (named != nullptr) {
        return named->its_switch != nullptr ? std::vector{named, &api::setting_of(named->its_switch)}
                                            : std::vector{named};
    }
    std::vector<api::Setting const*> shown;
    for (auto const& setting : api::all_settings()) {
        if (!setting.is_file_only()) {
            shown.push_back(&setting);
        }
    }
    return shown;
}

Result<> show_or_change_settings(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    api::Setting const* named = nullptr;
    if (auto const name = arguments.text("NAME")) {
        QUID_TRY(setting, api::find_setting(*name));
        if (setting->is_file_only()) {
            return fail("{} is in {}, and takes effect at the next start", setting->name,
                        (arguments.dir() / "settings.toml").string());
        }
        named = setting;
    }
    if (auto const value = arguments.text("VALUE")) {
        auto const typed = typed_setting(*named, *value);
        api::ChangeSettings change;
        change.set(*named, rpc::Value(typed, std::string(named->name)));
        QUID_CHECK(daemon.call(change));
    }
    QUID_TRY(facts, daemon.call(api::GetSettings()));
    auto chosen = rpc::Json::object();
    Table table({"", ""});
    for (auto const* const setting : settings_to_show(named)) {
        auto const value = setting->read(facts.settings);
        auto const text = value.is_null() ? "none" : value.is_string() ? value.get<std::string>() : value.dump();
        std::string name(setting->name);
        for (auto const& line : split(text, '\n')) {
            table.add({std::exchange(name, ""), line});
        }
        if (named == nullptr || named == setting) {
            chosen[setting->name] = value;
        }
    }
    arguments.has("--json") ? print_json(chosen) : table.print();
    return {};
}

} // namespace

void add_operation_commands(Command& quid) {
    quid.subcommand("settings", "Show the daemon's settings, or change one")
        .argument("NAME", "A setting, such as speed-limit-up", Given::optional)
        .argument("VALUE",
                  "Its new value. A number switches a limit on, and none switches it off; "
                  "label-caps takes tv=500,films=2000, and label-dirs tv=/srv/tv",
                  Given::optional)
        .with_dir()
        .with_json()
        .runs(show_or_change_settings);
    quid.subcommand("network", "Show whether other members can connect to you, and what to do if not")
        .with_dir()
        .with_json()
        .runs(print_network);
    quid.subcommand("remote", "Print the addresses, password and key for other programs")
        .with_dir()
        .with_json()
        .runs(print_remote);
    quid.subcommand("shutdown", "Stop the daemon, and wait until it has saved everything").with_dir().runs(stop_daemon);
}

} // namespace quid::cli
