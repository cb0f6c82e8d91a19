#include "quid/cashlib/bank/gap_store.hpp"

#include <ranges>

namespace quid::bank {

void GapStore::add(ledger::Gap const& gap) {
    database_.execute("INSERT INTO gaps (noticed, gap, cost) VALUES (?, ?, 0)", gap.noticed, gap);
}

std::optional<ledger::Gap> GapStore::newest() {
    return database_.find<ledger::Gap>("SELECT gap FROM gaps ORDER BY noticed DESC LIMIT 1");
}

bool GapStore::has(Instant noticed) {
    return database_.find<int>("SELECT 1 FROM gaps WHERE noticed = ?", noticed).has_value();
}

std::vector<ledger::ListedGap> GapStore::all() {
    std::vector<ledger::ListedGap> gaps;
    database_.for_each("SELECT gap, cost FROM gaps ORDER BY noticed",
                       [&](store::Row const& row) { gaps.push_back({row.get<ledger::Gap>(0), row.get<Credits>(1)}); });
    return gaps;
}

void GapStore::add_cost(Credits amount) {
    database_.execute("UPDATE gaps SET cost = cost + ? WHERE noticed = (SELECT MAX(noticed) FROM gaps)", amount);
}

void GapStore::reduce_cost(Credits amount) {
    auto const gaps = all();
    for (auto const& [gap, cost] : std::views::reverse(gaps)) {
        auto const part = std::min(cost, amount);
        database_.execute("UPDATE gaps SET cost = cost - ? WHERE noticed = ?", part, gap.noticed);
        amount -= part;
    }
}

Provenance GapStore::provenance(AccountNumber account) {
    Provenance found;
    database_.for_each(
        "SELECT a.opened, i.code_hash, (SELECT COALESCE(MAX(time), 0) FROM grants WHERE account = a.number),"
        " (SELECT COALESCE(MAX(time), 0) FROM purses WHERE account = a.number),"
        " (SELECT COALESCE(MAX(noticed), 0) FROM gaps),"
        " COALESCE((SELECT r.withdrawn FROM recoveries r WHERE r.account = a.number), 0)"
        " FROM accounts a JOIN invites i ON i.used_by = a.number WHERE a.number = ?",
        [&](store::Row const& row) {
            row.read(found.opened, found.invite, found.last_grant, found.last_purse, found.last_gap, found.recovered);
        },
        account);
    return found;
}

std::optional<AccountNumber> GapStore::account_opened(Instant time, Digest const& invite) {
    return database_.find<AccountNumber>(
        "SELECT a.number FROM invites i JOIN accounts a ON a.number = i.used_by WHERE i.code_hash = ? AND a.opened = ?",
        invite, time);
}

AccountRecovery GapStore::recovery(AccountNumber account) {
    AccountRecovery r;
    database_.for_each(
        "SELECT withdrawn, unlisted, unitemised, owed_for_purses, owed_for_charges FROM recoveries WHERE account = ?",
        [&](store::Row const& row) {
            row.read(r.withdrawn, r.unlisted, r.unitemised, r.owed_for_purses, r.owed_for_charges);
        },
        account);
    return r;
}

void GapStore::save(AccountNumber account, AccountRecovery const& r) {
    database_.execute("DELETE FROM recoveries WHERE account = ?", account);
    database_.execute("INSERT INTO recoveries (account, withdrawn, unlisted, unitemised, owed_for_purses,"
                      " owed_for_charges) VALUES (?, ?, ?, ?, ?, ?)",
                      account, r.withdrawn, r.unlisted, r.unitemised, r.owed_for_purses, r.owed_for_charges);
}

Credits GapStore::granted_until(AccountNumber account, Instant time) {
    return *database_.find<Credits>("SELECT CAST(COALESCE(SUM(credit), 0) AS BIGINT) FROM grants"
                                    " WHERE account = ? AND (time <= ? OR recovered = 1)",
                                    account, time);
}

void GapStore::add_recovered_grant(Instant time, AccountNumber account, Credits credit, bool pays_kept) {
    database_.execute("INSERT INTO grants (account, time, credit, recovered, pays_kept) VALUES (?, ?, ?, 1, ?)",
                      account, time, credit, pays_kept);
}

Credits GapStore::withdrawn_after(AccountNumber account, Instant time) {
    return *database_.find<Credits>(
        "SELECT CAST(COALESCE(SUM(value - paid_before), 0) AS BIGINT) FROM purses WHERE account = ? AND time > ?",
        account, time);
}

void GapStore::note_paid_before(AccountNumber account, std::uint64_t purse, Credits amount) {
    database_.execute("UPDATE purses SET paid_before = ? WHERE account = ? AND number = ?", amount, account, purse);
}

bool GapStore::has_recovered(Digest const& withdrawal) {
    return database_.find<int>("SELECT 1 FROM recovered_purses WHERE withdrawal = ?", withdrawal).has_value();
}

void GapStore::add_recovered(Digest const& withdrawal) {
    database_.execute("INSERT INTO recovered_purses (withdrawal) VALUES (?)", withdrawal);
}

void GapStore::add_lost_key(ecash::KeyId const& key) {
    database_.execute("INSERT INTO bank_keys (id, secret, proof, lost) VALUES (?, ?, ?, 1) ON CONFLICT DO NOTHING", key,
                      ecash::BankSecret{}, ecash::KeyProof{});
}

bool GapStore::is_lost(ecash::KeyId const& key) {
    return database_.find<int>("SELECT 1 FROM bank_keys WHERE id = ? AND lost = 1", key).has_value();
}

void GapStore::raise_cap(ecash::KeyId const& key, Credits amount) {
    database_.execute("UPDATE bank_keys SET withdrawn = withdrawn + ? WHERE id = ?", amount, key);
}

KeyAdvance GapStore::advance(ecash::KeyId const& key) {
    KeyAdvance found;
    database_.for_each(
        "SELECT advanced, recovered FROM bank_keys WHERE id = ?",
        [&](store::Row const& row) { row.read(found.advanced, found.recovered); }, key);
    return found;
}

void GapStore::save(ecash::KeyId const& key, KeyAdvance const& advance) {
    database_.execute("UPDATE bank_keys SET advanced = ?, recovered = ? WHERE id = ?", advance.advanced,
                      advance.recovered, key);
}

std::optional<KeptCoin> GapStore::bookable_coin() {
    std::optional<KeptCoin> found;
    database_.for_each("SELECT c.serial, c.payee, c.account, c.coin FROM kept_coins c JOIN bank_keys k"
                       " ON k.id = c.key_id WHERE c.paid = 0 AND c.value <= k.withdrawn - k.redeemed"
                       " ORDER BY c.time LIMIT 1",
                       [&](store::Row const& row) {
                           auto& kept = found.emplace();
                           row.read(kept.serial, kept.payee, kept.account, kept.coin);
                       });
    return found;
}

void GapStore::remove(KeptCoin const& kept) {
    database_.execute("DELETE FROM kept_coins WHERE serial = ? AND payee = ?", kept.serial, kept.payee);
    database_.execute("UPDATE bank_keys SET exhausted_since = NULL WHERE id = ?"
                      " AND NOT EXISTS (SELECT 1 FROM kept_coins WHERE paid = 0 AND key_id = bank_keys.id)",
                      community::shape_of(kept.coin).key);
}

void GapStore::backdate_kept(ecash::Serial const& serial, ecash::Payee const& payee, Instant time) {
    database_.execute("UPDATE kept_coins SET time = ? WHERE serial = ? AND payee = ?", time, serial, payee);
}

void GapStore::mark_paid_by_recovered_grants(AccountNumber account) {
    database_.execute("UPDATE kept_coins SET paid = 1 WHERE account = ? AND paid = 0 AND is_first = 1"
                      " AND time <= (SELECT MAX(g.time) FROM grants g WHERE g.account = ? AND g.pays_kept = 1)",
                      account, account);
}

void GapStore::pay_in_full(ecash::Serial const& serial, ecash::Payee const& payee, Credits value) {
    database_.execute("UPDATE presentations SET paid = ? WHERE serial = ? AND payee = ?", value, serial, payee);
}

} // namespace quid::bank
