#include "quid/p2p/trader/buying.hpp"

#include "quid/cashlib/exchange/ticket_office.hpp"
#include "quid/p2p/policy/barter_outlook.hpp"
#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {
namespace {

using namespace std::chrono_literals;

/// Each lot that a seller has not given the key for can lock its pieces until the deadline.
constexpr std::size_t most_lots_without_key = 8;

/// Not signed and not given up.
bool is_live(Ordering const& ordering) {
    return ordering.stage() < Ordering::Stage::signing;
}

Surplus surplus_of(OrderPlan const& plan) {
    return {plan.price, plan.goods.bytes(), plan.rate};
}

} // namespace

void Buying::take(Tickets tickets) {
    std::erase_if(books_, [&](Tickets const& held) { return held.number < tickets.oldest_valid; });
    if (books_.size() < TicketOffice::books_out) {
        books_.push_back(std::move(tickets));
    }
}

void Buying::take(Instant now, Acceptance const& acceptance) {
    auto const order = orders_.find(acceptance.order);
    if (order == orders_.end() || order->second.ordering->stage() == Ordering::Stage::failed) {
        return;
    }
    if (!acceptance.in_return.empty() && !is_lot_from(acceptance.in_return, view_.picker.have(), view_.picker)) {
        view_.services.observer.failed_with(now, view_.torrent, *peer_,
                                            {"it asked for pieces that we did not offer", ErrorKind::peer_fault});
        return;
    }
    order->second.ordering->accepted(now, acceptance, view_.engine.describe(acceptance.in_return));
}

void Buying::take(Instant now, Refusal const& refusal) {
    if (auto const order = orders_.find(refusal.order); order != orders_.end()) {
        order->second.ordering->refused(now, refusal.reason);
    }
}

void Buying::advance(Instant now) {
    if (collateral_.promise && !collateral_.promise->setup() && !collateral_.promise->is_pending()) {
        rest_after_failure(now, *collateral_.promise);
        drop_collateral(now);
    }
    for (auto& [id, order] : orders_) {
        auto& ordering = *order.ordering;
        ordering.advance(now);
        if (is_live(ordering) && !ordering.promise().setup() && !ordering.promise().is_pending()) {
            rest_after_failure(now, ordering.promise());
            ordering.withdraw(now);
        }
    }
    place_and_sign_purchases(now);
    place_and_sign_barters(now);
    for (auto order = orders_.begin(); order != orders_.end();) {
        bool const is_done = order->second.ordering->stage() > Ordering::Stage::signing;
        if (is_done) {
            conclude(now, order->second);
        }
        order = is_done ? orders_.erase(order) : std::next(order);
    }
}

// The seller keeps the same running total, so it must see orders and contracts in the order in which they were priced.
void Buying::place_and_sign_purchases(Instant now) {
    auto running = surplus_;
    bool earlier_are_placed = true;
    bool earlier_are_signed = true;
    for (auto& [id, order] : orders_) {
        auto& ordering = *order.ordering;
        if (ordering.is_barter() || !is_live(ordering)) {
            continue;
        }
        if ((running + surplus_of(ordering.plan())).is_debt()) {
            ordering.withdraw(now);
            continue;
        }
        running = running + surplus_of(ordering.plan());
        if (earlier_are_placed && ordering.can_place()) {
            place(now, order);
        }
        if (earlier_are_signed && ordering.can_sign()) {
            surplus_ = running;
            sign(now, order);
        }
        earlier_are_placed = earlier_are_placed && ordering.was_placed();
        earlier_are_signed = earlier_are_signed && !is_live(ordering);
    }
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
            collateral_.is_used = true;
            sign(now, order);
        }
    }
}

void Buying::place(Instant now, HeldOrder& order) {
    order.placed = now;
    order.ordering->place(now);
}

void Buying::sign(Instant now, HeldOrder& order) {
    auto& pace = order.ordering->is_barter() ? barter_pace_ : buying_pace_;
    pace.lot_arrived(order.ordering->plan().goods.bytes(), now - order.placed);
    rest_.reason = WaitReason::none;
    order.ordering->sign(now);
}

void Buying::conclude(Instant now, HeldOrder& order) {
    auto const& ordering = *order.ordering;
    if (!ordering.is_barter()) {
        if (auto const& setup = ordering.promise().setup()) {
            order.hold.hand_over(setup->facts.id);
        }
        if (!ordering.was_placed()) {
            books_.push_front(ordering.promise().tickets());
        }
    }
    if (ordering.disk_failed()) {
        rest_ = {now + 5s, WaitReason::disk};
    } else if (ordering.refusal() == RefusalReason::busy) {
        rest_ = {now + 2s, WaitReason::sellers_busy};
    } else if (ordering.refusal() && !ordering.is_barter()) {
        rest_ = {now + 250ms, WaitReason::none};
    } else if (ordering.refusal()) {
        next_barter_ = now + BarterOutlook::rest_after_refusal;
        if (ordering.refusal() == RefusalReason::no_collateral && &ordering.promise() == collateral_.promise.get()) {
            drop_collateral(now);
        }
    }
}

void Buying::rest_after_failure(Instant now, Promise const& promise) {
    if (!promise.shortage()) {
        rest_ = {now + 5s, WaitReason::disk};
        return;
    }
    switch (*promise.shortage()) {
    case Shortage::preparing:
        rest_ = {now + 20ms, WaitReason::none};
        break;
    case Shortage::no_credit:
        rest_ = {now + 250ms, WaitReason::no_credit};
        buying_pace_.shrink();
        break;
    case Shortage::bank_unreachable:
        // The coins at hand may still make up a smaller price.
        rest_ = {now + 500ms, WaitReason::bank_unreachable};
        buying_pace_.shrink();
        break;
    case Shortage::frozen:
        rest_ = {now + 10s, WaitReason::account_frozen};
        break;
    case Shortage::bad_tickets:
        view_.services.observer.failed_with(now, view_.torrent, *peer_,
                                            {"its tickets are not valid", ErrorKind::peer_fault});
        break;
    case Shortage::newer_tickets:
        rest_ = {now + 10s, WaitReason::sellers_too_new};
        view_.services.observer.failed_with(now, view_.torrent, *peer_,
                                            {"its tickets come from a newer version of Quid", ErrorKind::incompatible});
        break;
    }
}

bool Buying::order_purchase(Instant now, Round& round, PieceSet const& on_offer, Price rate) {
    round.note(rest_.reason);
    if (!has_room_for(TradeKind::buy) || !can_order(now)) {
        return false;
    }
    auto& treasury = view_.treasury;
    auto const surplus = surplus_with_orders();
    auto const short_of_money = treasury.standing.promised.empty() ? WaitReason::no_credit : WaitReason::coins_tied_up;
    auto const [ceiling, limit] =
        std::min({std::pair(surplus.bytes_within(round.allowance.left, rate), round.allowance.limit),
                  std::pair(surplus.bytes_within(treasury.standing.spendable, rate), short_of_money),
                  std::pair(treasury.tied_up.room_for(peer_->name), WaitReason::coins_tied_up)});
    auto const covered = surplus.bytes_within({}, rate);
    auto const least = covered < view_.picker.longest_piece() ? least_paid_lot(round) : 0;
    auto const target = std::max(next_lot(buying_pace_, round), least);
    // The cap makes room by itself within moments, and a full lot then is cheaper than a scrap now.
    if (limit == WaitReason::coins_tied_up && ceiling < target && !is_idle()) {
        return false;
    }
    auto const pieces = view_.picker.pick(on_offer & round.open, {target, ceiling});
    if (pieces.empty()) {
        round.note(on_offer.intersects(round.open) ? limit : WaitReason::none);
        return false;
    }
    auto goods = view_.engine.describe(pieces);
    auto const bytes = goods.bytes();
    auto const price = surplus.due_for(bytes, rate);
    if (price > Credits{} && pieces.size() < round.open.count() && bytes + view_.picker.longest_piece() <= least) {
        round.note(WaitReason::budget_used);
        return false;
    }
    round.allowance.left -= price;
    start(now, round, {{}, view_.memo(TradeKind::buy), std::move(goods), rate, price},
          promise(now, price, TradeKind::buy), treasury.tied_up.hold(peer_->name, bytes));
    return true;
}

void Buying::order_barters(Instant now, Round& round, PieceSet const& on_offer, Price rate) {
    if (now < next_barter_ || now < rest_.until || !on_offer.intersects(round.open)) {
        return;
    }
    if (!has_collateral()) {
        pledge(now, round, rate);
    }
    while (has_collateral() && has_room_for(TradeKind::barter)) {
        auto const pledged = collateral_.promise->amount();
        LotLimits const limits{std::min(next_lot(barter_pace_, round), largest_barter(pledged, rate)),
                               Surplus().bytes_within(pledged - staked(), rate)};
        auto const pieces =
            limits.ceiling_bytes < limits.target_bytes ? PieceList() : view_.picker.pick(on_offer & round.open, limits);
        if (pieces.empty()) {
            return;
        }
        auto goods = view_.engine.describe(pieces);
        auto const value = cost_of(goods.bytes(), rate);
        start(now, round, {{}, view_.memo(TradeKind::barter), std::move(goods), rate, value}, collateral_.promise, {});
    }
}

void Buying::pledge(Instant now, Round const& round, Price rate) {
    auto& treasury = view_.treasury;
    auto const piece = view_.picker.longest_piece();
    auto const amount = collateral_for(treasury.standing.spendable, piece, piece * round.open.count(), rate);
    auto const bytes = std::min(Surplus().bytes_within(amount, rate), max_lot_bytes);
    if (amount > Credits{} && can_order(now) && bytes <= treasury.tied_up.room_for(peer_->name)) {
        collateral_ = {promise(now, amount, TradeKind::barter), treasury.tied_up.hold(peer_->name, bytes)};
    }
}

std::shared_ptr<Promise> Buying::promise(Instant now, Credits amount, TradeKind kind) {
    auto made =
        std::make_shared<Promise>(view_.services, peer_, session_, std::move(books_.front()), amount, view_.memo(kind));
    books_.pop_front();
    made->advance(now);
    return made;
}

void Buying::start(Instant now, Round& round, OrderPlan plan, std::shared_ptr<Promise> funding, Exposure::Hold hold) {
    round.take(plan.goods);
    auto const id = plan.id = OrderId{++orders_made_};
    auto const ordering = std::make_shared<Ordering>(view_.services, peer_, std::move(plan), std::move(funding), now);
    orders_.emplace(id, HeldOrder{ordering, std::move(hold)});
    ordering->advance(now);
}

bool Buying::yield_slow_order(Instant now, Instant cutoff, PieceSet const& pieces) {
    auto const is_among = [&](PieceFacts const& piece) { return pieces[position(piece.index)]; };
    for (auto const& [id, order] : orders_) {
        auto& ordering = *order.ordering;
        if (is_live(ordering) && ordering.started() < cutoff &&
            std::ranges::any_of(ordering.plan().goods.pieces, is_among)) {
            ordering.withdraw(now);
            rest_.until = now + 5s;
            return true;
        }
    }
    return false;
}

void Buying::release_unused_collateral(Instant now) {
    if (has_collateral() && !collateral_.is_used && in_flight(TradeKind::barter) == 0) {
        drop_collateral(now);
    }
}

void Buying::drop_collateral(Instant now) {
    for (auto const& [id, order] : orders_) {
        if (order.ordering->is_barter() && is_live(*order.ordering)) {
            order.ordering->withdraw(now);
        }
    }
    if (auto const& setup = collateral_.promise->setup()) {
        collateral_.hold.hand_over(setup->facts.id);
    }
    if (!collateral_.is_sent) {
        books_.push_front(collateral_.promise->tickets());
    }
    collateral_.promise->close(now);
    collateral_ = {};
}

void Buying::close(Instant now) {
    for (auto& [id, order] : orders_) {
        order.ordering->withdraw(now);
        conclude(now, order);
    }
    orders_.clear();
    if (has_collateral()) {
        drop_collateral(now);
    }
}

void Buying::reserve_pieces(Round& round) const {
    for (auto const& [id, order] : orders_) {
        round.take(order.ordering->plan().goods);
    }
}

Credits Buying::committed() const {
    Credits sum{};
    for (auto const& [id, order] : orders_) {
        if (!order.ordering->is_barter() && order.ordering->stage() <= Ordering::Stage::signing) {
            sum += order.ordering->plan().price;
        }
    }
    return sum;
}

bool Buying::is_receiving(TradeKind kind) const {
    return std::ranges::any_of(orders_, [&](auto const& entry) {
        auto const& ordering = *entry.second.ordering;
        return ordering.plan().memo.kind == kind &&
               (ordering.stage() == Ordering::Stage::travelling || ordering.stage() == Ordering::Stage::signing);
    });
}

bool Buying::owes_a_lot() const {
    return std::ranges::any_of(orders_, [](auto const& entry) { return entry.second.ordering->owes_a_lot(); });
}

std::size_t Buying::in_flight(TradeKind kind) const {
    return std::ranges::count_if(orders_, [&](auto const& entry) {
        return entry.second.ordering->plan().memo.kind == kind && is_live(*entry.second.ordering);
    });
}

bool Buying::has_room_for(TradeKind kind) const {
    return in_flight(kind) < (kind == TradeKind::buy ? buying_pace_ : barter_pace_).lots_in_flight() &&
           orders_.size() + view_.contracts.keys_owed_by(peer_->name) < most_lots_without_key &&
           !view_.engine.is_behind();
}

Credits Buying::staked() const {
    auto const& setup = collateral_.promise->setup();
    auto sum = setup ? view_.contracts.staked_on(setup->facts.id) : Credits{};
    for (auto const& [id, order] : orders_) {
        sum += order.ordering->is_barter() ? order.ordering->plan().price : Credits{};
    }
    return sum;
}

// What a session has paid in advance is lost when it ends. A seller could leave after each small lot, and so collect
// many times the price limit, so after some such losses a credit must buy its worth at once.
std::int64_t Buying::least_paid_lot(Round const& round) const {
    return round.rounding_is_used_up
               ? std::min(Surplus().bytes_within(Credits{1}, view_.terms.max_price), stranger_bytes)
               : 0;
}

Surplus Buying::surplus_with_orders() const {
    auto sum = surplus_;
    for (auto const& [id, order] : orders_) {
        if (!order.ordering->is_barter() && is_live(*order.ordering)) {
            sum = sum + surplus_of(order.ordering->plan());
        }
    }
    return sum;
}

std::int64_t Buying::next_lot(LotPace const& pace, Round const& round) const {
    return pace.next_lot(view_.picker.longest_piece() * round.open.count(), round.sellers,
                         peer_->tally.bought_bytes + peer_->tally.bartered_in_bytes);
}

} // namespace quid::p2p
