// The operator's commands: `quid bank` and `quid arbiter`.
#include "quid/base/files.hpp"
#include "quid/cashlib/ecash/bank_key.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/serving.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/services/community_server.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <cmath>
#include <thread>

namespace quid::cli {
namespace {

using services::ServerFolder;
using services::ServerRole;

std::optional<http::Endpoint> listen_option(Arguments const& arguments) {
    return arguments.parsed("--listen", [](std::string const& text) { return http::Endpoint::parse(text); });
}

services::ServerAddress server_address(Arguments const& arguments) {
    return {listen_option(arguments).value(), arguments.text("--url")};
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

Result<> init_bank(Arguments const& arguments) {
    services::BankPlan plan{server_address(arguments)};
    plan.windows = chosen_windows(arguments, plan.windows);
    if (auto const file = arguments.path("--arbiter")) {
        QUID_TRY(text, read_file(*file, 1 << 16));
        QUID_TRY(arbiter, community::parse_arbiter_description(as_text(text)));
        plan.arbiter = arbiter;
    }
    QUID_CHECK(ServerFolder::create_bank(arguments.dir(), plan, make_key_with_progress));
    say("Made a bank in {}. Start it with `quid bank serve`, and add members with `quid bank invite`.",
        arguments.dir().string());
    return {};
}

Result<> init_arbiter(Arguments const& arguments) {
    QUID_TRY(description, ServerFolder::create_arbiter(arguments.dir(), server_address(arguments)));
    say("Made an arbiter in {}. Start it with `quid arbiter serve`.", arguments.dir().string());
    say("The bank's operator needs {} for `quid bank init --arbiter FILE`.", description.string());
    return {};
}

Result<> serve_community(ServerRole role, Arguments const& arguments) {
    catch_stop_signals();
    start_logging();
    auto const chosen = listen_option(arguments);
    QUID_TRY(folder, ServerFolder::open(arguments.dir(), role));
    QUID_TRY(listen, chosen ? Result<http::Endpoint>(*chosen) : folder.listen());
    services::ServerLimits limits;
    limits.workers = std::max(limits.workers, static_cast<int>(std::thread::hardware_concurrency()));
    QUID_TRY(server, services::CommunityServer::start(folder, listen, limits));
    spdlog::info("The {} listens on {}", name_of(role), listen.text());
    wait_for_stop();
    server.reset();
    spdlog::info("Stopped");
    return {};
}

/// Runs a command on the bank's store, whether or not its server runs.
Command::Action on_bank(Result<> (*action)(bank::Bank&, Arguments const&)) {
    return [action](Arguments const& arguments) -> Result<> {
        QUID_TRY(folder, ServerFolder::open(arguments.dir(), ServerRole::bank));
        QUID_TRY(bank, folder.open_bank());
        return action(*bank, arguments);
    };
}

Credits credit_option(Arguments const& arguments, std::int64_t least) {
    // Three downloads of a GiB. Simulated communities stall on much less, and on much more.
    constexpr std::int64_t usual_grant = 3072;
    return Credits{arguments.integer("--credit", least, count(Credits::last)).value_or(usual_grant)};
}

bank::AccountNumber account_argument(Arguments const& arguments) {
    constexpr auto last = static_cast<std::int64_t>(bank::AccountNumber::last);
    return static_cast<bank::AccountNumber>(arguments.integer("ACCOUNT", 1, last).value());
}

Result<> print_invite(bank::Bank& bank, Arguments const& arguments) {
    QUID_TRY(invite, bank.invite(wall_clock(), credit_option(arguments, 0), arguments.text("--note").value_or("")));
    print_line(to_link(invite));
    return {};
}

Result<> amend_bank(bank::Bank& bank, Arguments const& arguments) {
    if (std::ranges::none_of(std::array{"--url", "--arbiter-url", "--claim-window", "--complaint-window"},
                             [&](char const* option) { return arguments.has(option); })) {
        throw UsageError("name something to change");
    }
    auto const current = bank.parameters();
    bank::Settings settings{current.bank, current.arbiter, chosen_windows(arguments, current.windows)};
    settings.server.url = arguments.parsed("--url", services::public_url).value_or(current.bank.url);
    auto const& arbiter = current.arbiter.server == current.bank ? settings.server : current.arbiter.server;
    settings.arbiter.server.url = arguments.parsed("--arbiter-url", services::public_url).value_or(arbiter.url);
    QUID_CHECK(bank.amend(settings));
    say("Amended. Members who no longer reach the bank can pass this link to `quid join`:");
    print_line(to_link(community::Invite{settings.server.url, current.id()}));
    return {};
}

Result<> audit_bank(Arguments const& arguments) {
    QUID_TRY(folder, ServerFolder::open(arguments.dir(), ServerRole::bank));
    QUID_TRY(bank, folder.open_bank());
    QUID_TRY(arbiter, folder.open_arbiter());
    auto const audit = bank->audit();
    if (arguments.has("--json")) {
        print_json({{"granted", audit.granted},
                    {"balances", audit.balances},
                    {"outstanding", audit.outstanding},
                    {"deposits", audit.deposits},
                    {"disputes", arbiter ? nlohmann::json(arbiter->claims()) : nlohmann::json()},
                    {"double_spends", audit.double_spends}});
    } else {
        Table table({"", ">", ""});
        table.add({"Granted", fmt::format("{}", audit.granted), "credits"});
        table.add({"In accounts", fmt::format("{}", audit.balances), "credits"});
        table.add({"Outstanding as coins", fmt::format("{}", audit.outstanding), "credits"});
        table.add({"Deposits", std::to_string(audit.deposits), "coins"});
        table.add({"Disputes", arbiter ? std::to_string(arbiter->claims()) : "-",
                   arbiter ? "claims" : "(the arbiter runs apart)"});
        table.add({"Double spends", std::to_string(audit.double_spends), "coins"});
        table.print();
    }
    if (!audit.is_balanced()) {
        return fail("the books do not balance: stop the bank, and keep a copy of {}", arguments.dir().string());
    }
    return {};
}

Result<> list_accounts(bank::Bank& bank, Arguments const& arguments) {
    auto listed = nlohmann::json::array();
    Table table({">Account", "Opened", ">Balance", ">Granted", ">Debt", "State", "Note"});
    for (auto const& account : bank.accounts()) {
        auto const number = static_cast<std::uint32_t>(account.number);
        auto const opened = std::chrono::system_clock::to_time_t(account.opened);
        auto const* const state = account.revoked ? "revoked" : account.frozen ? "frozen" : "active";
        listed.push_back({{"account", number},
                          {"opened", opened},
                          {"balance", account.balance},
                          {"granted", account.granted},
                          {"debt", account.debt},
                          {"state", state},
                          {"note", account.note}});
        table.add({std::to_string(number), fmt::format("{:%F}", fmt::localtime(opened)),
                   fmt::format("{}", account.balance), fmt::format("{}", account.granted),
                   fmt::format("{}", account.debt), state, account.note});
    }
    arguments.has("--json") ? print_json(listed) : table.print();
    return {};
}

Result<> freeze_account(bank::Bank& bank, Arguments const& arguments) {
    QUID_CHECK(bank.freeze(account_argument(arguments)));
    say("The account is frozen. The coins that it has already withdrawn stay good.");
    return {};
}

Result<> pardon_account(bank::Bank& bank, Arguments const& arguments) {
    QUID_CHECK(bank.pardon(account_argument(arguments)));
    say("The account is pardoned. Any debt that it has stays.");
    return {};
}

Result<> grant_to_account(bank::Bank& bank, Arguments const& arguments) {
    auto const credit = credit_option(arguments, 1);
    QUID_CHECK(bank.grant(wall_clock(), account_argument(arguments), credit));
    say("Granted {} credits.", credit);
    return {};
}

Command& add_init_command(Command& group, std::string summary) {
    return group.subcommand("init", std::move(summary))
        .with_dir()
        .option("--listen", "HOST:PORT", "The address to serve on", Given::required)
        .option("--url", "URL", "Where members reach it, as in https://example.org:7450 (default: at --listen)");
}

void add_serve_command(Command& group, ServerRole role, std::string summary) {
    group.subcommand("serve", std::move(summary))
        .with_dir()
        .option("--listen", "HOST:PORT", "The address to serve on (default: the one given to init)")
        .runs(std::bind_front(serve_community, role));
}

Command& add_account_command(Command& bank, std::string name, std::string summary) {
    return bank.subcommand(std::move(name), std::move(summary))
        .with_dir()
        .argument("ACCOUNT", "The account's number, as `quid bank accounts` shows it");
}

} // namespace

void add_bank_commands(Command& quid) {
    auto& bank = quid.subcommand("bank", "Run a community's bank");
    add_init_command(bank, "Found a community: make its keys and stores")
        .option("--claim-window", "TIME", "How long an unpaid seller has to claim (default: 1h)")
        .option("--complaint-window", "TIME", "How long a buyer then has to complain (default: 1h)")
        .option("--arbiter", "FILE", "Use the separate arbiter that `quid arbiter init` described in this file")
        .runs(init_bank);
    add_serve_command(bank, ServerRole::bank, "Serve the bank, and its arbiter unless that runs apart");
    bank.subcommand("invite", "Print a link that opens one account")
        .with_dir()
        .option("--credit", "N", "The account's first credits; 1024 buy a GiB at the standard price (default: 3072)")
        .option("--note", "TEXT", "Whom it is for, to show in `quid bank accounts`")
        .runs(on_bank(print_invite));
    bank.subcommand("amend", "Change the community's addresses or windows")
        .with_dir()
        .option("--url", "URL", "Where members reach the bank, and the arbiter that it serves")
        .option("--arbiter-url", "URL", "Where members reach a separate arbiter")
        .option("--claim-window", "TIME", "How long an unpaid seller has to claim")
        .option("--complaint-window", "TIME", "How long a buyer then has to complain")
        .runs(on_bank(amend_bank));
    bank.subcommand("audit", "Check that all granted credit is accounted for").with_dir().with_json().runs(audit_bank);
    bank.subcommand("accounts", "List the accounts").with_dir().with_json().runs(on_bank(list_accounts));
    add_account_command(bank, "freeze", "Stop an account's withdrawals").runs(on_bank(freeze_account));
    add_account_command(bank, "pardon", "End an account's freeze and revocation").runs(on_bank(pardon_account));
    add_account_command(bank, "grant", "Add new credit to an account")
        .option("--credit", "N", "How many credits", Given::required)
        .runs(on_bank(grant_to_account));

    auto& arbiter = quid.subcommand("arbiter", "Run an arbiter apart from its bank");
    add_init_command(arbiter, "Make an arbiter's keys and store, and describe it for a bank").runs(init_arbiter);
    add_serve_command(arbiter, ServerRole::arbiter, "Serve the arbiter");
}

} // namespace quid::cli
