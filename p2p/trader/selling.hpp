#pragma once

#include "quid/cashlib/exchange/order_book.hpp"
#include "quid/p2p/trader/swarm_view.hpp"

namespace quid::p2p {

/// The half of a session in which the peer orders. It chooses among the orders that its OrderBook finds safe.
class Selling final : private Offering {
public:
    Selling(SwarmView const& view, std::shared_ptr<Counterpart> peer, SessionId const& session);

    void take(Instant now, Pledge pledge) { book_.take(now, std::move(pledge), revocation_version()); }
    void take(Instant now, Order order) { book_.take(now, std::move(order)); }
    void take(Instant now, Cancellation const& cancellation) { book_.take(now, cancellation); }
    /// False if it is for no order of this session.
    bool take(Instant now, Commitment const& commitment) { return book_.take(now, commitment); }

    void advance(Instant now, Terms const& their_terms);
    /// Accepts the queued orders for which the caps have room. Barters take their return from `on_offer`.
    void admit(Instant now, Round& round, PieceSet const& on_offer);
    /// Ends a barter from before `cutoff` that would bring any of `pieces`, if no contract can be on its way.
    void yield_slow_barters(Instant now, Instant cutoff, PieceSet const& pieces);
    /// Refuses every order for which no contract can be on its way.
    void wind_down(Instant now);
    void close(Instant now, Contracts& contracts);

    void reserve_pieces(Round& round) const;
    [[nodiscard]] bool is_idle() const { return book_.orders().empty(); }
    /// We have accepted an order of this kind that is not signed yet.
    [[nodiscard]] bool is_sending(TradeKind kind) const;
    /// The peer's lot of a barter has come, and ours is still leaving.
    [[nodiscard]] bool owes_a_lot() const;

private:
    struct Admission {
        Exposure::Hold hold;
        Instant time;
    };

    [[nodiscard]] std::optional<LotContents> lot_of(PieceList const& pieces) const override;
    [[nodiscard]] std::optional<Price> asking_price() const override { return view_.stance.price; }
    [[nodiscard]] Memo memo(TradeKind kind) const override { return view_.memo(kind); }
    [[nodiscard]] Credits staked_on(SetupId const& collateral) const override;

    [[nodiscard]] std::uint64_t revocation_version() const { return view_.treasury.standing.revocation_version; }
    [[nodiscard]] bool has_room_for(Supplying const& order) const;
    void accept(Instant now, OrderId id, Supplying& order, LotContents in_return);

    SwarmView const& view_;
    std::shared_ptr<Counterpart> peer_;
    OrderBook book_;
    std::map<OrderId, Admission> admitted_;
};

} // namespace quid::p2p
