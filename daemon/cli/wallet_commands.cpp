// A member's commands: joining, restoring, and looking at the money.
#include "quid/daemon/cli/wallet_commands.hpp"

#include "quid/daemon/admission/joining.hpp"
#include "quid/daemon/cli/certificate_options.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/phrase_commands.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/schema/bans.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace quid::cli {
namespace {

void print_arrival(std::string_view how, api::WalletStatus const& wallet) {
    auto const& account = wallet.account.value();
    say("{} account {} at {}. It holds {} credits.", how, account.number, account.bank, wallet.total);
    print_notices(wallet);
}

Result<admission::Joining::Outcome> join_as_holder(Arguments const& arguments) {
    HolderArguments holder(arguments);
    QUID_TRY(chain, holder.certificates());
    rpc::Client const daemon(arguments.dir());
    QUID_TRY(joining, admission::Joining::begin(daemon, pasted_link(arguments), std::move(chain)));
    warn_user(joining.what_the_bank_learns());
    if (joining.needs_consent() && !arguments.has("--accept-linkable")) {
        return fail("nothing about your certificate has been sent: add --accept-linkable if you agree");
    }
    QUID_TRY(key, holder.key());
    return joining.finish(daemon, *key);
}

Result<> join_community(Arguments const& arguments) {
    bool const is_holder = arguments.has("--certificate") || arguments.has("--key");
    QUID_TRY(outcome, is_holder ? join_as_holder(arguments)
                                : Result<admission::Joining::Outcome>(
                                      ask_wallet(arguments, api::JoinCommunity{pasted_link(arguments)})));
    if (auto const* const invite = std::get_if<api::BlindInvite>(&outcome)) {
        arguments.has("--json") ? print_json(*invite) : print_line(invite->link);
        warn_user(admission::advice_on_blind_invite);
        return {};
    }
    auto const& reply = std::get<api::NewAccount>(outcome);
    if (arguments.has("--json")) {
        print_json(reply);
        return {};
    }
    if (auto const& account = reply.wallet.account.value(); account.linked) {
        say("This machine now belongs to account {} at {}, which has {} credits on all its machines.", account.number,
            account.bank, reply.wallet.total + account.elsewhere);
        say("The recovery phrase stays on the first machine.");
        print_notices(reply.wallet);
        return {};
    }
    print_arrival("Joined with", reply.wallet);
    say("");
    print_recovery(reply.recovery);
    print_phrase_place(reply.wallet);
    return {};
}

Result<> restore_account(Arguments const& arguments) {
    QUID_TRY(phrase, read_phrase(arguments));
    QUID_TRY(reply, ask_wallet(arguments, api::RestoreAccount{pasted_link(arguments), phrase}));
    arguments.has("--json") ? print_json(reply) : print_arrival("Restored", reply);
    return {};
}

Result<> take_over_account(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, api::TakeOverAccount()));
    arguments.has("--json") ? print_json(reply) : print_arrival("This folder has taken over", reply);
    return {};
}

Result<> show_wallet(Arguments const& arguments) {
    QUID_TRY(wallet, ask_wallet(arguments, api::GetWallet{.refresh = true}));
    if (arguments.has("--json")) {
        print_json(wallet);
        return {};
    }
    if (!wallet.account) {
        say("This daemon has joined no community. Get an invite from a bank's operator, and run `quid join LINK`.");
        return {};
    }
    say("Account {} at {}", wallet.account->number, wallet.account->bank);
    Table table({"", ">", ""});
    table.add({"Total", std::to_string(wallet.total),
               fmt::format("credits, or {} at the standard price", format_size(wallet.account->worth_bytes))});
    for (auto const& [label, figure] : {std::pair{"  at the bank", wallet.at_bank},
                                        {"  in coins", wallet.coins},
                                        {"  promised to sellers", wallet.promised},
                                        {"  not yet deposited", wallet.undeposited},
                                        {"Spent", wallet.spent},
                                        {"Earned", wallet.earned}}) {
        table.add({label, std::to_string(figure)});
    }
    if (auto const elsewhere = wallet.account->elsewhere; elsewhere > 0) {
        table.add({"On other machines", std::to_string(elsewhere), "which this one can spend too"});
    }
    table.print();
    print_notices(wallet);
    return {};
}

Result<> show_history(Arguments const& arguments) {
    if (arguments.has("--json") && arguments.has("--csv")) {
        throw UsageError("choose either --json or --csv");
    }
    api::GetHistory const request{.search = arguments.text("--search").value_or(""),
                                  .limit = arguments.integer("--last", 0, std::numeric_limits<std::int32_t>::max()),
                                  .csv = arguments.has("--csv")};
    QUID_TRY(reply, ask_wallet(arguments, request));
    if (request.csv) {
        fmt::print("{}", reply.csv.value());
    } else if (arguments.has("--json")) {
        print_json(reply.lines);
    } else {
        Table table({"Time", "What", ">Change", ">Total", "Torrent"});
        for (auto const& line : reply.lines.value()) {
            table.add({local_minute(line.time), std::string(name_of(line.kind)),
                       line.change != 0 ? fmt::format("{:+}", line.change) : fmt::format("({})", line.amount),
                       std::to_string(line.total), line.name.value_or("")});
        }
        table.print();
    }
    return {};
}

Result<> show_disputes(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, api::GetDisputes()));
    auto const& disputes = reply.disputes;
    if (arguments.has("--json")) {
        print_json(disputes);
    } else if (disputes.empty()) {
        say("No disputes are pending, and no coins wait for one.");
    } else {
        Table table({"Ends", "You are", ">Credits", "Torrent", "What happens"});
        for (auto const& dispute : disputes) {
            table.add({local_minute(dispute.ends), std::string(name_of(dispute.role)), std::to_string(dispute.amount),
                       dispute.name, dispute.explanation});
        }
        table.print();
    }
    return {};
}

Result<> show_bans(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, api::GetBans()));
    if (arguments.has("--json")) {
        print_json(reply.bans);
    } else if (reply.bans.empty()) {
        say("No peer is banned.");
    } else {
        Table table({"Member", "Address", "Until", "Reason"});
        for (auto const& ban : reply.bans) {
            table.add({ban.peer, ban.address.empty() ? "-" : ban.address, local_minute(ban.until), ban.reason});
        }
        table.print();
    }
    return {};
}

Result<> lift_bans(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, api::LiftBans{arguments.all("PEER")}));
    if (arguments.has("--json")) {
        print_json(reply.bans);
    } else {
        say("Lifted {} ban{}.", reply.bans.size(), reply.bans.size() == 1 ? "" : "s");
    }
    return {};
}

} // namespace

std::string pasted_link(Arguments const& arguments) {
    return fmt::format("{}", fmt::join(arguments.all("LINK"), " "));
}

std::string local_minute(api::UnixTime time) {
    return fmt::format("{:%F %R}", fmt::localtime(time));
}

Command& add_wallet_command(Command& quid, std::string name, std::string summary, Command::Action action) {
    return quid.subcommand(std::move(name), std::move(summary)).with_dir().with_json().runs(std::move(action));
}

void add_wallet_commands(Command& quid) {
    auto const add = std::bind_front(add_wallet_command, std::ref(quid));
    with_holder_options(add("join",
                            "Open an account with an invite or a certificate, or join one with a link from `quid link`",
                            join_community),
                        Given::repeated)
        .flag("--accept-linkable", "Go on even if the bank could tell from your certificate that you asked to join")
        .argument("LINK", "The link, which begins with quid://", Given::at_least_once);
    add("restore", "Take over an account with its recovery phrase, read from standard input", restore_account)
        .argument("LINK", "The community's link, or any invite to it, also a used one", Given::at_least_once)
        .option("--phrase-file", "FILE", "Read the phrase from this file instead");
    add("take-over", "Use the account in this folder again, and stop the folder that has it now", take_over_account);
    add_phrase_commands(quid);
    add("wallet", "Show the balance", show_wallet);
    add("history", "List every change of the balance", show_history)
        .flag("--csv", "Print CSV, for spreadsheets")
        .option("--search", "TEXT", "Only the lines with this in their kind, torrent name or hash")
        .option("--last", "N", "Only the newest N lines");
    add_machine_commands(quid);
    add_gift_commands(quid);
    add("disputes", "Show what waits for the arbiter, and when it ends", show_disputes);
    add("bans", "List the members that are banned, until when and why", show_bans);
    add("unban", "Lift the bans of members", lift_bans)
        .argument("PEER", "A member's name or address as `quid bans` lists it, or all", Given::at_least_once);
}

} // namespace quid::cli
