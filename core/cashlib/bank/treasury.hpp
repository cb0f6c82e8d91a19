// How the operator puts new credit into a community: grants and the allowance.
#pragma once

#include "quid/cashlib/bank/economy_store.hpp"

namespace quid::bank {

/// Keeps every sum of credits within what the encoding carries.
[[nodiscard]] Result<> check_new_credit(BankStore& store, Credits credit);

struct Payout {
    std::int64_t accounts = 0;
    /// For each of them.
    Credits credit{};
    std::int64_t skipped = 0;

    [[nodiscard]] Credits total() const { return Credits{count(credit) * accounts}; }
};

struct AllowanceStatus {
    std::optional<Allowance> terms;
    /// It is in the past while a payment is due.
    std::optional<Instant> next;
    /// The start of the last period that was paid.
    std::optional<Instant> last;
};

/// Each call is one transaction, so all accounts get their credit or none does.
class Treasury {
public:
    Treasury(BankStore& store, ecash::Scheme& scheme);

    /// An account that is named twice gets it once.
    [[nodiscard]] Result<Payout> grant(Instant now, std::vector<AccountNumber> accounts, Credits credit);
    /// Skips the accounts that are frozen, revoked or closed, and those that a member has paid for until they have had
    /// a grant.
    [[nodiscard]] Result<Payout> grant_to_all(Instant now, Credits credit);

    /// The first payment is due at once, unless one was made less than a period ago.
    [[nodiscard]] Result<> set_allowance(Instant now, Allowance const& allowance);
    void end_allowance();
    [[nodiscard]] AllowanceStatus allowance(Instant now);
    /// Pays for the running period, unless some process has. Earlier periods that nobody paid for are passed over.
    [[nodiscard]] Result<std::optional<Payout>> pay_allowance_if_due(Instant now);

private:
    Result<Payout> pay(Instant dated, std::vector<AccountNumber> const& accounts, Credits credit,
                       ledger::MeasureKind kind);
    /// The start of the first period, from the running one on, that is not paid.
    Instant next_payment(Instant now, StandingAllowance const& allowance);
    Result<Payout> pay_allowance(Instant start, StandingAllowance const& allowance);

    BankStore& store_;
    EconomyStore economy_;
    ecash::Scheme& scheme_;
};

} // namespace quid::bank
