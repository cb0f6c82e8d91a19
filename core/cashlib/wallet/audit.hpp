// A member's audit of its bank: the public ledger, the member's own cells and slips, and what peers were shown.
#pragma once

#include "quid/cashlib/wallet/charge_audit.hpp"
#include "quid/cashlib/wallet/receipt_audit.hpp"
#include "quid/cashlib/wallet/row_walk.hpp"

namespace quid::wallet {

/// Safe to share between threads. A fault is kept for good, and the auditing goes on.
class Audit {
public:
    Audit(Context& context, Link& link);

    /// Starts from the newest row, and from what the account has been paid and charged so far. It belongs in a
    /// transaction.
    void begin(Instant now, Credentials const& member, Signed<bank::Slip> const& first);
    /// Holds a visit's statement against the one before it and the wallet's own books, which must have all of its
    /// purses but those of the value `unseen`.
    void check_statement(Instant now, Credentials const& member, Signed<bank::Slip> const& slip,
                         ledger::Totals const& earlier, Credits unseen);
    [[nodiscard]] Result<std::vector<Finding>> check_receipts(Instant now, Credentials const& member,
                                                              AnsweredOrder const& answer) {
        return receipts_.check(now, member, answer);
    }
    /// Passes over a head that the bank has not signed.
    void compare(Signed<ledger::Head> const& head);
    void record(std::string const& fault, std::vector<Signed<ledger::Head>> const& evidence,
                std::vector<Exhibit> const& slips = {});

    /// After a gap at the bank, from the first row that lists it. What was doubted is excused.
    void restart_at(std::uint32_t row);

    void run(Instant now, AuditEffort effort, ledger::Progress const& progress);
    [[nodiscard]] LedgerReport report(Instant now, ReportDetail detail);

private:
    /// A faulty ledger may never catch up with the news, and is then read again only now and then.
    struct Rest {
        Instant since;
        std::uint32_t periods_ended = 0;
    };

    void doubt(Doubt const& doubt);
    /// Shows the bank the evidence, and records the faults if it admits no gap, or will not answer.
    [[nodiscard]] Result<> settle_doubts(Instant now, Credentials const& member);
    void take_slip(Instant now, Credentials const& member, Signed<bank::Slip> const& slip);
    [[nodiscard]] bool has_news(Instant now);
    [[nodiscard]] bank::Ask asking_as(Credentials const& member);
    [[nodiscard]] Result<> check_new_rows(Instant now, Credentials const& member, ledger::Progress const& progress);
    [[nodiscard]] Result<> check_all_rows(Credentials const& member, ledger::Progress const& progress);
    [[nodiscard]] Result<> take_row(Instant now, Credentials const& member, ledger::CheckedRow const& checked);
    [[nodiscard]] Result<> check_own_cell(Credentials const& member, bank::AccountNumber account,
                                          ledger::CheckedRow const& checked);

    Context& context_;
    WalletStore& store_;
    BankClient bank_;
    ReceiptAudit receipts_;
    ChargeAudit charges_;
    std::mutex running_;
    std::optional<Rest> rest_;
};

} // namespace quid::wallet
