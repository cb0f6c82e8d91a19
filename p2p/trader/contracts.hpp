#pragma once

#include "quid/cashlib/exchange/purchase.hpp"
#include "quid/cashlib/exchange/sale.hpp"
#include "quid/cashlib/exchange/supplying.hpp"
#include "quid/p2p/trader/swarm_view.hpp"

namespace quid::p2p {

/// The signed contracts of one torrent. They outlive connections, restarts and the torrent itself.
class Contracts {
public:
    Contracts(Services const& services, Treasury& treasury) : services_(services), treasury_(treasury) {}

    void adopt(Instant now, ExchangeRecord record, std::shared_ptr<Counterpart> const& counterpart);
    void advance(Instant now);
    [[nodiscard]] bool empty() const { return purchases_.empty() && sales_.empty() && late_lots_.empty(); }
    /// See Settlement.
    void wait_for_torrent_until(std::optional<Instant> time);

    // A message for a contract that is not here is late, or meant for another peer, and is ignored.
    void take(Instant now, Reveal const& reveal, std::shared_ptr<Counterpart> const& sender);
    void take(Instant now, Payment const& payment, std::shared_ptr<Counterpart> const& sender);
    void take(Instant now, Receipt const& receipt);
    void take(Instant now, Commitment const& commitment, std::shared_ptr<Counterpart> const& sender);
    /// The newcomer may be the other side of exchanges that lost their connection, so it is told where they stand.
    void resume_with(Instant now, Counterpart const& newcomer) const;
    /// Keeps a lot whose connection ended while its contract may have been on its way.
    void expect_late_contract(std::shared_ptr<Supplying> supplying);

    /// Takes the pieces that are under contract out of the round.
    void reserve_pieces(Round& round) const;
    /// What may yet be spent on them.
    [[nodiscard]] Credits committed() const;
    /// How much of a collateral the open barter contracts take up, be it ours or a peer's.
    [[nodiscard]] Credits staked_on(SetupId const& collateral) const;
    /// The contracts on which a peer owes us a key, and those on which it owes us a payment.
    [[nodiscard]] std::size_t keys_owed_by(std::string const& peer_name) const;
    [[nodiscard]] std::size_t payments_owed_by(std::string const& peer_name) const;
    /// Pieces are on their way, with no dispute.
    [[nodiscard]] bool is_receiving() const;
    /// Something must still pass over this connection, so it should stay open.
    [[nodiscard]] bool is_settling_with(Counterpart const& peer) const;
    void list_disputes(std::vector<DisputeStatus>& disputes) const;

private:
    struct HeldSale {
        std::shared_ptr<Sale> sale;
        Exposure::Hold hold;
    };

    struct LateLot {
        std::shared_ptr<Supplying> supplying;
        Exposure::Hold hold;
    };

    Services const& services_;
    Treasury& treasury_;
    std::vector<std::shared_ptr<Purchase>> purchases_;
    std::list<HeldSale> sales_;
    std::list<LateLot> late_lots_;
};

} // namespace quid::p2p
