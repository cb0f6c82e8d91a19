// The operator's commands about invites and accounts.
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

namespace quid::cli {
namespace {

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
    QUID_TRY(invite, bank.invite(wall_clock(), credit_option(arguments, 0), arguments.text("--note").value_or(""),
                                 arguments.duration("--expires").value_or(bank::usual_invite_lifetime)));
    print_line(to_link(invite));
    return {};
}

Result<> list_invites(bank::Bank& bank, Arguments const& arguments) {
    auto listed = nlohmann::json::array();
    Table table({">Invite", "Expires", ">Credit", "State", ">Account", "Note"});
    for (auto const& invite : bank.invites()) {
        auto const number = static_cast<std::uint32_t>(invite.number);
        auto const account = static_cast<std::uint32_t>(invite.used_by.value_or(bank::AccountNumber{}));
        auto const expires = std::chrono::system_clock::to_time_t(invite.expires);
        auto const* const state = invite.used_by                 ? "used"
                                  : invite.withdrawn             ? "withdrawn"
                                  : invite.is_open(wall_clock()) ? "open"
                                                                 : "expired";
        listed.push_back({{"invite", number},
                          {"made", std::chrono::system_clock::to_time_t(invite.made)},
                          {"expires", expires},
                          {"credit", invite.credit},
                          {"state", state},
                          {"account", invite.used_by ? nlohmann::json(account) : nlohmann::json()},
                          {"note", invite.note}});
        table.add({std::to_string(number), fmt::format("{:%F %R}", fmt::localtime(expires)),
                   fmt::format("{}", invite.credit), state, invite.used_by ? std::to_string(account) : "-",
                   invite.note});
    }
    arguments.has("--json") ? print_json(listed) : table.print();
    return {};
}

Result<> withdraw_invite(bank::Bank& bank, Arguments const& arguments) {
    constexpr auto last = static_cast<std::int64_t>(bank::InviteNumber::last);
    QUID_CHECK(bank.withdraw_invite(static_cast<bank::InviteNumber>(arguments.integer("INVITE", 1, last).value())));
    say("The invite is withdrawn.");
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

Result<> list_kept_coins(bank::Bank& bank, Arguments const& arguments) {
    auto listed = nlohmann::json::array();
    Table table({">Account", ">Coins", ">Credits"});
    for (auto const& kept : bank.kept()) {
        auto const number = static_cast<std::uint32_t>(kept.account);
        listed.push_back({{"account", number}, {"coins", kept.coins}, {"credit", kept.value}});
        table.add({std::to_string(number), std::to_string(kept.coins), fmt::format("{}", kept.value)});
    }
    if (arguments.has("--json")) {
        print_json(listed);
    } else {
        listed.empty() ? say("The bank keeps no unpaid coins.") : table.print();
    }
    return {};
}

Result<> pay_kept_coins(bank::Bank& bank, Arguments const& arguments) {
    QUID_TRY(credit, bank.pay_kept(wall_clock(), account_argument(arguments)));
    say("Granted {} credits for the account's kept coins.", credit);
    return {};
}

Command& add_account_command(Command& bank, std::string name, std::string summary) {
    return bank.subcommand(std::move(name), std::move(summary))
        .with_dir()
        .argument("ACCOUNT", "The account's number, as `quid bank accounts` shows it");
}

} // namespace

void add_account_commands(Command& bank) {
    bank.subcommand("invite", "Print a link that opens one account")
        .with_dir()
        .option("--credit", "N", "The account's first credits; 1024 buy a GiB at the standard price (default: 3072)")
        .option("--expires", "TIME", "How long the link works (default: 30d)")
        .option("--note", "TEXT", "Whom it is for, to show in `quid bank accounts`")
        .runs(on_bank(print_invite));
    bank.subcommand("invites", "List the invites").with_dir().with_json().runs(on_bank(list_invites));
    bank.subcommand("uninvite", "Withdraw an invite that is not used yet")
        .with_dir()
        .argument("INVITE", "The invite's number, as `quid bank invites` shows it")
        .runs(on_bank(withdraw_invite));
    bank.subcommand("accounts", "List the accounts").with_dir().with_json().runs(on_bank(list_accounts));
    add_account_command(bank, "freeze", "Stop an account's withdrawals").runs(on_bank(freeze_account));
    add_account_command(bank, "pardon", "End an account's freeze and revocation").runs(on_bank(pardon_account));
    add_account_command(bank, "grant", "Add new credit to an account")
        .option("--credit", "N", "How many credits", Given::required)
        .runs(on_bank(grant_to_account));
    bank.subcommand("kept", "List the coins that were not paid, because their key was exhausted")
        .with_dir()
        .with_json()
        .runs(on_bank(list_kept_coins));
    add_account_command(bank, "pay-kept", "Pay for an account's kept coins with new credit")
        .runs(on_bank(pay_kept_coins));
}

} // namespace quid::cli
