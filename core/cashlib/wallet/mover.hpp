// Moves the account to a new seed: the coins go back, and then the bank is asked to change the account's keys.
#pragma once

#include "quid/cashlib/wallet/bank_client.hpp"

namespace quid::wallet {

/// For one thread at a time. A new seed is never dropped, since the bank may have taken a request that it seemed not
/// to.
class Mover {
public:
    Mover(Context& context, BankClient& bank) : context_(context), store_(context.store), bank_(bank) {}

    /// Stores the new seed and returns it, or the one of a move that is under way.
    [[nodiscard]] Result<Seed> begin(Instant now, Credentials const& member);
    /// Sends the move once no coin is left. Returns whether the account has moved.
    [[nodiscard]] Result<bool> go_on(Credentials const& member);
    /// Asks for the account's moves, and checks that its keys made them. The statement is one under the present key.
    [[nodiscard]] Result<Lineage> fetch_lineage(Credentials const& member, bank::Statement const& statement);
    /// Makes the books begin after the purses of the former keys. It belongs in a transaction.
    void adopt(Lineage const& lineage);

private:
    [[nodiscard]] bool has_coins();
    [[nodiscard]] bank::Move order_for(Credentials const& member, Credentials const& next);
    [[nodiscard]] Result<> finish(Credentials const& next);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
};

} // namespace quid::wallet
