#pragma once

#include "quid/cashlib/exchange/ordering.hpp"
#include "quid/cashlib/exchange/purchase.hpp"
#include "quid/cashlib/exchange/sale.hpp"
#include "quid/p2p/trader/swarm_view.hpp"

namespace quid::p2p {

/// The offers and signed contracts of one torrent. They outlive connections, restarts and the torrent itself.
class Contracts {
public:
    Contracts(Services const& services, Treasury& treasury) : services_(services), treasury_(treasury) {}

    void adopt(Instant now, ExchangeRecord record, std::shared_ptr<Counterpart> const& counterpart);
    /// Keeps the pieces of an order whose connection ended while its contract was being stored.
    void expect_contract(std::shared_ptr<Ordering> ordering) { signing_.push_back(std::move(ordering)); }
    /// Lets go of our collateral once the contracts under it have ended.
    void close_when_settled(std::shared_ptr<Promise> collateral) { collaterals_.push_back(std::move(collateral)); }
    void advance(Instant now);
    [[nodiscard]] bool empty() const;
    /// See Settlement.
    void wait_for_torrent_until(std::optional<Instant> time);
    /// Our contracts wait for the other side no longer, and go to the arbiter.
    void hurry();

    // A message for a contract that was not made in the sender's session is ignored.
    void take(Instant now, Commitment commitment, Counterpart const& sender);
    void take(Instant now, Reveal const& reveal, Counterpart const& sender);
    void take(Instant now, Payment const& payment, Counterpart const& sender);
    void take(Instant now, Receipt const& receipt, Counterpart const& sender);

    /// Takes the pieces that are expected under contract out of the round.
    void reserve_pieces(Instant now, Round& round) const;
    /// The purchases whose pieces have waited too long for a key.
    [[nodiscard]] std::vector<Purchase*> overdue(Instant now) const;
    /// What may yet be spent on purchases.
    [[nodiscard]] Credits committed() const;
    /// How much of a collateral the open barter contracts take up, be it ours or a peer's.
    [[nodiscard]] Credits staked_on(SetupId const& collateral) const;
    /// A purchase with these coins has no right key yet, and is not off.
    [[nodiscard]] bool awaits_key_for(SetupId const& setup) const;
    /// The contracts on which a member owes us a key, and those on which it owes us a payment.
    [[nodiscard]] std::size_t keys_owed_by(Pseudonym const& member) const;
    [[nodiscard]] std::size_t payments_owed_by(Pseudonym const& member) const;
    /// Pieces are on their way, with no dispute.
    [[nodiscard]] bool is_receiving() const;
    /// Something must still pass over this connection, so it should stay open.
    [[nodiscard]] bool is_settling_with(Counterpart const& peer) const;
    /// A contract has something left to say to the other side or the arbiter.
    [[nodiscard]] bool is_busy() const;
    void list_disputes(std::vector<DisputeStatus>& disputes) const;

private:
    struct HeldPurchase {
        std::shared_ptr<Purchase> purchase;
        Exposure::Hold claim;
    };
    struct HeldSale {
        std::shared_ptr<Sale> sale;
        Exposure::Hold sold;
        Exposure::Hold claim;
        Exposure::Hold unsecured;
        Exposure::Hold lapsed;
    };

    [[nodiscard]] Purchase* purchase_with(Counterpart const& peer, ContractId const& id) const;
    [[nodiscard]] HeldSale* sale_with(Counterpart const& peer, ContractId const& id);
    void follow(Instant now, HeldSale& held);
    void close_settled_collaterals(Instant now);
    void note_wait(Instant now, Purchase const& purchase, Round& round) const;

    Services const& services_;
    Treasury& treasury_;
    std::list<HeldPurchase> purchases_;
    std::list<HeldSale> sales_;
    std::vector<std::shared_ptr<Ordering>> signing_;
    std::vector<std::shared_ptr<Promise>> collaterals_;
};

} // namespace quid::p2p
