// The operator's commands about the books as a whole.
#include "quid/cashlib/bank/economy.hpp"
#include "quid/daemon/cli/measures.hpp"
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/schema/books.hpp"
#include "quid/daemon/services/audit_report.hpp"

#include <fmt/chrono.h>

namespace quid::cli {
namespace {

Result<> audit_bank(services::OpenStores const& stores, Arguments const& arguments) {
    auto const& arbiter = stores.arbiter;
    auto const audit = stores.bank->audit();
    if (arguments.has("--json")) {
        print_json(api::BankBooks{.granted = count(audit.granted),
                                  .in_accounts = count(audit.balances),
                                  .in_coins = count(audit.outstanding),
                                  .deposits = static_cast<std::int64_t>(audit.deposits),
                                  .double_spends = static_cast<std::int64_t>(audit.double_spends),
                                  .claims = arbiter ? std::optional<std::int64_t>(arbiter->claims()) : std::nullopt});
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

Result<> show_supply(bank::Bank& bank, Arguments const& arguments) {
    auto const supply = bank.supply(wall_clock());
    api::BankSupply shown{.granted = count(supply.granted),
                          .balances = count(supply.balances),
                          .in_gifts = count(bank.economy().in_gifts()),
                          .outstanding = count(supply.granted - supply.balances),
                          .invited = count(supply.invited),
                          .debts = count(supply.debts),
                          .paid_in = count(supply.paid_in),
                          .accounts = supply.accounts,
                          .frozen_accounts = supply.frozen_accounts,
                          .ledger_rows = supply.newest_row ? supply.newest_row->number : 0,
                          .gaps = std::ssize(supply.gaps),
                          .standard_price = count(bank.parameters().standard_price),
                          .measures = services::describe_measures(bank.economy().measures())};
    for (auto const& listed : supply.gaps) {
        shown.cost_of_gaps += count(listed.cost);
    }
    if (arguments.has("--json")) {
        print_json(shown);
        return {};
    }
    Table table({"", ">", ""});
    auto const add = [&](char const* label, std::int64_t value, char const* unit = "credits") {
        table.add({label, std::to_string(value), unit});
    };
    add("Granted", shown.granted);
    add("  in accounts", shown.balances);
    add("    of that, in gifts and fees", shown.in_gifts);
    add("  in coins", shown.outstanding);
    add("Waiting in invites", shown.invited);
    add("Owed to sellers", shown.debts);
    add("Deposited or returned", shown.paid_in);
    add("Standard price", shown.standard_price, "credits a GiB");
    add("Members", shown.accounts, "accounts");
    add("  frozen or closed", shown.frozen_accounts, "accounts");
    add("Ledger", shown.ledger_rows, "rows");
    add("Gaps in its history", shown.gaps, "gaps");
    add("  granted to cover them", shown.cost_of_gaps);
    table.print();
    print_measures(shown.measures);
    return {};
}

Result<bank::Stride> parse_stride(std::string const& word) {
    if (word != "day" && word != "week") {
        return fail("'{}' is neither day nor week", word);
    }
    return word == "day" ? bank::Stride::day : bank::Stride::week;
}

api::Economy describe_economy(bank::Bank& bank, bank::Stride stride, std::uint32_t periods) {
    auto const now = wall_clock();
    auto const supply = bank.supply(now);
    auto view = bank.economy();
    auto const drought = view.drought(now);
    api::Economy shown{.step = std::chrono::seconds(std::chrono::days(static_cast<int>(stride))).count(),
                       .members = view.member_count(),
                       .seen = view.members_seen_since(now - std::chrono::weeks(1)),
                       .granted = count(supply.granted),
                       .standard_price = count(bank.parameters().standard_price),
                       .warning = drought ? std::optional(drought->describe()) : std::nullopt};
    for (auto const& period : view.periods(now, stride, periods)) {
        shown.periods.push_back({std::chrono::system_clock::to_time_t(period.start), count(period.turnover),
                                 period.sellers, period.top_percentage(), count(period.granted)});
    }
    return shown;
}

Result<> show_economy(bank::Bank& bank, Arguments const& arguments) {
    auto const stride = arguments.parsed("--by", parse_stride).value_or(bank::Stride::day);
    auto const periods = static_cast<std::uint32_t>(arguments.integer("--last", 1, 3650).value_or(14));
    auto const economy = describe_economy(bank, stride, periods);
    if (arguments.has("--json")) {
        print_json(economy);
        return {};
    }
    say("Members: {}, of whom {} were seen in the last 7 days. Granted: {} credits. A GiB costs {} at the standard "
        "price.",
        economy.members, economy.seen, economy.granted, economy.standard_price);
    if (!economy.periods.empty()) {
        Table table({stride == bank::Stride::day ? "Day (UTC)" : "Week from", ">Turnover", ">Sellers", ">Top tenth",
                     ">Granted"});
        for (auto const& period : economy.periods) {
            table.add({fmt::format("{:%F}", fmt::gmtime(period.start)), std::to_string(period.turnover),
                       std::to_string(period.sellers), period.top_tenth ? fmt::format("{}%", *period.top_tenth) : "-",
                       std::to_string(period.granted)});
        }
        print_line("");
        table.print();
        print_line("");
        say("Turnover is what sellers were paid. Top tenth is the share that went to the best-earning tenth of the "
            "members.");
    }
    if (economy.warning) {
        say("Warning: {} If members have run out of credit, `quid bank grant all` or `quid bank allowance` helps.",
            *economy.warning);
    }
    return {};
}

Result<> close_ledger_period(bank::Bank& bank, Arguments const& /*arguments*/) {
    auto const row = [&] {
        ProgressBar bar("Proving the row");
        auto closed = bank.close_period(wall_clock(), [&](double done) { bar.show(done); });
        bar.show(1);
        return closed;
    }();
    say("Published row {}, of {} accounts: {} credits are granted, and {} of them are in coins.", row.number,
        row.accounts, row.granted, row.outstanding());
    say("Its digest is {}. Anyone can check the ledger by passing this link to `quid audit`:", to_hex(row.head().row));
    print_line(to_link(community::Invite{bank.parameters().bank.url, row.community}));
    return {};
}

} // namespace

void add_book_commands(Command& bank) {
    bank.subcommand("supply", "Show how much credit there is, and where")
        .with_dir()
        .with_json()
        .runs(on_bank(show_supply));
    bank.subcommand("economy", "Show how much is traded, how evenly, and whether trade is drying up")
        .with_dir()
        .with_json()
        .option("--by", "day|week", "How long each line's period is (default: day)")
        .option("--last", "N", "How many periods to show (default: 14)")
        .runs(on_bank(show_economy));
    bank.subcommand("audit", "Check that all granted credit is accounted for")
        .with_dir()
        .with_json()
        .runs(on_stores(audit_bank));
    bank.subcommand("ledger", "End the ledger's period now, and publish its row")
        .with_dir()
        .runs(on_bank(close_ledger_period));
}

} // namespace quid::cli
