// A member's audit of its bank: the public ledger, the member's own cells, and what peers were shown.
#pragma once

#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"

namespace quid::wallet {

/// Safe to share between threads. The first fault that it finds is kept for good, and ends the auditing.
class Audit {
public:
    Audit(Context& context, Link& link);

    /// Starts from the newest row, and from what the account has been paid so far. It belongs in a transaction.
    void begin(Instant now, Credentials const& member, bank::Statement const& first);
    /// Holds a statement against the one before it and the wallet's own books, which must have all of its purses
    /// but one of the value `unanswered`.
    void check_statement(Instant now, Credentials const& member, bank::Statement const& statement,
                         ledger::Totals const& earlier, Credits unanswered);
    /// Passes over a head that the bank has not signed.
    void compare(Signed<ledger::Head> const& head);
    void record(std::string const& fault, std::vector<Signed<ledger::Head>> const& evidence);

    void run(Instant now, AuditEffort effort, ledger::Progress const& progress);
    [[nodiscard]] LedgerReport report(Instant now);

private:
    [[nodiscard]] Result<> check_new_rows(Instant now, Credentials const& member, ledger::Auditor& auditor,
                                          ledger::Progress const& progress);
    [[nodiscard]] Result<> check_own_cell(Credentials const& member, bank::AccountNumber account,
                                          ledger::CheckedRow const& checked);

    Context& context_;
    WalletStore& store_;
    BankClient bank_;
    std::mutex running_;
};

} // namespace quid::wallet
