// Decides which coins to withdraw and to give back.
#pragma once

#include "quid/cashlib/wallet/errands.hpp"

namespace quid::wallet {

/// For one thread at a time, and a wallet that is caught up. A call that returns a bool says whether it did something.
class Restocker {
public:
    Restocker(Context& context, Errands& errands) : context_(context), store_(context.store), errands_(errands) {}

    /// Queues for return the free coins whose key is retired, or soon will be. It follows each visit.
    void give_up_old_coins(Instant now, Credentials const& member);
    /// Takes one step towards the coins that purchases wait for, or else towards a good stock.
    [[nodiscard]] Result<bool> restock(Credentials const& member);
    /// Does the proofs' work ahead for one of the coins that are next to be offered.
    [[nodiscard]] bool prepare_offer(Credentials const& member);

private:
    [[nodiscard]] std::vector<FreeCoin> unreserved_coins();

    Context& context_;
    WalletStore& store_;
    Errands& errands_;
    std::set<CoinId> prepared_;
};

} // namespace quid::wallet
