// Makes the bank show, for all that it charges the account, coins of the account that were used twice.
#pragma once

#include "quid/cashlib/wallet/faults.hpp"

namespace quid::wallet {

/// For one thread at a time.
class ChargeAudit {
public:
    ChargeAudit(Context& context, BankClient& bank) : context_(context), store_(context.store), bank_(bank) {}

    /// Goes by the slip of the last visit, and asks the bank nothing unless that has more charges or debts than are
    /// covered. An error means that the bank has not answered.
    [[nodiscard]] Result<> check(Credentials const& member);

private:
    /// Reads the bank's list from `cover.next` on, until it covers the slip or is of no more use.
    [[nodiscard]] Result<> read_list(Credentials const& member, bank::Slip const& slip, ChargeCover& cover);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
};

/// All that the account has paid or owes to sellers. Paying a debt does not change it.
[[nodiscard]] inline Credits liability_in(bank::Statement const& statement) {
    return statement.charged + statement.debt;
}

} // namespace quid::wallet
