#pragma once

#include "quid/cashlib/exchange/supplying.hpp"
#include "quid/cashlib/exchange/ticket_office.hpp"
#include "quid/p2p/trader/desk.hpp"

namespace quid::p2p {

/// The half of a session in which the peer orders.
class Selling {
public:
    Selling(Desk const& desk, std::shared_ptr<Counterpart> peer, SessionId const& session);

    void take(Instant now, Pledge pledge);
    void take(Instant now, Order order);
    void take(Instant now, Cancellation const& cancellation);
    /// False if it is for no order of this session.
    bool take(Instant now, Commitment const& commitment);

    void advance(Instant now, Terms const& their_terms);
    /// Accepts the queued orders for which the caps have room. Barters take their return from `on_offer`.
    void admit(Instant now, Round& round, PieceSet const& on_offer);
    /// Ends a barter from before `cutoff` that would bring any of `pieces`, if no contract can be on its way.
    void yield_slow_barters(Instant now, Instant cutoff, PieceSet const& pieces);
    /// Refuses every order for which no contract can be on its way.
    void wind_down(Instant now);
    void close(Instant now, Contracts& contracts);

    void reserve_pieces(Round& round) const;
    [[nodiscard]] bool is_idle() const { return orders_.empty(); }
    /// We have accepted an order of this kind that is not signed yet.
    [[nodiscard]] bool is_sending(TradeKind kind) const;
    /// The peer's lot of a barter has come, and ours is still leaving.
    [[nodiscard]] bool owes_a_lot() const;

private:
    struct HeldOrder {
        std::shared_ptr<Supplying> supplying;
        Exposure::Hold hold;
        /// Its price has gone into the running total.
        bool is_signed = false;
        /// In a barter.
        Instant accepted;
    };

    /// Null if the book was withdrawn, or if the peer is cheating.
    [[nodiscard]] std::shared_ptr<SetupCheck> check(Instant now, Funding funding);
    [[nodiscard]] bool is_covered(Order const& order, std::int64_t bytes) const;
    [[nodiscard]] bool has_room_for(Supplying const& order) const;
    [[nodiscard]] bool admit_purchase(Instant now, HeldOrder& order);
    void admit_barter(Instant now, HeldOrder& order, Round& round, PieceSet const& on_offer);
    void count_wasted_work(Instant now);
    void caught(Instant now, std::string const& what) const;

    Desk const& desk_;
    std::shared_ptr<Counterpart> peer_;
    SessionId session_;
    std::shared_ptr<TicketOffice> tickets_;
    std::shared_ptr<SetupCheck> collateral_;
    std::uint64_t collateral_revocation_version_ = 0;
    std::map<OrderId, HeldOrder> orders_;
    /// Over the contracts that have come, which screens orders, and over those that passed, which guards the keys.
    Surplus surplus_;
    std::shared_ptr<Surplus> stored_surplus_ = std::make_shared<Surplus>();
    int wasted_work_ = 0;
};

} // namespace quid::p2p
