// The operator's commands about invites and accounts.
#include "quid/cashlib/bank/economy.hpp"
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/schema/books.hpp"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

namespace quid::cli {
namespace {

Credits first_credit(bank::Bank& bank, Arguments const& arguments) {
    // Three downloads of a GiB. Simulated communities stall on much less, and on much more.
    auto const usual = 3 * count(bank.parameters().standard_price);
    return Credits{arguments.integer("--credit", 0, count(Credits::last)).value_or(usual)};
}

Result<> print_invite(bank::Bank& bank, Arguments const& arguments) {
    QUID_TRY(invite, bank.invite(wall_clock(), first_credit(bank, arguments), arguments.text("--note").value_or(""),
                                 arguments.duration("--expires").value_or(bank::usual_invite_lifetime)));
    print_line(to_link(invite));
    return {};
}

Result<> list_invites(bank::Bank& bank, Arguments const& arguments) {
    using enum api::InviteState;
    std::vector<api::BankInvite> listed;
    Table table({">Invite", "Expires", ">Credit", "State", ">Account", "Note"});
    for (auto const& invite : bank.invites()) {
        auto const& shown = listed.emplace_back(api::BankInvite{
            .invite = static_cast<std::int64_t>(invite.number),
            .made = std::chrono::system_clock::to_time_t(invite.made),
            .expires = std::chrono::system_clock::to_time_t(invite.expires),
            .credit = count(invite.credit),
            .state = invite.used_by                 ? used
                     : invite.withdrawn             ? withdrawn
                     : invite.is_open(wall_clock()) ? open
                                                    : expired,
            .account = invite.used_by ? std::optional(static_cast<std::int64_t>(*invite.used_by)) : std::nullopt,
            .note = invite.note});
        table.add({std::to_string(shown.invite), fmt::format("{:%F %R}", fmt::localtime(shown.expires)),
                   std::to_string(shown.credit), std::string(api::name_of(shown.state)),
                   shown.account ? std::to_string(*shown.account) : "-", shown.note});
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

api::BankAccount describe_member(bank::MemberFigures const& member) {
    using enum api::AccountState;
    auto const& account = member.account;
    return {.account = static_cast<std::int64_t>(account.number),
            .opened = std::chrono::system_clock::to_time_t(account.opened),
            .last_seen = std::chrono::system_clock::to_time_t(member.last_seen),
            .granted = count(account.granted),
            .earned = count(member.earned),
            .withdrawn = count(member.withdrawn),
            .returned = count(member.returned),
            .charged = count(member.charged),
            .balance = count(account.balance),
            .debt = count(account.debt),
            .state = account.closed    ? closed
                     : account.revoked ? revoked
                     : account.frozen  ? frozen
                                       : active,
            .note = account.note};
}

Result<> list_accounts(bank::Bank& bank, Arguments const& arguments) {
    std::vector<api::BankAccount> listed;
    Table table({">Account", "Last seen", ">Granted", ">Earned", ">Withdrawn", ">Returned", ">At the bank", ">Debt",
                 "State", "Note"});
    for (auto const& member : bank.economy().members()) {
        auto const& shown = listed.emplace_back(describe_member(member));
        table.add({std::to_string(shown.account), fmt::format("{:%F}", fmt::localtime(shown.last_seen)),
                   std::to_string(shown.granted), std::to_string(shown.earned), std::to_string(shown.withdrawn),
                   std::to_string(shown.returned), std::to_string(shown.balance), std::to_string(shown.debt),
                   std::string(api::name_of(shown.state)), shown.note});
    }
    if (arguments.has("--json")) {
        print_json(listed);
    } else if (listed.empty()) {
        say("There are no accounts yet. `quid bank invite` prints a link that opens one.");
    } else {
        table.print();
        say("Members also hold coins. The bank cannot see how much of what they withdrew is still unspent.");
    }
    return {};
}

Result<> freeze_account(bank::Bank& bank, Arguments const& arguments) {
    QUID_CHECK(bank.freeze(account_argument(arguments)));
    say("The account is frozen. It can withdraw no more coins, and within a minute its wallet stops buying and "
        "giving.");
    say("It keeps its credit, stays in its swarms and can still sell. Its coins stay valid, so a changed wallet could "
        "spend them.");
    say("`quid bank pardon` ends the freeze. `quid bank close` puts a member out of the swarms.");
    return {};
}

Result<> pardon_account(bank::Bank& bank, Arguments const& arguments) {
    QUID_CHECK(bank.pardon(account_argument(arguments)));
    say("The account is pardoned. Any debt that it has stays.");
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

} // namespace

void add_account_commands(Command& bank) {
    bank.subcommand("invite", "Print a link that opens one account")
        .with_dir()
        .option("--credit", "N",
                "The account's first credits (default: three GiB at the standard price, at first 3072)")
        .option("--expires", "TIME", "How long the link works (default: 30d)")
        .option("--note", "TEXT", "Whom it is for, to show in `quid bank accounts`")
        .runs(on_bank(print_invite));
    bank.subcommand("invites", "List the invites").with_dir().with_json().runs(on_bank(list_invites));
    bank.subcommand("uninvite", "Withdraw an invite that is not used yet")
        .with_dir()
        .argument("INVITE", "The invite's number, as `quid bank invites` shows it")
        .runs(on_bank(withdraw_invite));
    bank.subcommand("accounts", "List what each account was granted, has earned and has withdrawn")
        .with_dir()
        .with_json()
        .runs(on_bank(list_accounts));
    add_account_command(bank, "freeze", "Stop an account's withdrawals, purchases and gifts; it can still sell")
        .runs(on_bank(freeze_account));
    add_account_command(bank, "pardon", "End an account's freeze, revocation or closure").runs(on_bank(pardon_account));
    add_membership_commands(bank);
    add_admission_command(bank);
    add_credit_commands(bank);
    bank.subcommand("kept", "List the coins that were not paid, because their key was exhausted")
        .with_dir()
        .with_json()
        .runs(on_bank(list_kept_coins));
    add_account_command(bank, "pay-kept", "Pay for an account's kept coins with new credit")
        .runs(on_bank(pay_kept_coins));
}

} // namespace quid::cli
