// Setting up, serving, changing and copying a bank or an arbiter.
#include "quid/base/files.hpp"
#include "quid/cashlib/ecash/bank_key.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/price_notice.hpp"
#include "quid/daemon/cli/root_key.hpp"
#include "quid/daemon/cli/serving.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/services/bank_schedule.hpp"
#include "quid/daemon/services/community_server.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cmath>

namespace quid::cli {
namespace {

using services::ServerFolder;
using services::ServerRole;

std::optional<http::Endpoint> endpoint_option(Arguments const& arguments, std::string const& name) {
    return arguments.parsed(name, [](std::string const& text) { return http::Endpoint::parse(text); });
}

services::ServerPlan server_plan(Arguments const& arguments) {
    return {endpoint_option(arguments, "--listen").value(), arguments.text("--url"),
            arguments.parsed("--database", store::PostgresUrl::parse)};
}

http::Route route_to_bank(Arguments const& arguments) {
    return {.proxy = arguments.parsed("--proxy", http::Proxy::parse_for_bank)};
}

std::optional<services::BackupPlan> backup_plan(Arguments const& arguments) {
    auto const folder = arguments.path("--backup-dir");
    if (!folder) {
        if (arguments.has("--backup-every") || arguments.has("--backup-keep")) {
            throw UsageError("name the folder for the backups with --backup-dir");
        }
        return std::nullopt;
    }
    services::BackupPlan plan{*folder};
    plan.interval = arguments.duration("--backup-every").value_or(plan.interval);
    plan.kept = arguments.integer("--backup-keep", 1, 10'000).value_or(plan.kept);
    if (plan.interval < std::chrono::seconds(1)) {
        throw UsageError("--backup-every must be at least 1s");
    }
    return plan;
}

ecash::BankKeyPair make_key_with_progress() {
    // Each candidate is as likely as the last, so the bar can only show the chance of having found a prime by now.
    constexpr double usual_candidates = 1500;
    constexpr double share_of_a_prime = 0.45;
    ProgressBar bar("Making the bank's key");
    int found = 0;
    int tried = 0;
    auto const primes = ecash::find_safe_primes([&](int found_now) {
        tried = std::exchange(found, found_now) == found_now ? tried + 1 : 0;
        bar.show(share_of_a_prime * (found + 1 - std::exp(-tried / usual_candidates)),
                 fmt::format("{} of 2 primes found", found));
    });
    bar.show(2 * share_of_a_prime, "proving that it is well formed");
    auto key = ecash::make_bank_key(primes);
    bar.show(1);
    return key;
}

DisputeWindows chosen_windows(Arguments const& arguments, DisputeWindows const& otherwise) {
    return {arguments.duration("--claim-window").value_or(otherwise.claim),
            arguments.duration("--complaint-window").value_or(otherwise.complaint)};
}

community::Schedule chosen_schedule(Arguments const& arguments, community::Schedule const& otherwise) {
    return {arguments.duration("--ledger-period").value_or(otherwise.ledger_period),
            arguments.duration("--key-lifetime").value_or(otherwise.key_lifetime)};
}

std::optional<Price> chosen_standard_price(Arguments const& arguments) {
    return arguments.parsed("--standard-price", [](std::string const& text) -> Result<Price> {
        QUID_TRY(number, parse_integer(text, 0, count(Price::last)));
        QUID_CHECK(community::check_standard_price(Price{number}));
        return Price{number};
    });
}

Result<> init_bank(Arguments const& arguments) {
    services::BankPlan plan{server_plan(arguments)};
    plan.windows = chosen_windows(arguments, plan.windows);
    plan.schedule = chosen_schedule(arguments, plan.schedule);
    plan.standard_price = chosen_standard_price(arguments).value_or(plan.standard_price);
    plan.name = arguments.text("--name").value_or("");
    plan.contact = arguments.text("--contact").value_or("");
    if (auto const file = arguments.path("--arbiter")) {
        QUID_TRY(text, read_file(*file, 1 << 16));
        QUID_TRY(arbiter, community::parse_arbiter_description(as_text(text)));
        plan.arbiter = arbiter;
    }
    QUID_CHECK(ServerFolder::create_bank(arguments.dir(), plan, make_key_with_progress));
    say("Made a bank in {}. Start it with `quid bank serve`, and add members with `quid bank invite`.",
        arguments.dir().string());
    if (plan.arbiter) {
        say("Once it runs, the arbiter's operator needs the link from `quid bank link`, for `quid arbiter join LINK`.");
    }
    return {};
}

Result<> init_arbiter(Arguments const& arguments) {
    QUID_TRY(description, ServerFolder::create_arbiter(arguments.dir(), server_plan(arguments)));
    say("Made an arbiter in {}. Start it with `quid arbiter serve`.", arguments.dir().string());
    say("The bank's operator needs {} for `quid bank init --arbiter FILE`.", description.string());
    say("Once that bank runs, pass its link to `quid arbiter join`.");
    return {};
}

Result<> join_as_arbiter(Arguments const& arguments) {
    QUID_TRY(link, community::parse_link(fmt::format("{}", fmt::join(arguments.all("LINK"), " "))));
    QUID_TRY(folder, ServerFolder::open(arguments.dir(), ServerRole::arbiter));
    QUID_TRY(stores, folder.open_stores());
    QUID_CHECK(services::join_community(*stores.arbiter, link, route_to_bank(arguments)));
    if (folder.have_moved(stores)) {
        return fail("the arbiter moved to another database meanwhile: run this again");
    }
    say("The arbiter serves the community of {}, and follows its changes by itself.", link.bank_url);
    return {};
}

Result<> print_community_link(bank::Bank& bank, Arguments const& /*arguments*/) {
    auto const current = bank.parameters();
    print_line(to_link(community::Invite{current.bank.url, current.id()}));
    return {};
}

Result<> serve_community(ServerRole role, Arguments const& arguments) {
    catch_stop_signals();
    allow_many_descriptors();
    start_logging();
    auto const chosen = endpoint_option(arguments, "--listen");
    auto const metrics = endpoint_option(arguments, "--metrics");
    auto const backups = backup_plan(arguments);
    QUID_TRY(folder, ServerFolder::open(arguments.dir(), role));
    QUID_CHECK(services::release_from_schedule(arguments.dir()));
    QUID_TRY(listen, chosen ? Result<http::Endpoint>(*chosen) : folder.listen());
    services::ServerLimits limits;
    limits.workers = std::max(limits.workers, static_cast<int>(std::thread::hardware_concurrency()));
    QUID_TRY(server, services::CommunityServer::start(folder, listen, limits, route_to_bank(arguments)));
    if (backups) {
        server->make_backups(*backups);
    }
    QUID_CHECK(metrics ? server->serve_metrics(*metrics) : Result<>());
    auto schedule = folder.has_bank() ? services::follow_schedule(server->stores()) : std::jthread();
    spdlog::info("The {} listens on {}", name_of(role), listen.text());
    wait_for_stop();
    schedule = {};
    server.reset();
    spdlog::info("Stopped");
    return {};
}

Result<> amend_bank(bank::Bank& bank, Arguments const& arguments) {
    bool const changes_more_than_price =
        std::ranges::any_of(std::array{"--url", "--arbiter-url", "--claim-window", "--complaint-window",
                                       "--ledger-period", "--key-lifetime"},
                            [&](char const* option) { return arguments.has(option); });
    if (!changes_more_than_price && !arguments.has("--standard-price")) {
        throw UsageError("name something to change");
    }
    auto const current = bank.parameters();
    bank::Settings settings{current.bank, current.arbiter, chosen_windows(arguments, current.windows),
                            chosen_schedule(arguments, current.schedule),
                            chosen_standard_price(arguments).value_or(current.standard_price)};
    settings.server.url = arguments.parsed("--url", services::public_url).value_or(current.bank.url);
    auto const& arbiter = current.arbiter.server == current.bank ? settings.server : current.arbiter.server;
    settings.arbiter.server.url = arguments.parsed("--arbiter-url", services::public_url).value_or(arbiter.url);
    if (!changes_more_than_price && settings.standard_price == current.standard_price) {
        say("The standard price is already {} credits per GiB.", count(current.standard_price));
        return {};
    }
    QUID_TRY(root, root_key_option(arguments));
    QUID_CHECK(bank.amend(settings, root));
    if (settings.standard_price != current.standard_price) {
        announce_standard_price(arguments, current.standard_price, settings.standard_price);
    }
    if (changes_more_than_price) {
        say("Amended. Members who no longer reach the bank can pass this link to `quid join`:");
        print_line(to_link(community::Invite{settings.server.url, current.id()}));
    }
    return {};
}

Result<> rotate_bank_key(bank::Bank& bank, Arguments const& arguments) {
    QUID_TRY(given, root_key_option(arguments));
    QUID_TRY(root, bank.root_key(given));
    auto const key = make_key_with_progress();
    bank.rotate_key(wall_clock(), key, root);
    say("The bank signs with a new key. Sellers take coins under it and the one before, and wallets change theirs.");
    return {};
}

Result<> migrate_stores(ServerRole role, Arguments const& arguments) {
    auto const target = arguments.parsed("--database", store::PostgresUrl::parse).value();
    QUID_TRY(folder, ServerFolder::open(arguments.dir(), role));
    QUID_CHECK(folder.migrate(target));
    say("The {} now keeps its data in PostgreSQL, and a running server has followed.", name_of(role));
    say("Its old files are in {}. Never serve them; delete them once all is well.",
        (arguments.dir() / "before-migration").string());
    return {};
}

Result<> back_up_stores(ServerRole role, Arguments const& arguments) {
    auto const target = arguments.path("--output").value();
    QUID_TRY(folder, ServerFolder::open(arguments.dir(), role));
    QUID_CHECK(folder.back_up(target));
    if (auto const added = folder.has_bank() ? services::ServerCatalogue(folder).back_up(target) : Result<>(); !added) {
        return fail("copied the bank to {}, but without its catalogue: {}", target.string(), added.error().message);
    }
    say("Copied the {} to {}. The copy holds its secret keys.", name_of(role), target.string());
    return {};
}

Command& add_init_command(Command& group, std::string summary) {
    return group.subcommand("init", std::move(summary))
        .with_dir()
        .option("--listen", "HOST:PORT", "The address to serve on", Given::required)
        .option("--url", "URL", "Where members reach it, as in https://example.org:7450 (default: at --listen)")
        .option("--database", "URL", "Keep the data in this empty database, as in postgresql://quid@localhost/quid");
}

Command& add_proxy_option(Command& command) {
    return command.option("--proxy", "URL", "Reach the bank through this proxy, such as Tor's socks5://127.0.0.1:9050");
}

void add_serving_commands(Command& group, ServerRole role, std::string summary) {
    auto& serve =
        group.subcommand("serve", std::move(summary))
            .with_dir()
            .option("--listen", "HOST:PORT", "The address to serve on (default: the one given to init)")
            .option("--metrics", "HOST:PORT", "Serve /metrics and /health there, without TLS or a password")
            .option("--backup-dir", "FOLDER", "Make backups there, on a schedule and whenever the parameters change")
            .option("--backup-every", "TIME", "How often to make one (default: 1d)")
            .option("--backup-keep", "N", "How many of them to keep (default: 7)")
            .runs(std::bind_front(serve_community, role));
    if (role == ServerRole::arbiter) {
        add_proxy_option(serve);
    }
    group.subcommand("backup", "Copy the keys and data into a new folder, beside a running server")
        .with_dir()
        .option("-o,--output", "FOLDER", "Where to put the copy", Given::required)
        .runs(std::bind_front(back_up_stores, role));
    group.subcommand("migrate", "Move the data into PostgreSQL, beside a running server")
        .with_dir()
        .option("--database", "URL", "An empty database, as in postgresql://quid@localhost/quid", Given::required)
        .runs(std::bind_front(migrate_stores, role));
}

} // namespace

void add_bank_commands(Command& quid) {
    auto& bank = quid.subcommand("bank", "Run a community's bank");
    add_init_command(bank, "Found a community: make its keys and stores")
        .option("--name", "TEXT", "The community's name, which members see")
        .option("--contact", "TEXT", "How members reach you, such as an e-mail address")
        .option("--claim-window", "TIME", "How long an unpaid seller has to claim (default: 1h)")
        .option("--complaint-window", "TIME", "How long a buyer then has to complain (default: 1h)")
        .option("--ledger-period", "TIME", "How often to publish a row of the ledger (default: 1d)")
        .option("--key-lifetime", "TIME", "How often to change the bank's key (default: 90d)")
        .option("--standard-price", "PER_GIB", "The credits that members ask and accept by default (default: 1024)")
        .option("--arbiter", "FILE", "Use the separate arbiter that `quid arbiter init` described in this file")
        .runs(init_bank);
    add_serving_commands(bank, ServerRole::bank, "Serve the bank, and its arbiter unless that runs apart");
    bank.subcommand("amend", "Change the community's addresses, windows, schedule or standard price")
        .with_dir()
        .option("--url", "URL", "Where members reach the bank, and the arbiter that it serves")
        .option("--arbiter-url", "URL", "Where members reach a separate arbiter")
        .option("--claim-window", "TIME", "How long an unpaid seller has to claim")
        .option("--complaint-window", "TIME", "How long a buyer then has to complain")
        .option("--ledger-period", "TIME", "How often to publish a row of the ledger")
        .option("--key-lifetime", "TIME", "How often to change the bank's key")
        .option("--standard-price", "PER_GIB", "The credits that members ask and accept by default")
        .option("--root-key", "FILE", "The root key, if it is kept offline")
        .runs(on_bank(amend_bank));
    bank.subcommand("rotate", "Change the bank's key now")
        .with_dir()
        .option("--root-key", "FILE", "The root key, if it is kept offline")
        .runs(on_bank(rotate_bank_key));
    add_root_key_commands(bank);
    bank.subcommand("link", "Print the link that names the community, and opens no account")
        .with_dir()
        .runs(on_bank(print_community_link));
    add_account_commands(bank);
    add_book_commands(bank);
    add_profile_commands(bank);
    add_moderation_commands(bank);

    auto& arbiter = quid.subcommand("arbiter", "Run an arbiter apart from its bank");
    add_init_command(arbiter, "Make an arbiter's keys and store, and describe it for a bank").runs(init_arbiter);
    add_proxy_option(arbiter.subcommand("join", "Tell the arbiter which community it serves"))
        .argument("LINK", "The community's link from `quid bank link`, or any invite", Given::at_least_once)
        .with_dir()
        .runs(join_as_arbiter);
    add_serving_commands(arbiter, ServerRole::arbiter, "Serve the arbiter");
}

} // namespace quid::cli
