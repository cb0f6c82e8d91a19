#pragma once

#include "quid/cashlib/exchange/ordering.hpp"
#include "quid/p2p/policy/coin_fit.hpp"
#include "quid/p2p/policy/lot_pace.hpp"
#include "quid/p2p/policy/progress_watch.hpp"
#include "quid/p2p/trader/swarm_view.hpp"

#include <deque>

namespace quid::p2p {

/// The half of a session in which we order: lots that we buy, and barters under our collateral.
class Buying {
public:
    Buying(SwarmView const& view, std::shared_ptr<Counterpart> peer, SessionId const& session)
        : view_(view), peer_(std::move(peer)), session_(session) {}

    void take(Tickets tickets);
    void take(Instant now, Acceptance const& acceptance);
    void take(Instant now, Offer const& offer);
    void take(Instant now, Refusal const& refusal);

    void advance(Instant now);
    /// Orders the next lot from `on_offer` if the pipeline has room, and takes its pieces from the round.
    bool order_purchase(Instant now, Round& round, PieceSet const& on_offer, Price rate);
    /// Returns the bytes that it has ordered.
    std::int64_t order_barters(Instant now, Round& round, PieceSet const& on_offer, Price rate);
    /// Finds the coins for an order, which the caller places, signs and withdraws. Null if none can be made now.
    [[nodiscard]] std::shared_ptr<Ordering> start_wage(Instant now, LotContents const& piece, Credits wage);
    /// Withdraws an order from before `cutoff` for any of `pieces`, and rests for a while. False if there is none.
    /// One that is likely to be whole by then gets three times as long, unless a player waits.
    bool yield_slow_order(Instant now, Instant cutoff, PieceSet const& pieces);
    /// The same for one that the seller has not accepted. That loses no data, and is not held against it.
    bool leave_line(Instant now, Instant cutoff, PieceSet const& pieces);
    /// Withdraws the purchases from before a player's last jump that hold none of its next pieces.
    void make_way_for_players(Instant now);
    /// Lets go of our collateral if no barter is in flight under it, and none was signed after `cutoff`.
    void release_idle_collateral(Instant now, Instant cutoff);
    /// Withdraws every order that is not signed.
    void wind_down(Instant now);
    void close(Instant now);

    void reserve_pieces(Round& round) const;
    [[nodiscard]] Credits committed() const;
    /// Our collateral has coins in it.
    [[nodiscard]] bool is_secured() const { return has_collateral() && collateral_.promise->amount() > Credits{}; }
    /// The peer owes us a lot, and has sent next to nothing for a while.
    [[nodiscard]] bool is_stalled(Instant now) const { return progress_.silence(now) >= ProgressWatch::patience; }
    [[nodiscard]] bool has_live_barter() const { return in_flight(TradeKind::barter) > 0; }
    [[nodiscard]] bool is_idle() const { return orders_.empty(); }
    /// An order is under way or has just ended, and the seller has not stalled.
    [[nodiscard]] bool is_being_served(Instant now) const;
    /// What rounding has paid for beyond the lots ordered so far.
    [[nodiscard]] std::int64_t bytes_paid_ahead(Price rate) const {
        return surplus_with_orders().bytes_within({}, rate);
    }
    /// What orders would bring by barter, for free, or for what was paid in advance. It costs credits if they fail.
    [[nodiscard]] std::int64_t bytes_without_credits() const;
    [[nodiscard]] bool can_order(Instant now) const { return now >= rest_.until && !books_.empty(); }
    /// We have wanted to order for some seconds, and the seller has sent no tickets.
    [[nodiscard]] bool lacks_tickets(Instant now) const;
    /// The seller has accepted an order of this kind that is not signed yet.
    [[nodiscard]] bool is_receiving(TradeKind kind) const;
    /// How long the last lot that we bought here took to come.
    [[nodiscard]] std::optional<Duration> last_wait() const { return buying_pace_.last_took(); }
    /// The same, where an untried seller counts as a middling one.
    [[nodiscard]] Duration delivery_time() const { return last_wait().value_or(std::chrono::seconds(4)); }
    /// The peer's lot of a barter has come, and ours is still leaving.
    [[nodiscard]] bool owes_a_lot() const;
    [[nodiscard]] bool was_barter_refused(Instant now) const { return now < next_barter_; }

private:
    struct HeldOrder {
        std::shared_ptr<Ordering> ordering;
        Exposure::Hold hold;
        Exposure::Hold claim;
        Instant placed;
        /// The picker's count when it was made.
        std::uint64_t jumps = 0;
        /// We withdrew it for a reason of our own, which says nothing of the seller.
        bool has_made_way = false;
        Instant accepted;
        /// What the link had brought by then.
        std::int64_t received_before = 0;
    };
    struct Collateral {
        std::shared_ptr<Promise> promise;
        Exposure::Hold hold;
        bool is_sent = false;
        std::optional<Instant> last_signed;
    };
    /// A pause after a setback.
    struct Rest {
        Instant until;
        WaitReason reason = WaitReason::none;
    };

    struct FittedLot {
        PieceList pieces;
        ChangeWish change{.is_allowed = false};
    };

    [[nodiscard]] bool has_collateral() const { return collateral_.promise != nullptr; }
    [[nodiscard]] Pseudonym member() const { return member_of(*peer_); }
    [[nodiscard]] Ordering* live_order(OrderId id) const;
    [[nodiscard]] std::size_t in_flight(TradeKind kind) const;
    [[nodiscard]] bool has_room_for(TradeKind kind) const;
    /// How much of our collateral the barters in flight take up.
    [[nodiscard]] Credits staked() const;
    [[nodiscard]] Surplus surplus_with_orders() const;
    [[nodiscard]] std::int64_t next_lot(LotPace const& pace, Round const& round) const;
    /// The largest lot that lets the wallet spend its small coins first.
    [[nodiscard]] std::int64_t lot_for_small_coins(Price rate) const;
    /// Makes `paced` larger or smaller to suit the coins. No pieces if it is better to wait.
    [[nodiscard]] FittedLot fit_to_coins(Instant now, Round& round, PieceSet const& on_offer, LotQuote const& quote,
                                         PieceList paced, std::int64_t ceiling);
    /// The most bytes to which a lot may grow for the sake of the coins.
    [[nodiscard]] std::int64_t trusted_lot() const;
    [[nodiscard]] FittedLot lot_with_change(Round const& round, LotQuote const& quote, PieceList paced) const;
    /// Whether to go on waiting for coins that other trades have borrowed, rather than make change.
    [[nodiscard]] bool awaits_lent_coins(Instant now, Round& round);
    [[nodiscard]] std::shared_ptr<Promise> promise(Instant now, Credits amount, TradeKind kind,
                                                   ChangeWish const& change);
    void start(Instant now, Round& round, OrderPlan plan, std::shared_ptr<Promise> funding, Exposure::Hold hold);
    std::shared_ptr<Ordering> start(Instant now, OrderPlan plan, std::shared_ptr<Promise> funding, Exposure::Hold hold);
    void watch_progress(Instant now);
    void place_and_sign_purchases(Instant now);
    void place_and_sign_barters(Instant now);
    void place(Instant now, HeldOrder& order);
    void sign(Instant now, HeldOrder& order);
    void conclude(Instant now, HeldOrder& order);
    void note_wait(Round& round, WaitReason reason) const;
    void rest_after_failure(Instant now, Promise const& promise);
    void pledge(Instant now, Round& round, Price rate);
    void withdraw_barters(Instant now);
    void drop_collateral(Instant now);

    SwarmView const& view_;
    std::shared_ptr<Counterpart> peer_;
    SessionId session_;
    std::deque<Tickets> books_;
    std::map<OrderId, HeldOrder> orders_;
    std::uint32_t orders_made_ = 0;
    /// Over the signed contracts.
    Surplus surplus_;
    LotPace buying_pace_;
    /// The coins call for larger lots than `buying_pace_` does.
    bool enlarges_lots_ = false;
    LotPace barter_pace_;
    Collateral collateral_;
    ProgressWatch progress_;
    Rest rest_;
    /// Since when we have wanted tickets and had none.
    std::optional<Instant> without_tickets_since_;
    std::optional<Instant> awaiting_coins_since_;
    /// Since when the wallet has put off every setup for this seller's tickets.
    std::optional<Instant> preparing_since_;
    /// The seller's line was too long, so until then it is asked only for rare pieces and the last ones.
    Instant crowded_until_;
    Instant next_barter_;
    std::optional<Instant> last_signed_;
    /// Of any lot.
    Instant last_arrival_;
};

} // namespace quid::p2p
