// The operator's commands that give members new credit.
#include "quid/cashlib/bank/treasury.hpp"
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/schema/books.hpp"

#include <fmt/chrono.h>

namespace quid::cli {
namespace {

Credits credit_for_each(Arguments const& arguments) {
    return Credits{arguments.integer("--credit", 1, count(Credits::last)).value()};
}

std::vector<bank::AccountNumber> named_accounts(std::vector<std::string> const& words) {
    std::vector<bank::AccountNumber> accounts;
    accounts.reserve(words.size());
    for (auto const& word : words) {
        auto const number = parse_integer(word, 1, static_cast<std::int64_t>(bank::AccountNumber::last));
        if (!number) {
            throw UsageError(fmt::format(
                "ACCOUNT: '{}' is no account's number: give numbers with spaces between them, or only `all`", word));
        }
        accounts.push_back(static_cast<bank::AccountNumber>(*number));
    }
    return accounts;
}

Result<> grant_credit(bank::Bank& bank, Arguments const& arguments) {
    auto const words = arguments.all("ACCOUNT");
    auto const credit = credit_for_each(arguments);
    auto treasury = bank.treasury();
    QUID_TRY(payout, words == std::vector<std::string>{"all"}
                         ? treasury.grant_to_all(wall_clock(), credit)
                         : treasury.grant(wall_clock(), named_accounts(words), credit));
    if (arguments.has("--json")) {
        print_json(api::Granted{payout.accounts, count(credit), count(payout.total()), payout.skipped});
        return {};
    }
    if (payout.accounts == 0) {
        say("Granted nothing, because the community has no active account.");
    } else if (payout.accounts == 1) {
        say("Granted {} credits.", credit);
    } else {
        say("Granted {} credits to each of {} accounts, {} in all.", credit, payout.accounts, payout.total());
    }
    if (payout.skipped > 0) {
        say("Skipped {} that {} frozen, revoked, closed, or paid for by a member and never granted anything.",
            payout.skipped, payout.skipped == 1 ? "is" : "are");
    }
    return {};
}

api::Allowance describe_allowance(bank::AllowanceStatus const& status) {
    auto const seconds = [](Duration time) { return std::chrono::floor<std::chrono::seconds>(time).count(); };
    auto const unix_time = [](std::optional<Instant> time) {
        return time ? std::optional<api::UnixTime>(std::chrono::system_clock::to_time_t(*time)) : std::nullopt;
    };
    auto const terms = status.terms.value_or(bank::Allowance{});
    return {.on = status.terms.has_value(),
            .credit = count(terms.credit),
            .every = seconds(terms.period),
            .seen_within = terms.seen_within ? std::optional(seconds(*terms.seen_within)) : std::nullopt,
            .next = unix_time(status.next),
            .last = unix_time(status.last)};
}

void print_allowance(Instant now, bank::AllowanceStatus const& status) {
    if (!status.terms || !status.next) {
        say("There is no allowance.");
        return;
    }
    auto const& [credit, period, seen_within] = *status.terms;
    say("Each active account{} gets {} credits every {}.",
        seen_within ? fmt::format(" that was seen within {}", format_duration(*seen_within)) : "", credit,
        format_duration(period));
    if (*status.next <= now) {
        say("A payment is due now. `quid bank serve` makes it at once, or else when it is next started.");
    } else {
        say("The next payment is on {:%F at %R}.", fmt::localtime(std::chrono::system_clock::to_time_t(*status.next)));
    }
}

Result<> manage_allowance(bank::Bank& bank, Arguments const& arguments) {
    bool const has_terms = arguments.has("--credit") || arguments.has("--every") || arguments.has("--seen-within");
    auto const now = wall_clock();
    auto treasury = bank.treasury();
    if (auto const word = arguments.text("WORD")) {
        if (*word != "off" || has_terms) {
            throw UsageError("give either `off`, or --credit and --every");
        }
        treasury.end_allowance();
    } else if (has_terms) {
        if (!arguments.has("--credit") || !arguments.has("--every")) {
            throw UsageError("an allowance needs both --credit and --every");
        }
        QUID_CHECK(treasury.set_allowance(now, {credit_for_each(arguments), arguments.duration("--every").value(),
                                                arguments.duration("--seen-within")}));
    }
    auto const status = treasury.allowance(now);
    arguments.has("--json") ? print_json(describe_allowance(status)) : print_allowance(now, status);
    return {};
}

} // namespace

void add_credit_commands(Command& bank) {
    bank.subcommand("grant", "Add new credit to one account, to several or to all")
        .with_dir()
        .with_json()
        .option("--credit", "N", "How many credits each gets", Given::required)
        .argument("ACCOUNT", "Numbers, as `quid bank accounts` shows them, or `all` for every active account",
                  Given::at_least_once)
        .runs(on_bank(grant_credit));
    bank.subcommand("allowance", "Show, set or end the credit that every active account gets regularly")
        .with_dir()
        .with_json()
        .option("--credit", "N", "How many credits each gets")
        .option("--every", "TIME", "How often, such as 7d")
        .option("--seen-within", "TIME", "Only to members whose Quid has reached the bank that recently")
        .argument("WORD", "`off` ends the allowance", Given::optional)
        .runs(on_bank(manage_allowance));
}

} // namespace quid::cli
