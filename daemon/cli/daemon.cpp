// `quid daemon`
#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/daemon/catalogue/feeds/feeds.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/control_api.hpp"
#include "quid/daemon/cli/daemon_folder.hpp"
#include "quid/daemon/cli/serving.hpp"
#include "quid/daemon/http/metrics.hpp"
#include "quid/daemon/node/catalogue/links.hpp"
#include "quid/daemon/node/node.hpp"
#include "quid/daemon/node/settings/file.hpp"
#include "quid/daemon/rpc/access.hpp"
#include "quid/daemon/services/recent_log.hpp"
#include "quid/daemon/services/wallet_methods.hpp"
#include "quid/daemon/tracker/client.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <spdlog/spdlog.h>

namespace quid::cli {
namespace {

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
    QUID_CHECK(prepare_daemon_folder(arguments.dir()));
    QUID_TRY(options, read_node_options(arguments));
    auto const recent_log = std::make_shared<services::RecentLog>();
    start_logging(options.settings.log_level, recent_log);

    // The port comes first, so that a port in use stops the daemon before it has touched a torrent.
    QUID_TRY(control, ControlApi::listen(options.folder, options.settings));
    auto const keyring = options.isolated ? services::KeyringUse::if_asked : services::KeyringUse::by_default;
    QUID_TRY(membership,
             services::Membership::open(options.folder, [route = options.bank_route] { return route.get(); }, keyring));
    options.community = [&] { return membership->community(); };
    options.standard_price = [&] {
        auto const parameters = membership->wallet().parameters();
        return parameters ? parameters->standard_price : Price::standard;
    };
    options.credit = [&] { return membership->wallet().balance().total + membership->wallet().status().elsewhere; };
    QUID_TRY(node, node::Node::open(options, membership->catalogue()));
    membership->start(node->trading());
    auto& copy = membership->catalogue();
    tracker::Client tracker(
        membership->credentials(), [route = options.route] { return route.get(); },
        [route = options.bank_route] { return route.get(); },
        [&] { return copy.index().profile().value_or(catalogue::Profile()).tracker; }, node->local_peer());
    copy.count_with(std::bind_front(&tracker::Client::census, &tracker));
    auto seedbox = node->run_seedbox();
    auto patron = node->run_patron();

    rpc::Methods methods;
    node->add_methods(methods);
    services::add_wallet_methods(methods, *membership);
    methods.add<api::GetLog>([&](auto const& request) { return recent_log->lines(request); });
    methods.add<api::Shutdown>([](auto const&) {
        request_stop();
        return api::Nothing();
    });
    catalogue::Feeds const feeds(copy, node::link_to_listing);
    control->open(
        methods, [&] { return node->metrics() + wallet_metrics(*membership); }, feeds,
        std::bind_front(&node::Node::play, node.get()));
    spdlog::info("Quid {} is ready: peers on port {}, control API at {}{}", QUID_VERSION, node->peer_port(),
                 control->url(), options.isolated ? " (isolated)" : "");

    wait_for_stop();
    spdlog::info("Stopping");
    seedbox.request_stop();
    patron.request_stop();
    tracker.stop();
    node->trading().close(); // while the arbiter can still be asked
    membership->stop();
    node->cancel_requests();
    control.reset();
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

} // namespace quid::cli
