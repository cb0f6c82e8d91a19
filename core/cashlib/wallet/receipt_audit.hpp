// Holds the bank to its receipts, and watches the coins that it leaves unpaid for the time being.
#pragma once

#include "quid/cashlib/wallet/faults.hpp"

namespace quid::wallet {

/// Safe to share between threads.
class ReceiptAudit {
public:
    ReceiptAudit(Context& context, BankClient& bank) : context_(context), store_(context.store), bank_(bank) {}

    /// A finding for each coin of a deposit or a return. What is unjust goes on record as a fault.
    [[nodiscard]] Result<std::vector<Finding>> check(Instant now, Credentials const& member,
                                                     AnsweredOrder const& answer);
    /// Hands in again the kept coins for which the newest row has room, so that the bank must pay or sign a lie.
    [[nodiscard]] Result<> reclaim_kept_coins(Instant now, Credentials const& member);

private:
    void watch(Instant now, AnsweredOrder const& answer, std::vector<JudgedCoin> const& coins);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
};

} // namespace quid::wallet
