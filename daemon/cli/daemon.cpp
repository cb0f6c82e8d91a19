// `quid daemon`, and the commands about a daemon as a whole.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/control_api.hpp"
#include "quid/daemon/cli/serving.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/node/node.hpp"
#include "quid/daemon/node/settings/file.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/services/wallet_methods.hpp"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <thread>

namespace quid::cli {
namespace {

/// libtorrent fits its connections and open files to this limit, whose default is 1024.
void allow_many_descriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

std::string wallet_metrics(services::Membership& membership) {
    auto const balance = membership.wallet().balance();
    return http::metric("wallet_credits", "The parts of the wallet's total.", "part",
                        {{"account", count(balance.account)},
                         {"coins", count(balance.coins)},
                         {"promised", count(balance.promised)},
                         {"undeposited", count(balance.undeposited)}}) +
           http::metric("audit_failed", "1 once the audit has found a fault in the bank's books.",
                        membership.wallet().ledger_report(wall_clock()).fault ? 1 : 0);
}

Result<node::Options> read_node_options(Arguments const& arguments) {
    QUID_TRY(settings, node::load_settings(arguments.dir()));
    if (arguments.has("--peer-port")) {
        settings.peer_port = arguments.integer("--peer-port", 0, 65535);
    }
    if (arguments.has("--rpc-port")) {
        settings.rpc_port = arguments.integer("--rpc-port", 0, 65535);
    }
    if (arguments.has("--isolated") && !http::is_loopback(settings.rpc_address)) {
        return fail("--isolated keeps to loopback, but the settings have rpc-address = \"{}\"", settings.rpc_address);
    }
    return node::Options{arguments.dir(), std::move(settings), arguments.has("--isolated")};
}

Result<> run_daemon(Arguments const& arguments) {
    catch_stop_signals();
    allow_many_descriptors();
    auto const claim = or_throw(rpc::claim_folder(arguments.dir()));
    QUID_TRY(options, read_node_options(arguments));
    start_logging(options.settings.log_level);

    // The port comes first, so that a port in use stops the daemon before it has touched a torrent.
    QUID_TRY(api, ControlApi::listen(options.folder, options.settings));
    QUID_TRY(membership, services::Membership::open(options.folder, [route = options.route] { return route.get(); }));
    options.community = [&] { return membership->community(); };
    QUID_TRY(node, node::Node::open(options));
    membership->start(node->trading());

    rpc::Methods methods;
    node->add_methods(methods);
    services::add_wallet_methods(methods, *membership);
    methods.add("session-close", [](rpc::Json const&) {
        request_stop();
        return rpc::Json();
    });
    api->open(methods, [&] { return node->metrics() + wallet_metrics(*membership); });
    spdlog::info("Quid {} is ready: peers on port {}, control API at {}{}", QUID_VERSION, node->peer_port(), api->url(),
                 options.isolated ? " (isolated)" : "");

    wait_for_stop();
    spdlog::info("Stopping");
    membership->stop();
    node->cancel_requests();
    api.reset();
    return {};
}

Result<> stop_daemon(Arguments const& arguments) {
    QUID_CHECK(rpc::Client(arguments.dir()).call("session-close"));
    while (rpc::daemon_runs_in(arguments.dir())) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return {};
}

Result<> print_remote(Arguments const& arguments) {
    QUID_CHECK(rpc::Client(arguments.dir()).call("port-test"));
    QUID_TRY(access, rpc::read_access(arguments.dir()));
    rpc::Json facts{{"url", access.url}, {"user", access.user}, {"password", access.password}};
    if (access.pin) {
        facts["pin"] = to_hex(*access.pin);
    }
    if (arguments.has("--json")) {
        print_json(facts);
        return {};
    }
    Table table({"", ""});
    for (auto const* const key : {"url", "user", "password", "pin"}) {
        if (facts.contains(key)) {
            table.add({key, facts[key]});
        }
    }
    table.print();
    return {};
}

/// What a user types for a setting of that type, as JSON. The daemon judges it.
rpc::Json typed_setting(node::Setting const& setting, std::string const& text) {
    auto const current = setting.read(node::Settings());
    auto const word = lower_case(trim(text));
    if (current.is_string()) {
        return text;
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

Result<> show_or_change_settings(Arguments const& arguments) {
    rpc::Client const daemon(arguments.dir());
    auto shown = node::all_settings();
    if (auto const name = arguments.text("NAME")) {
        QUID_TRY(setting, node::find_setting(*name));
        if (setting->is_file_only()) {
            return fail("{} is in {}, and takes effect at the next start", setting->name,
                        (arguments.dir() / "settings.toml").string());
        }
        shown = {setting, 1};
    }
    if (auto const value = arguments.text("VALUE")) {
        auto const typed = typed_setting(shown.front(), *value);
        auto scratch = node::Settings();
        shown.front().write(scratch, rpc::Value(typed, std::string(shown.front().name)));
        QUID_CHECK(daemon.call("session-set", {{shown.front().name, typed}}));
    }
    QUID_TRY(values, daemon.call("session-get"));
    auto chosen = rpc::Json::object();
    Table table({"", ""});
    for (auto const& setting : shown) {
        if (!setting.is_file_only()) {
            auto const& value = chosen[setting.name] = values[setting.name];
            table.add({std::string(setting.name), value.is_null()     ? "none"
                                                  : value.is_string() ? value.get<std::string>()
                                                                      : value.dump()});
        }
    }
    arguments.has("--json") ? print_json(chosen) : table.print();
    return {};
}

} // namespace

void add_daemon_command(Command& quid) {
    quid.subcommand("daemon", "Run the client, until SIGTERM or Ctrl-C")
        .with_dir()
        .option("--peer-port", "PORT", "The port for peers (default: the first free one from 51413)")
        .option("--rpc-port", "PORT", "The port of the control API (default: the first free one from 9091)")
        .flag("--isolated", "Use loopback only: no DHT, local discovery, port forwarding or other machines")
        .runs(run_daemon);
}

void add_operation_commands(Command& quid) {
    quid.subcommand("settings", "Show the daemon's settings, or change one")
        .argument("NAME", "A setting, such as speed-limit-up", Given::optional)
        .argument("VALUE", "Its new value; none unsets it; label-caps takes tv=500,films=2000", Given::optional)
        .with_dir()
        .with_json()
        .runs(show_or_change_settings);
    quid.subcommand("remote", "Print the address and password for other programs")
        .with_dir()
        .with_json()
        .runs(print_remote);
    quid.subcommand("shutdown", "Stop the daemon, and wait until it has saved everything").with_dir().runs(stop_daemon);
}

} // namespace quid::cli
