// A member's commands: joining, restoring, and looking at the money.
#include "quid/base/files.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/secret_prompt.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/client.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace quid::cli {
namespace {

Result<rpc::Json> ask_wallet(Arguments const& arguments, std::string_view method,
                             rpc::Json const& request = rpc::Json::object()) {
    return rpc::Client(arguments.dir()).call(method, request);
}

/// A link that was wrapped in a mail and pasted without quotes arrives as several words.
std::string pasted_link(Arguments const& arguments) {
    return fmt::format("{}", fmt::join(arguments.all("LINK"), " "));
}

std::string wallet_cell(rpc::Json const& value) {
    return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

std::string local_minute(rpc::Json const& time) {
    return fmt::format("{:%F %R}", fmt::localtime(time.get<std::time_t>()));
}

void print_notices(rpc::Json const& wallet) {
    for (auto const& notice : wallet.at("notices")) {
        print_line(wallet_cell(notice));
    }
}

void print_recovery(rpc::Json const& reply) {
    say("Your recovery phrase:");
    say("");
    say("    {}", wallet_cell(reply.at("phrase")));
    say("");
    say("Your community's link:");
    say("");
    say("    {}", wallet_cell(reply.at("link")));
    say("");
    say("Keep both away from this machine: `quid restore` needs them. Whoever has the phrase can spend your credit.");
}

void print_arrival(std::string_view how, rpc::Json const& wallet) {
    say("{} account {} at {}. It holds {} credits.", how, wallet_cell(wallet.at("account_number")),
        wallet_cell(wallet.at("bank")), wallet_cell(wallet.at("total")));
    print_notices(wallet);
}

Result<> join_community(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, "wallet-join", {{"link", pasted_link(arguments)}}));
    if (arguments.has("--json")) {
        print_json(reply);
        return {};
    }
    print_arrival("Joined with", reply);
    say("");
    print_recovery(reply);
    return {};
}

Result<> restore_account(Arguments const& arguments) {
    // Finding no daemon after all the words were typed would be unkind.
    QUID_CHECK(ask_wallet(arguments, "wallet-get"));
    auto const file = arguments.path("--phrase-file");
    QUID_TRY(phrase, file ? read_file(*file, longest_secret) : read_secret("Recovery phrase (not shown)"));
    QUID_TRY(reply,
             ask_wallet(arguments, "wallet-restore", {{"link", pasted_link(arguments)}, {"phrase", as_text(phrase)}}));
    arguments.has("--json") ? print_json(reply) : print_arrival("Restored", reply);
    return {};
}

Result<> show_phrase(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, "wallet-phrase"));
    arguments.has("--json") ? print_json(reply) : print_recovery(reply);
    return {};
}

Result<> show_wallet(Arguments const& arguments) {
    QUID_TRY(wallet, ask_wallet(arguments, "wallet-get", {{"refresh", true}}));
    if (arguments.has("--json")) {
        print_json(wallet);
        return {};
    }
    if (wallet.at("member") != true) {
        say("This daemon has joined no community. Get an invite from a bank's operator, and run `quid join LINK`.");
        return {};
    }
    say("Account {} at {}", wallet_cell(wallet.at("account_number")), wallet_cell(wallet.at("bank")));
    Table table({"", ">", ""});
    table.add({"Total", wallet_cell(wallet.at("total")), "credits"});
    for (auto const& [label, figure] : {std::pair{"  at the bank", "account"},
                                        {"  in coins", "coins"},
                                        {"  promised to sellers", "promised"},
                                        {"  not yet deposited", "undeposited"},
                                        {"Spent", "spent"},
                                        {"Earned", "earned"}}) {
        table.add({label, wallet_cell(wallet.at(figure))});
    }
    table.print();
    print_notices(wallet);
    return {};
}

Result<> show_history(Arguments const& arguments) {
    if (arguments.has("--json") && arguments.has("--csv")) {
        throw UsageError("choose either --json or --csv");
    }
    rpc::Json request{{"search", arguments.text("--search").value_or("")}, {"csv", arguments.has("--csv")}};
    if (auto const last = arguments.integer("--last", 0, std::numeric_limits<std::int32_t>::max())) {
        request["limit"] = *last;
    }
    QUID_TRY(reply, ask_wallet(arguments, "wallet-history", request));
    if (arguments.has("--csv")) {
        fmt::print("{}", wallet_cell(reply.at("csv")));
    } else if (arguments.has("--json")) {
        print_json(reply.at("lines"));
    } else {
        Table table({"Time", "What", ">Change", ">Total", "Torrent"});
        for (auto const& line : reply.at("lines")) {
            auto const change = line.at("change").get<std::int64_t>();
            table.add({local_minute(line.at("time")), wallet_cell(line.at("kind")),
                       change != 0 ? fmt::format("{:+}", change) : fmt::format("({})", wallet_cell(line.at("amount"))),
                       wallet_cell(line.at("total")), wallet_cell(line.at("name"))});
        }
        table.print();
    }
    return {};
}

Result<> show_disputes(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, "wallet-disputes"));
    auto const& disputes = reply.at("disputes");
    if (arguments.has("--json")) {
        print_json(disputes);
    } else if (disputes.empty()) {
        say("No disputes are pending, and no coins wait for one.");
    } else {
        Table table({"Ends", "We are", ">Credits", "Torrent", "What happens"});
        for (auto const& dispute : disputes) {
            table.add({local_minute(dispute.at("ends")), wallet_cell(dispute.at("role")),
                       wallet_cell(dispute.at("amount")), wallet_cell(dispute.at("name")),
                       wallet_cell(dispute.at("explanation"))});
        }
        table.print();
    }
    return {};
}

} // namespace

void add_wallet_commands(Command& quid) {
    auto const add = [&](std::string name, std::string summary, Command::Action action) -> Command& {
        return quid.subcommand(std::move(name), std::move(summary)).with_dir().with_json().runs(std::move(action));
    };
    add("join", "Open an account with an invite link", join_community)
        .argument("LINK", "The invite, which begins with quid://", Given::at_least_once);
    add("restore", "Take over an account with its recovery phrase, read from standard input", restore_account)
        .argument("LINK", "The community's link, or any invite to it, also a used one", Given::at_least_once)
        .option("--phrase-file", "FILE", "Read the phrase from this file instead");
    add("phrase", "Show the recovery phrase", show_phrase);
    add("wallet", "Show the balance", show_wallet);
    add("history", "List every change of the balance", show_history)
        .flag("--csv", "Print CSV, for spreadsheets")
        .option("--search", "TEXT", "Only the lines with this in their kind, torrent name or hash")
        .option("--last", "N", "Only the newest N lines");
    add("disputes", "Show what waits for the arbiter, and when it ends", show_disputes);
}

} // namespace quid::cli
