#include "quid/cashlib/wallet/fleet_store.hpp"

namespace quid::wallet {

std::vector<OtherMachine> FleetStore::others() {
    std::vector<OtherMachine> machines;
    database_.for_each("SELECT * FROM other_machines WHERE number > 0 ORDER BY number", [&](store::Row const& row) {
        auto& m = machines.emplace_back();
        row.read(m.number, m.is_removed, m.next_purse, m.end_purse, m.fetched, m.served);
    });
    return machines;
}

bool FleetStore::has_had_others() {
    return database_.find<int>("SELECT 1 FROM other_machines UNION ALL SELECT 1 FROM linkage LIMIT 1").has_value();
}

OtherMachine FleetStore::other(bank::MachineNumber number) {
    OtherMachine m{.number = number, .next_purse = bank::first_withdrawal_of(number)};
    database_.for_each(
        "SELECT is_removed, next_purse, end_purse, fetched, served FROM other_machines WHERE number = ?",
        [&](store::Row const& row) { row.read(m.is_removed, m.next_purse, m.end_purse, m.fetched, m.served); }, number);
    return m;
}

void FleetStore::save(OtherMachine const& m) {
    database_.execute("INSERT INTO other_machines VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
                      " SET is_removed = ?2, next_purse = ?3, end_purse = ?4, fetched = ?5, served = ?6"
                      " WHERE (is_removed, next_purse, end_purse, fetched, served) != (?2, ?3, ?4, ?5, ?6)",
                      m.number, m.is_removed, m.next_purse, m.end_purse, m.fetched, m.served);
}

std::optional<IncomeShare> FleetStore::share() {
    std::optional<IncomeShare> found;
    database_.for_each("SELECT counted, credits FROM income_share",
                       [&](store::Row const& row) { found = {row.get<ledger::Flow>(0), row.get<Credits>(1)}; });
    return found;
}

void FleetStore::save(std::optional<IncomeShare> const& share) {
    database_.transact([&] {
        database_.execute("DELETE FROM income_share");
        if (share) {
            database_.execute("INSERT INTO income_share VALUES (?, ?)", share->counted, share->credits);
        }
    });
}

std::optional<Instant> FleetStore::last_spending() {
    return database_.find<Instant>("SELECT MAX(time) FROM history WHERE spent > 0");
}

} // namespace quid::wallet
