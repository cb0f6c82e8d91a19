#pragma once

#include "quid/cashlib/exchange/order_book.hpp"
#include "quid/p2p/policy/progress_watch.hpp"
#include "quid/p2p/trader/swarm_view.hpp"

namespace quid::p2p {

/// The half of a session in which the peer orders. It chooses among the orders that its OrderBook finds safe.
class Selling final : private Offering {
public:
    Selling(SwarmView const& view, std::shared_ptr<Counterpart> peer, SessionId const& session);

    void take(Instant now, Pledge pledge) { book_.take(now, std::move(pledge), revocation_version()); }
    void take(Instant now, Order order);
    void take(Instant now, Cancellation const& cancellation) { book_.take(now, cancellation); }

    void advance(Instant now, Terms const& their_terms);
    struct Waiting {
        LotContents const* goods = nullptr;
        Instant since;
        bool is_wage = false;
        bool is_forgiven = false;
        /// Set once, so that holds which follow each other cannot keep the order waiting.
        std::optional<Instant> held_until;
    };
    /// The queued order of that kind that is next.
    [[nodiscard]] std::optional<Waiting> first_waiting(TradeKind kind) const;
    /// Our uplink has no place for the peer. If it then buys elsewhere, that is not held against it.
    void keep_waiting(Instant now);
    /// Accepts those for which the caps have room, and returns their pieces. Barters take their return from `on_offer`.
    PieceList admit(Instant now, Round& round, PieceSet const& on_offer, TradeKind kind);
    /// Ends a barter from before `cutoff` that would bring any of `pieces`, unless its offer is made.
    /// False if there is none.
    bool yield_slow_barters(Instant now, Instant cutoff, PieceSet const& pieces);
    /// Refuses every order whose offer is not made.
    void wind_down(Instant now);
    void close(Instant now);

    void reserve_pieces(Round& round) const;
    [[nodiscard]] bool is_idle() const { return book_.orders().empty(); }
    /// The peer owes us the lot of a barter, and has sent next to nothing for a while.
    [[nodiscard]] bool is_stalled(Instant now) const { return progress_.silence(now) >= ProgressWatch::patience; }
    /// The member has left a swap without collateral unsigned. It can still take that piece, and so gets no other.
    [[nodiscard]] bool has_lapsed_swap() const { return view_.treasury.lapsed_swaps.open_stakes(member()) > 0; }
    [[nodiscard]] bool has_lot_in_transit(TradeKind kind) const;
    /// We have accepted an order of this kind that is not signed yet.
    [[nodiscard]] bool is_sending(TradeKind kind) const;
    /// The peer's lot of a barter has come, and ours is still leaving.
    [[nodiscard]] bool owes_a_lot() const;

private:
    struct Admission {
        std::shared_ptr<Supplying> order;
        Instant time;
        /// Until a Sale takes over.
        Exposure::Hold sold;
        Exposure::Hold unsecured;
    };

    [[nodiscard]] Result<LotContents> lot_of(PieceList const& pieces) const override;
    [[nodiscard]] std::optional<Price> asking_price() const override { return view_.stance.price; }
    [[nodiscard]] Memo memo(TradeKind kind) const override { return view_.memo(kind); }
    [[nodiscard]] Credits staked_on(SetupId const& collateral) const override;
    [[nodiscard]] bool allows_work(Instant now) override {
        return view_.treasury.reputation.allows_order(now, member());
    }

    [[nodiscard]] std::uint64_t revocation_version() const { return view_.treasury.standing.revocation_version; }
    [[nodiscard]] Pseudonym member() const { return member_of(*peer_); }
    [[nodiscard]] bool has_room_for(Supplying const& order) const;
    /// Whether the order must wait for a patron's round.
    [[nodiscard]] bool is_held_back(Instant now, OrderId id, Supplying const& order);
    void admit_barter(Instant now, OrderId id, Round& round, PieceSet const& on_offer);
    void accept(Instant now, OrderId id, LotContents in_return);
    void review_admissions();

    SwarmView const& view_;
    std::shared_ptr<Counterpart> peer_;
    OrderBook book_;
    std::map<OrderId, Admission> admitted_;
    std::map<OrderId, Waiting> arrivals_;
    ProgressWatch progress_;
    bool serves_a_patron_ = false;
};

} // namespace quid::p2p
