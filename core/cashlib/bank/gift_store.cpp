#include "quid/cashlib/bank/gift_store.hpp"

namespace quid::bank {

std::optional<AccountNumber> GiftStore::pool() {
    return database_.find<AccountNumber>("SELECT number FROM accounts WHERE is_pool = 1");
}

AccountNumber GiftStore::add_pool(Instant now, ecash::AccountKey const& key, VerifyingKey const& request_key) {
    database_.execute("INSERT INTO accounts (number, account_key, request_key, opened, is_pool)"
                      " SELECT COALESCE(MAX(number), 0) + 1, ?, ?, ?, 1 FROM accounts",
                      key, request_key, now);
    return pool().value();
}

template <class Key>
std::vector<GiftPot> GiftStore::select(char const* condition, Key const& key) {
    auto const sql =
        std::string("SELECT id, amount, funded, paid_out, advanced, replaces FROM gifts WHERE ") + condition;
    std::vector<GiftPot> pots;
    database_.for_each(
        sql.c_str(),
        [&](store::Row const& row) {
            auto& p = pots.emplace_back();
            row.read(p.id.key, p.amount, p.funded, p.paid_out, p.advanced, p.replaces);
        },
        key);
    return pots;
}

std::optional<GiftPot> GiftStore::pot(GiftId const& id) {
    auto const found = select("id = ?", id.key);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<GiftPot> GiftStore::pots_replacing(AccountNumber account) {
    return select("replaces = ?", account);
}

void GiftStore::save(GiftPot const& p) {
    database_.execute("INSERT INTO gifts (id, amount, funded, paid_out, advanced, replaces) VALUES (?, ?, ?, ?, ?, ?)"
                      " ON CONFLICT (id) DO UPDATE SET funded = excluded.funded, paid_out = excluded.paid_out,"
                      " advanced = excluded.advanced",
                      p.id.key, p.amount, p.funded, p.paid_out, p.advanced, p.replaces);
}

std::vector<GiftTaker> GiftStore::takers(GiftId const& id) {
    std::vector<GiftTaker> takers;
    database_.for_each(
        "SELECT account, token, credited, fee FROM gift_claims WHERE gift = ? ORDER BY account",
        [&](store::Row const& row) {
            auto& t = takers.emplace_back();
            row.read(t.account, t.token, t.receipt.credited, t.receipt.fee);
        },
        id.key);
    return takers;
}

void GiftStore::add_taker(GiftId const& id, GiftTaker const& t) {
    database_.execute("INSERT INTO gift_claims (gift, account, token, credited, fee) VALUES (?, ?, ?, ?, ?)", id.key,
                      t.account, t.token, t.receipt.credited, t.receipt.fee);
}

void GiftStore::mark_sponsored(AccountNumber account) {
    database_.execute("UPDATE accounts SET sponsored = 1 WHERE number = ?", account);
}

std::optional<InviteTerms> GiftStore::invite_terms() {
    return database_.find<InviteTerms>("SELECT terms FROM invite_terms");
}

void GiftStore::save_invite_terms(std::optional<InviteTerms> const& terms) {
    database_.execute("DELETE FROM invite_terms");
    if (terms) {
        database_.execute("INSERT INTO invite_terms (terms) VALUES (?)", *terms);
    }
}

} // namespace quid::bank
