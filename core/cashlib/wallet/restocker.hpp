// Decides which coins to withdraw and to give back. Only a want lets a purchase have a say in that.
#pragma once

#include "quid/cashlib/wallet/errands.hpp"
#include "quid/cashlib/wallet/sharing.hpp"

namespace quid::wallet {

/// For one thread at a time, and a wallet that is caught up. A call that returns a bool says whether it did something.
class Restocker {
public:
    Restocker(Context& context, Errands& errands, Sharing& sharing)
        : context_(context), store_(context.store), errands_(errands), sharing_(sharing) {}

    /// Takes the steps that wait for a visit: it queues old coins for return, and allows a refill.
    void after_visit(Instant now, Credentials const& member);
    /// Takes one step towards the standard stock, or towards the coins that a purchase waits for.
    [[nodiscard]] Result<bool> restock(Instant now, Credentials const& member);
    /// Does the proofs' work ahead for one of the coins that are next to be offered.
    [[nodiscard]] bool prepare_offer(Instant now, Credentials const& member);

private:
    void return_unusable_coins(Credentials const& member);
    void follow_rotation(Instant now, Credentials const& member);
    void queue_returns(std::vector<CoinId> const& coins);
    /// The plan, if its next purse is to be withdrawn now.
    [[nodiscard]] std::optional<StockPlan> plan_if_due(Credentials const& member, bool may_refill);
    [[nodiscard]] Result<> make_change(Instant now, Credentials const& member, Want const& want);
    /// False if the bank refused.
    [[nodiscard]] Result<bool> withdraw(Credentials const& member, PurseOrder const& order);

    Context& context_;
    WalletStore& store_;
    Errands& errands_;
    Sharing& sharing_;
    bool may_refill_ = false;
    std::set<CoinId> prepared_;
};

} // namespace quid::wallet
