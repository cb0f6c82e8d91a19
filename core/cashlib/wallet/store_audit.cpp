// The queries of the audit.
#include "quid/cashlib/wallet/store.hpp"

namespace quid::wallet {

void WalletStore::note_statement(Instant now, bank::Statement const& statement, std::uint32_t parameters_version) {
    database_->execute("INSERT INTO statements VALUES (?1, ?2, ?3, ?3, ?4) ON CONFLICT DO UPDATE"
                       " SET latest = ?3, parameters_version = ?4 WHERE latest != ?3 OR parameters_version < ?4",
                       statement.periods_ended, now, statement.totals(), parameters_version);
}

std::optional<Instant> WalletStore::first_news_after(std::uint32_t row_number) {
    return database_->find<Instant>("SELECT MIN(heard) FROM statements WHERE periods_ended > ?", row_number);
}

StatementsAround WalletStore::statements_around(std::uint32_t row_number) {
    StatementsAround around{
        .after = database_->find<ledger::Totals>(
            "SELECT earliest FROM statements WHERE periods_ended >= ? ORDER BY periods_ended LIMIT 1", row_number)};
    database_->for_each(
        "SELECT latest, parameters_version FROM statements WHERE periods_ended < ? ORDER BY periods_ended DESC LIMIT 1",
        [&](store::Row const& row) { row.read(around.before, around.parameters_version); }, row_number);
    return around;
}

std::optional<Signed<ledger::Head>> WalletStore::highest_head_heard() {
    return database_->find<Signed<ledger::Head>>("SELECT head FROM ledger_heads ORDER BY number DESC LIMIT 1");
}

Signed<ledger::Head> WalletStore::first_head_heard(Signed<ledger::Head> const& head) {
    database_->execute("INSERT OR IGNORE INTO ledger_heads VALUES (?, ?)", head.value.number, head);
    return database_->find<Signed<ledger::Head>>("SELECT head FROM ledger_heads WHERE number = ?", head.value.number)
        .value();
}

void WalletStore::save(ledger::SignedRow const& row, ledger::Cells const& cells) {
    database_->execute("UPDATE audit SET newest_row = ?, cells = ?", row, cells);
}

std::optional<ledger::SignedRow> WalletStore::newest_row() {
    return database_->find<ledger::SignedRow>("SELECT newest_row FROM audit");
}

void WalletStore::forget_rows() {
    database_->execute("UPDATE audit SET newest_row = NULL, cells = NULL");
    database_->execute("DELETE FROM ledger_heads");
    database_->execute("DELETE FROM statements");
    database_->execute("DELETE FROM withheld_coins");
    save_wrong_row(0);
}

ledger::Cells WalletStore::newest_cells() {
    return database_->find<ledger::Cells>("SELECT cells FROM audit").value();
}

std::uint32_t WalletStore::last_wrong_row() {
    return database_->find<std::uint32_t>("SELECT last_wrong_row FROM account_audit").value();
}

void WalletStore::save_wrong_row(std::uint32_t number) {
    database_->execute("UPDATE account_audit SET last_wrong_row = ?", number);
}

void WalletStore::add_fault(LedgerFault const& fault) {
    transact([&] {
        database_->execute("INSERT INTO faults (fault) VALUES (?)", fault);
        for (auto const& [slip, order] : fault.slips) {
            database_->execute("INSERT INTO exhibits (fault, slip, request) SELECT MAX(number), ?, ? FROM faults",
                               ByteView(slip), ByteView(order));
        }
    });
}

std::vector<LedgerFault> WalletStore::faults(ReportDetail detail) {
    return read([&] {
        auto found = database_->list<LedgerFault>("SELECT fault FROM faults ORDER BY number");
        if (detail == ReportDetail::with_slips) {
            database_->for_each(
                "SELECT (SELECT COUNT(*) FROM faults f WHERE f.number < e.fault), slip, request FROM exhibits e"
                " ORDER BY e.number",
                [&](store::Row const& row) {
                    found.at(row.get<std::size_t>(0)).slips.push_back({row.get<Bytes>(1), row.get<Bytes>(2)});
                });
        }
        return found;
    });
}

std::optional<Signed<bank::Slip>> WalletStore::last_slip() {
    return database_->find<Signed<bank::Slip>>("SELECT last_slip FROM account_audit");
}

void WalletStore::save_last_slip(Signed<bank::Slip> const& slip) {
    database_->execute("UPDATE account_audit SET last_slip = ?", slip);
}

ChargeCover WalletStore::charge_cover() {
    ChargeCover cover;
    database_->for_each("SELECT covered, next_charge FROM account_audit",
                        [&](store::Row const& row) { row.read(cover.credits, cover.next); });
    return cover;
}

void WalletStore::save(ChargeCover const& cover) {
    // A slip may claim more charges than a store can count.
    database_->execute("UPDATE account_audit SET covered = ?, next_charge = ?", cover.credits,
                       std::min<std::uint64_t>(cover.next, std::numeric_limits<std::int64_t>::max()));
}

bool WalletStore::add_coin_use(ecash::Serial const& serial, ecash::Payee const& payee) {
    return database_->execute("INSERT OR IGNORE INTO coin_uses VALUES (?, ?)", serial, payee) > 0;
}

bool WalletStore::has_coin_uses(ecash::Serial const& serial) {
    return database_->find<int>("SELECT 1 FROM coin_uses WHERE serial = ?", serial).has_value();
}

std::uint64_t WalletStore::count_coin_uses() {
    return database_->find<std::uint64_t>("SELECT COUNT(*) FROM coin_uses").value();
}

std::int64_t WalletStore::add_withholding(Instant now, bank::Statement const& statement, Exhibit const& answer) {
    return database_
        ->list<std::int64_t>("INSERT INTO withholdings VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING number", now,
                             statement.periods_ended, statement.granted, statement, ByteView(answer.slip),
                             ByteView(answer.order))
        .at(0);
}

Exhibit WalletStore::withholding(std::int64_t number) {
    Exhibit answer;
    database_->for_each(
        "SELECT slip, request FROM withholdings WHERE number = ?",
        [&](store::Row const& row) { row.read(answer.slip, answer.order); }, number);
    return answer;
}

bank::Statement WalletStore::statement_with(std::int64_t withholding) {
    return database_->find<bank::Statement>("SELECT statement FROM withholdings WHERE number = ?", withholding).value();
}

void WalletStore::save(WithheldCoin const& coin) {
    forget_withheld_coin(coin.id);
    database_->execute("INSERT INTO withheld_coins VALUES (?, ?, ?, ?, ?, ?)", ByteView(coin.id), coin.answer,
                       coin.place, coin.key, coin.value, coin.is_kept);
}

template <class... Args>
std::vector<WithheldCoin> WalletStore::find_withheld(char const* condition, Args const&... args) {
    auto const sql = std::string("SELECT id, answer, place, key_id, value, is_kept"
                                 " FROM withheld_coins JOIN withholdings ON number = answer WHERE ") +
                     condition;
    std::vector<WithheldCoin> coins;
    database_->for_each(
        sql.c_str(),
        [&](store::Row const& row) {
            auto& coin = coins.emplace_back();
            row.read(coin.id, coin.answer, coin.place, coin.key, coin.value, coin.is_kept);
        },
        args...);
    return coins;
}

std::optional<WithheldCoin> WalletStore::withheld_coin(ByteView id) {
    auto const found = find_withheld("id = ?", id);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<WithheldCoin> WalletStore::kept_coins(ecash::KeyId const& key, Credits room, std::uint32_t row_number) {
    return find_withheld("is_kept AND key_id = ? AND value <= ? AND periods_ended < ?", key, room, row_number);
}

void WalletStore::forget_withheld_coin(ByteView id) {
    database_->execute("DELETE FROM withheld_coins WHERE id = ?", id);
}

void WalletStore::forget_unkept_coins(Instant withheld_before) {
    database_->execute(
        "DELETE FROM withheld_coins WHERE NOT is_kept AND answer IN (SELECT number FROM withholdings WHERE heard < ?)",
        withheld_before);
}

void WalletStore::forget_coins_paid_by_grant(Credits granted) {
    database_->execute("DELETE FROM withheld_coins WHERE is_kept AND ? >= (SELECT MIN(granted) + SUM(value)"
                       " FROM withheld_coins JOIN withholdings ON number = answer WHERE is_kept)",
                       granted);
}

} // namespace quid::wallet
