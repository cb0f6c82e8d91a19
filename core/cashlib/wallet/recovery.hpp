// Brings a bank that has admitted a gap the orders that it may have lost.
#pragma once

#include "quid/cashlib/wallet/audit.hpp"
#include "quid/cashlib/wallet/reminders.hpp"

namespace quid::wallet {

/// For one thread at a time.
class Recovery {
public:
    Recovery(Context& context, BankClient& bank, Audit& audit);

    /// Sends the next few orders, oldest first. After the last, the wallet is no longer recovering.
    [[nodiscard]] Result<> go_on(Credentials const& member);
    /// Finds out why a seller had another signed list of revocations than ours, if one had.
    [[nodiscard]] Result<> settle_dispute(Credentials const& member);

private:
    /// The bank's slip for the account as it stands afterwards.
    [[nodiscard]] Result<Signed<bank::Slip>> send(Credentials const& member, bank::Replay replay);
    /// Gives up the income that the bank could not be held to. Returns whether the statement has all the rest.
    [[nodiscard]] bool adjust(Books& books, bank::Statement const& statement);
    void finish(Signed<bank::Slip> const& slip);

    Context& context_;
    RecoveryStore store_;
    BankClient& bank_;
    Audit& audit_;
    Reminders reminders_;
    /// The gap for which all orders have been sent a second time.
    Instant repeated_for_;
};

} // namespace quid::wallet
