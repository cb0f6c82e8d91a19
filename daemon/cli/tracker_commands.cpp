// `quid tracker`
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/serving.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/services/tracker_server.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

namespace quid::cli {
namespace {

std::optional<http::Endpoint> tracker_endpoint(Arguments const& arguments, std::string const& name) {
    return arguments.parsed(name, [](std::string const& text) { return http::Endpoint::parse(text); });
}

http::Route tracker_route(Arguments const& arguments) {
    return {.proxy = arguments.parsed("--proxy", http::Proxy::parse_for_bank)};
}

Result<> init_tracker(Arguments const& arguments) {
    QUID_TRY(description,
             services::TrackerFolder::create(arguments.dir(), tracker_endpoint(arguments, "--listen").value(),
                                             arguments.text("--url")));
    say("Made a tracker in {}. Pass the link from `quid bank link` to `quid tracker join`, and start it with "
        "`quid tracker serve`.",
        arguments.dir().string());
    say("The bank's operator then needs {} for `quid bank tracker FILE`.", description.string());
    return {};
}

Result<> join_tracker(Arguments const& arguments) {
    QUID_TRY(link, community::parse_link(fmt::format("{}", fmt::join(arguments.all("LINK"), " "))));
    QUID_TRY(folder, services::TrackerFolder::open(arguments.dir()));
    QUID_CHECK(services::join_as_tracker(folder, link, tracker_route(arguments)));
    say("The tracker serves the community of {}, and follows its changes by itself.", link.bank_url);
    return {};
}

Result<> serve_tracker(Arguments const& arguments) {
    catch_stop_signals();
    allow_many_descriptors();
    start_logging();
    auto const chosen = tracker_endpoint(arguments, "--listen");
    auto const metrics = tracker_endpoint(arguments, "--metrics");
    QUID_TRY(folder, services::TrackerFolder::open(arguments.dir()));
    QUID_TRY(listen, chosen ? Result<http::Endpoint>(*chosen) : folder.listen());
    QUID_TRY(server, services::TrackerServer::start(folder, listen, {}, tracker_route(arguments)));
    QUID_CHECK(metrics ? server->serve_metrics(*metrics) : Result<>());
    spdlog::info("The tracker listens on {}", listen.text());
    wait_for_stop();
    server.reset();
    spdlog::info("Stopped");
    return {};
}

} // namespace

void add_tracker_commands(Command& quid) {
    std::string const proxy = "Reach the bank through this proxy, such as Tor's socks5://127.0.0.1:9050";
    auto& tracker = quid.subcommand("tracker", "Run a community's tracker apart from its bank");
    tracker.subcommand("init", "Make a tracker's key, and describe it for a bank")
        .with_dir()
        .option("--listen", "HOST:PORT", "The address to serve on, by TCP and UDP", Given::required)
        .option("--url", "URL", "Where members reach it, as in https://example.org:7452 (default: at --listen)")
        .runs(init_tracker);
    tracker.subcommand("join", "Tell the tracker which community it serves")
        .argument("LINK", "The community's link from `quid bank link`, or any invite", Given::at_least_once)
        .with_dir()
        .option("--proxy", "URL", proxy)
        .runs(join_tracker);
    tracker.subcommand("serve", "Serve the tracker")
        .with_dir()
        .option("--listen", "HOST:PORT", "The address to serve on (default: the one given to init)")
        .option("--metrics", "HOST:PORT", "Serve /metrics and /health there, without TLS or a password")
        .option("--proxy", "URL", proxy)
        .runs(serve_tracker);
}

} // namespace quid::cli
