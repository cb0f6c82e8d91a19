// A wallet's visits to its bank. Each brings a statement, and shows that no other copy has taken the account over.
#pragma once

#include "quid/cashlib/wallet/fleet.hpp"

namespace quid::wallet {

/// For one thread at a time.
class Visits {
public:
    Visits(Context& context, BankClient& bank, Errands& errands, Audit& audit, Fleet& fleet)
        : context_(context), store_(context.store), bank_(bank), errands_(errands), audit_(audit), fleet_(fleet) {}

    [[nodiscard]] Result<> visit(Instant now, Credentials const& member);
    /// Makes the next visit supersede whichever copy made the last one. It belongs in a transaction.
    void succeed(bank::Generation const& last);
    /// Explains in the history how the statement differs from our books, and adopts it.
    void reconcile(Instant now, bank::Statement const& statement);

private:
    [[nodiscard]] Result<> take_statement(Instant now, Credentials const& member, Signed<bank::Slip> const& slip);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
    Errands& errands_;
    Audit& audit_;
    Fleet& fleet_;
};

} // namespace quid::wallet
