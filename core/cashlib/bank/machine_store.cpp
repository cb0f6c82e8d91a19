#include "quid/cashlib/bank/machine_store.hpp"

namespace quid::bank {

void MachineStore::add(Machine const& m) {
    auto const key = m.id.number == MachineNumber::first ? std::nullopt : std::optional(m.request_key);
    database_.execute("INSERT INTO machines (account, number, state, request_key, next_withdrawal, ticket, parcel,"
                      " link_expires) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                      m.id.account, m.id.number, m.state, key, first_withdrawal_of(m.id.number), m.ticket, m.parcel,
                      m.link_expires);
}

void MachineStore::save(Machine const& m) {
    database_.execute("UPDATE machines SET state = ?, next_withdrawal = ?, last_visit = ?, last_seen = ?, parcel = ?,"
                      " claimed_by = ?, removal = ? WHERE account = ? AND number = ?",
                      m.state, m.next_withdrawal, m.last_visit, m.last_seen, m.parcel, m.claimed_by, m.removal,
                      m.id.account, m.id.number);
}

template <class... Args>
std::vector<Machine> MachineStore::select(char const* condition, Args const&... args) {
    auto const sql =
        std::string("SELECT m.account, m.number, state, COALESCE(m.request_key, a.request_key),"
                    " next_withdrawal, m.withdrawn, last_visit, m.last_seen, ticket, parcel, link_expires,"
                    " claimed_by, removal FROM machines m JOIN accounts a ON a.number = m.account WHERE ") +
        condition;
    std::vector<Machine> machines;
    database_.for_each(
        sql.c_str(),
        [&](store::Row const& row) {
            auto& m = machines.emplace_back();
            row.read(m.id.account, m.id.number, m.state, m.request_key, m.next_withdrawal, m.withdrawn, m.last_visit,
                     m.last_seen, m.ticket, m.parcel, m.link_expires, m.claimed_by, m.removal);
        },
        args...);
    return machines;
}

std::optional<Machine> MachineStore::find(MachineId id) {
    auto const found = select("m.account = ? AND m.number = ?", id.account, id.number);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<Machine> MachineStore::with_ticket(Digest const& ticket) {
    auto const found = select("ticket = ?", ticket);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Machine> MachineStore::all(AccountNumber account) {
    return select("m.account = ? ORDER BY m.number", account);
}

void MachineStore::retire_others(AccountNumber account) {
    database_.execute("UPDATE machines SET state = ?, withdrawn = 0, parcel = NULL, last_visit = NULL"
                      " WHERE account = ? AND number > 1",
                      MachineState::former, account);
    database_.execute("UPDATE machines SET withdrawn = (SELECT a.withdrawn FROM accounts a WHERE a.number = ?)"
                      " WHERE account = ? AND number = 1",
                      account, account);
}

void MachineStore::note_seen(AccountNumber account, Instant now) {
    constexpr Duration precision = std::chrono::minutes(5);
    database_.execute("UPDATE accounts SET last_seen = ? WHERE number = ?"
                      " AND (last_seen IS NULL OR last_seen < ? OR last_seen > ?)",
                      now, account, now - precision, now + precision);
}

} // namespace quid::bank
