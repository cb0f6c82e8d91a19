// The queries about accounts that have moved to new keys.
#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {

void BankStore::add_move(PastMove const& move, FormerKey const& former) {
    database_->execute("INSERT INTO moves (former_key, account, former_request_key, liable_until, record)"
                       " VALUES (?, ?, ?, ?, ?)",
                       move.former, former.account, former.request_key, former.liable_until, move);
    database_->execute("UPDATE accounts SET account_key = ?, request_key = ?, all_held_until = ? WHERE number = ?",
                       move.order.account, move.order.request_key, former.liable_until, former.account);
    database_->execute(
        "UPDATE accounts SET held_until = all_held_until WHERE number = ? AND held_until < all_held_until",
        former.account);
    database_->execute("DELETE FROM passes WHERE account = ?", former.account);
    machines().retire_others(former.account);
}

MovesPage BankStore::moves(AccountNumber account) {
    return database_->list<PastMove>("SELECT record FROM moves WHERE account = ? ORDER BY liable_until DESC LIMIT ?",
                                     account, max_batch);
}

std::optional<FormerKey> BankStore::former_key(ecash::AccountKey const& key) {
    std::optional<FormerKey> found;
    database_->for_each(
        "SELECT account, former_request_key, liable_until FROM moves WHERE former_key = ?",
        [&](store::Row const& row) {
            auto& former = found.emplace();
            row.read(former.account, former.request_key, former.liable_until);
        },
        key);
    return found;
}

} // namespace quid::bank
