// When a buyer takes an order back, to get its pieces sooner from another seller or to make way for others.
#include "quid/p2p/trader/buying.hpp"

namespace quid::p2p {

using namespace std::chrono_literals;

bool Buying::yield_slow_order(Instant now, Instant cutoff, PieceSet const& pieces) {
    for (auto const& [id, order] : orders_) {
        auto& ordering = *order.ordering;
        auto const since = std::max(ordering.started(), order.accepted);
        if (!ordering.is_live() || ordering.plan().is_wage || since >= cutoff) {
            continue;
        }
        bool const is_spared =
            ordering.stage() == Ordering::Stage::travelling && now - since < 3 * (now - cutoff) &&
            view_.picker.urgency().pieces.empty() &&
            3 * (peer_->link->traffic().received - order.received_before) >= ordering.plan().goods.bytes();
        if (!is_spared && has_any_of(ordering.plan().goods, pieces)) {
            if (!ordering.is_barter()) {
                buying_pace_.lot_abandoned(now - ordering.started());
            }
            ordering.withdraw(now);
            rest_.until = now + 5s;
            return true;
        }
    }
    return false;
}

bool Buying::leave_line(Instant now, Instant cutoff, PieceSet const& pieces) {
    for (auto& [id, order] : orders_) {
        auto& ordering = *order.ordering;
        if (ordering.stage() == Ordering::Stage::placed && !ordering.plan().is_wage && order.placed < cutoff &&
            has_any_of(ordering.plan().goods, pieces)) {
            // It would have taken longer still.
            buying_pace_.lot_abandoned(2 * (now - order.placed));
            order.has_made_way = true;
            ordering.withdraw(now);
            rest_.until = now + 1s;
            return true;
        }
    }
    return false;
}

void Buying::make_way_for_players(Instant now) {
    // What has come of a withdrawn lot is lost, so a short wait is better.
    if (buying_pace_.last_took() && *buying_pace_.last_took() < 300ms) {
        return;
    }
    for (auto& [id, order] : orders_) {
        auto& ordering = *order.ordering;
        if (ordering.is_priced_in_turn() && order.jumps < view_.picker.jumps() &&
            !has_any_of(ordering.plan().goods, view_.picker.soonest())) {
            order.has_made_way = true;
            ordering.withdraw(now);
        }
    }
}

} // namespace quid::p2p
