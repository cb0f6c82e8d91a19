// The operator's commands that end an account, replace one, and let members pay for new ones.
#include "quid/cashlib/bank/registry.hpp"
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"

#include <nlohmann/json.hpp>

namespace quid::cli {
namespace {

/// An account is then no cheaper to throw away than a quarter of a GiB at the usual price.
constexpr bank::InviteTerms usual_invite_terms{Credits{1024}, Credits{256}};

Result<> close_account(bank::Bank& bank, Arguments const& arguments) {
    QUID_CHECK(bank.registry().close(account_argument(arguments)));
    say("The account is closed, and gets no more passes. Its daemons leave the community's swarms within about a "
        "minute.");
    say("One with changed software can stay on the passes that it has, for just over four days at most.");
    return {};
}

Result<> reissue_account(bank::Bank& bank, Arguments const& arguments) {
    QUID_TRY(reissue, bank.registry().reissue(wall_clock(), account_argument(arguments)));
    if (arguments.has("--json")) {
        print_json(rpc::Json{{"link", to_link(reissue.link)}, {"credit", count(reissue.credit)}});
        return {};
    }
    print_line(to_link(reissue.link));
    warn_user(fmt::format("The account is closed for good. With this link, `quid join` opens a new one with its {} "
                          "credits. Coins that were in the lost wallet are not among them.",
                          reissue.credit));
    return {};
}

Result<> set_member_invites(bank::Bank& bank, Arguments const& arguments) {
    auto registry = bank.registry();
    auto const word = lower_case(arguments.text("STATE").value_or(""));
    auto const least = arguments.integer("--least", 1, count(Credits::last));
    auto const fee = arguments.integer("--fee", 0, count(Credits::last));
    if (word == "on") {
        auto const before = registry.invite_terms().value_or(usual_invite_terms);
        QUID_CHECK(registry.set_invite_terms(
            bank::InviteTerms{least ? Credits{*least} : before.least, fee ? Credits{*fee} : before.fee}));
    } else if (least || fee || (!word.empty() && word != "off")) {
        throw UsageError("say `on`, with any --least and --fee, or `off`");
    } else if (word == "off") {
        QUID_CHECK(registry.set_invite_terms(std::nullopt));
    }
    auto const terms = registry.invite_terms();
    if (arguments.has("--json")) {
        auto const shown = terms.value_or(usual_invite_terms);
        print_json(rpc::Json{{"allowed", terms.has_value()}, {"least", count(shown.least)}, {"fee", count(shown.fee)}});
    } else if (terms) {
        say("A member's gift of {} credits or more opens an account. The bank keeps {} of them.", terms->least,
            terms->fee);
    } else {
        say("Only your own invites open an account.");
    }
    return {};
}

} // namespace

void add_membership_commands(Command& bank) {
    add_account_command(bank, "close", "End an account's passes, so that it leaves every swarm")
        .runs(on_bank(close_account));
    add_account_command(bank, "reissue",
                        "Close an account whose phrase is lost, and print a link to a new one with its balance")
        .with_json()
        .runs(on_bank(reissue_account));
    bank.subcommand("member-invites", "Let members pay for their friends' accounts, or show whether they may")
        .with_dir()
        .with_json()
        .argument("STATE", "on or off", Given::optional)
        .option("--least", "N", "The smallest gift that opens an account (default: 1024)")
        .option("--fee", "N", "How much of it nobody gets, so that accounts are not free (default: 256)")
        .runs(on_bank(set_member_invites));
}

} // namespace quid::cli
