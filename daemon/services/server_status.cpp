#include "quid/daemon/services/server_status.hpp"

#include "quid/cashlib/bank/economy.hpp"
#include "quid/daemon/http/metrics.hpp"

namespace quid::services {
namespace {

using http::metric;

std::string bank_metrics(bank::Bank& bank) {
    auto const supply = bank.supply(wall_clock());
    auto const parameters = bank.parameters();
    auto const newest = supply.newest_row.value_or(ledger::Row{});
    Credits kept{};
    for (auto const& account : bank.kept()) {
        kept += account.value;
    }
    auto const seconds = [](Instant time) { return std::chrono::system_clock::to_time_t(time); };
    return metric("bank_credits", "Granted credit, by where it is.", "place",
                  {{"accounts", count(supply.balances)}, {"coins", count(supply.granted - supply.balances)}}) +
           metric("bank_invited_credits", "What the open invites would grant.", count(supply.invited)) +
           metric("bank_debt_credits", "Owed to sellers.", count(supply.debts)) +
           metric("bank_kept_credits", "Not paid for coins whose key was exhausted.", count(kept)) +
           metric("bank_key_due", "1 while the newest key is old or exhausted.",
                  bank.needs_new_key(wall_clock()) ? 1 : 0) +
           metric("bank_accounts", "Accounts by state.", "state",
                  {{"active", supply.accounts - supply.frozen_accounts}, {"frozen", supply.frozen_accounts}}) +
           metric("bank_paid_in_credits_total", "Paid for coins deposited or returned.", count(supply.paid_in)) +
           metric("bank_week_turnover_credits", "Paid to sellers today and on the six days before.",
                  count(bank.economy().last_week(wall_clock()))) +
           metric("bank_trade_dry", "1 while trade has stopped, or is below a quarter of the usual.",
                  bank.economy().drought(wall_clock()) ? 1 : 0) +
           metric("bank_coins_total", "Coins deposited or returned.", static_cast<std::int64_t>(supply.serials)) +
           metric("bank_ledger_rows", "Rows published.", newest.number) +
           metric("bank_ledger_timestamp_seconds", "When the newest row's period ended, or 0.", seconds(newest.time)) +
           metric("bank_key_timestamp_seconds", "When the newest key began to sign.", seconds(parameters.era.since));
}

} // namespace

std::string server_metrics(Stores& stores, RequestCounts const& counts) {
    return stores.use([&](OpenStores const& open) {
        return metric("server_requests_total", "Requests to this process, by outcome.", "outcome",
                      {{"answered", counts.answered}, {"turned_away", counts.turned_away}, {"failed", counts.failed}}) +
               (open.bank ? bank_metrics(*open.bank) : "") +
               (open.arbiter ? metric("arbiter_claims_total", "Claims made.", open.arbiter->claims()) : "");
    });
}

} // namespace quid::services
