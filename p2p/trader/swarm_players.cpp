// Swarm: getting first the pieces that a player is about to read.
#include "quid/p2p/trader/swarm.hpp"

namespace quid::p2p {

Session* Swarm::quickest_seller(Instant now, PieceSet const& pieces) const {
    auto const rank = [](Session const* session) {
        return std::tuple(session->is_doubtful(), session->buying().delivery_time(), session->price());
    };
    Session* quickest = nullptr;
    for (auto* const session : sessions_) {
        if (session->is_affordable() && session->on_offer().intersects(pieces) && session->buying().can_order(now) &&
            (quickest == nullptr || rank(session) < rank(quickest))) {
            quickest = session;
        }
    }
    return quickest;
}

void Swarm::clear_way_for_players(Instant now, Round const& round) {
    if (picker_->urgency().due == 0) {
        return;
    }
    auto const due = picker_->due();
    if (auto* const seller = quickest_seller(now, due & round.open)) {
        seller->buying().make_way_for_players(now);
    }
    auto const ordered = due - round.open;
    auto const* const best = quickest_seller(now, ordered);
    bool const can_pay_for_a_piece = std::min(round.allowance.left, treasury_.standing.spendable) >=
                                     cost_of(picker_->longest_piece(), terms_.max_price);
    if (best == nullptr || (!best->asks_nothing() && !can_pay_for_a_piece)) {
        return;
    }
    auto const cutoff = now - std::max<Duration>(std::chrono::seconds(3), 2 * best->buying().delivery_time());
    auto const pieces = ordered & best->on_offer();
    for (auto* const session : sessions_) {
        // Watching is no reason to pay for what a member gives.
        if (session != best && (best->asks_nothing() || !session->asks_nothing())) {
            session->selling().yield_slow_barters(now, cutoff, pieces);
            session->buying().yield_slow_order(now, cutoff, pieces);
        }
    }
}

void Swarm::order_due_pieces(Instant now, Round& round) {
    if (picker_->urgency().due == 0) {
        return;
    }
    auto const due = picker_->due();
    for (auto* seller = quickest_seller(now, due & round.open);
         seller != nullptr && seller->order_purchase(now, round);) {
        seller = quickest_seller(now, due & round.open);
    }
}

} // namespace quid::p2p
