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

ledger::Cells WalletStore::newest_cells() {
    return database_->find<ledger::Cells>("SELECT cells FROM audit").value();
}

void WalletStore::keep_first_fault(LedgerFault const& fault) {
    database_->execute("UPDATE audit SET fault = ? WHERE fault IS NULL", fault);
}

std::optional<LedgerFault> WalletStore::fault() {
    return database_->find<LedgerFault>("SELECT fault FROM audit");
}

} // namespace quid::wallet
