// The operator's commands about the books as a whole.
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/rpc/schema/books.hpp"

#include <nlohmann/json.hpp>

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
    struct Figure {
        char const* key;
        char const* label;
        std::int64_t value;
        char const* unit = "credits";
    };
    auto const supply = bank.supply(wall_clock());
    Credits cost_of_gaps{};
    for (auto const& listed : supply.gaps) {
        cost_of_gaps += listed.cost;
    }
    nlohmann::json figures;
    Table table({"", ">", ""});
    for (auto const& figure :
         std::vector<Figure>{{"granted", "Granted", count(supply.granted)},
                             {"balances", "  in accounts", count(supply.balances)},
                             {"outstanding", "  in coins", count(supply.granted - supply.balances)},
                             {"invited", "Waiting in invites", count(supply.invited)},
                             {"debts", "Owed to sellers", count(supply.debts)},
                             {"paid_in", "Deposited or returned", count(supply.paid_in)},
                             {"accounts", "Members", supply.accounts, "accounts"},
                             {"frozen_accounts", "  frozen", supply.frozen_accounts, "accounts"},
                             {"ledger_rows", "Ledger", supply.newest_row ? supply.newest_row->number : 0, "rows"},
                             {"gaps", "Gaps in its history", std::ssize(supply.gaps), "gaps"},
                             {"cost_of_gaps", "  granted to cover them", count(cost_of_gaps)}}) {
        figures[figure.key] = figure.value;
        table.add({figure.label, std::to_string(figure.value), figure.unit});
    }
    arguments.has("--json") ? print_json(figures) : table.print();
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
    bank.subcommand("audit", "Check that all granted credit is accounted for")
        .with_dir()
        .with_json()
        .runs(on_stores(audit_bank));
    bank.subcommand("ledger", "End the ledger's period now, and publish its row")
        .with_dir()
        .runs(on_bank(close_ledger_period));
}

} // namespace quid::cli
