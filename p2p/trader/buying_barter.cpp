// The barters that we order, and the collateral that they are under.
#include "quid/p2p/trader/buying.hpp"
#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {

std::int64_t Buying::order_barters(Instant now, Round& round, PieceSet const& on_offer, Price rate) {
    std::int64_t ordered = 0;
    if (now < next_barter_ || now < rest_.until || is_stalled(now)) {
        return ordered;
    }
    auto const one_piece = cost_of(view_.picker.longest_piece(), rate);
    if (!is_secured() && view_.treasury.standing.spendable >= one_piece) {
        release_idle_collateral(now, now);
    }
    if (!has_collateral()) {
        pledge(now, round, rate);
    }
    while (has_collateral() && has_room_for(TradeKind::barter)) {
        auto const pledged = collateral_.promise->amount();
        auto const limits = is_secured()
                                ? LotLimits{std::min(next_lot(barter_pace_, round), largest_barter(pledged, rate)),
                                            Surplus().bytes_within(pledged - staked(), rate), max_barter_pieces}
                                : LotLimits{.pieces = 1};
        bool const has_room =
            is_secured() ? limits.ceiling_bytes >= limits.target_bytes : in_flight(TradeKind::barter) == 0;
        auto const pieces = has_room ? view_.picker.pick(on_offer & round.open, limits) : PieceList();
        if (pieces.empty()) {
            break;
        }
        auto goods = view_.engine.describe(pieces);
        auto const value = std::min(cost_of(goods.bytes(), rate), pledged);
        ordered += goods.bytes();
        start(now, round, {{}, view_.memo(TradeKind::barter), std::move(goods), rate, value}, collateral_.promise, {});
    }
    return ordered;
}

void Buying::place_and_sign_barters(Instant now) {
    for (auto& [id, order] : orders_) {
        if (!order.ordering->is_barter()) {
            continue;
        }
        if (order.ordering->can_place()) {
            if (!std::exchange(collateral_.is_sent, true)) {
                peer_->send(Pledge{collateral_.promise->funding()});
            }
            place(now, order);
        } else if (order.ordering->can_sign()) {
            collateral_.last_signed = now;
            sign(now, order);
        }
    }
}

void Buying::release_idle_collateral(Instant now, Instant cutoff) {
    bool const is_in_use =
        std::ranges::any_of(orders_, [](auto const& entry) { return entry.second.ordering->is_barter(); });
    if (has_collateral() && !is_in_use && collateral_.last_signed <= cutoff) {
        drop_collateral(now);
    }
}

void Buying::withdraw_barters(Instant now) {
    for (auto const& [id, order] : orders_) {
        if (order.ordering->is_barter()) {
            order.ordering->withdraw(now);
        }
    }
}

void Buying::drop_collateral(Instant now) {
    withdraw_barters(now);
    if (auto const& setup = collateral_.promise->setup()) {
        collateral_.hold.hand_over(setup->facts.id);
    }
    if (!collateral_.is_sent) {
        books_.push_front(collateral_.promise->tickets());
    }
    if (collateral_.last_signed) {
        view_.contracts.close_when_settled(collateral_.promise);
    } else {
        collateral_.promise->close(now);
    }
    collateral_ = {};
}

Credits Buying::staked() const {
    auto const& setup = collateral_.promise->setup();
    auto sum = setup ? view_.contracts.staked_on(setup->facts.id) : Credits{};
    for (auto const& [id, order] : orders_) {
        sum += order.ordering->is_barter() ? order.ordering->plan().price : Credits{};
    }
    return sum;
}

} // namespace quid::p2p
