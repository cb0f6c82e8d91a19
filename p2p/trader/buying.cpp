#include "quid/p2p/trader/buying.hpp"

#include "quid/cashlib/exchange/ticket_office.hpp"
#include "quid/p2p/policy/barter_outlook.hpp"
#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {
namespace {

using namespace std::chrono_literals;

/// Each lot that a seller does not give the key for costs a request to the arbiter.
constexpr std::size_t most_lots_without_key = 8;

/// A seller hands out tickets within a round trip or two.
constexpr Duration ticket_patience = 5s;

constexpr std::size_t most_copies_of_rare_piece = 2;

Surplus surplus_of(OrderPlan const& plan) {
    return {plan.price, plan.goods.bytes(), plan.rate};
}

} // namespace

void Buying::take(Tickets tickets) {
    std::erase_if(books_, [&](Tickets const& held) { return held.number < tickets.oldest_valid; });
    if (books_.size() < TicketOffice::books_out) {
        books_.push_back(std::move(tickets));
        without_tickets_since_.reset();
    }
}

Ordering* Buying::live_order(OrderId id) const {
    auto const order = orders_.find(id);
    return order != orders_.end() && order->second.ordering->is_live() ? order->second.ordering.get() : nullptr;
}

void Buying::take(Instant now, Acceptance const& acceptance) {
    auto* const ordering = live_order(acceptance.order);
    if (ordering == nullptr) {
        return;
    }
    if (auto const asked = acceptance.in_return.empty() ? Result<>() : check_lot(acceptance.in_return, view_.picker);
        !asked) {
        view_.services.observer.failed_with(now, view_.torrent, *peer_, asked.error());
        return ordering->refused(now, RefusalReason::nothing_wanted);
    }
    auto& order = orders_.at(acceptance.order);
    order.accepted = now;
    order.received_before = peer_->link->traffic().received;
    ordering->accepted(now, acceptance, view_.engine.describe(acceptance.in_return));
}

void Buying::take(Instant now, Offer const& offer) {
    if (auto* const ordering = live_order(offer.order)) {
        ordering->offered(now, offer.contract);
    }
}

void Buying::take(Instant now, Refusal const& refusal) {
    if (auto* const ordering = live_order(refusal.order)) {
        // The seller keeps what an offer took from the remainder, even if we did not sign it.
        surplus_ = refusal.reason == RefusalReason::shortfall ? Surplus() : surplus_;
        ordering->refused(now, refusal.reason);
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
        if (ordering.is_live() && !ordering.promise().setup() && !ordering.promise().is_pending()) {
            rest_after_failure(now, ordering.promise());
            ordering.withdraw(now);
        }
    }
    place_and_sign_purchases(now);
    place_and_sign_barters(now);
    watch_progress(now);
    for (auto order = orders_.begin(); order != orders_.end();) {
        bool const is_done = order->second.ordering->stage() > Ordering::Stage::signing;
        if (is_done) {
            conclude(now, order->second);
        }
        order = is_done ? orders_.erase(order) : std::next(order);
    }
}

void Buying::watch_progress(Instant now) {
    bool const is_owed = !owes_a_lot() && std::ranges::any_of(orders_, [](auto const& entry) {
        return entry.second.ordering->was_placed() && entry.second.ordering->is_live();
    });
    progress_.observe(now, is_owed, peer_->link->traffic().received);
    if (progress_.silence(now) >= ProgressWatch::barter_patience) {
        withdraw_barters(now);
    }
}

// The seller keeps the same running total, so it must see orders and contracts in the order in which they were priced.
void Buying::place_and_sign_purchases(Instant now) {
    auto running = surplus_;
    bool earlier_are_placed = true;
    bool earlier_are_signed = true;
    for (auto& [id, order] : orders_) {
        auto& ordering = *order.ordering;
        if (!ordering.is_priced_in_turn()) {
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
            sign(now, order);
            surplus_ = ordering.stage() == Ordering::Stage::signing ? running : surplus_;
        }
        earlier_are_placed = earlier_are_placed && ordering.was_placed();
        earlier_are_signed = earlier_are_signed && !ordering.is_live();
    }
}

void Buying::place(Instant now, HeldOrder& order) {
    order.placed = now;
    preparing_since_.reset();
    order.ordering->place(now);
}

void Buying::sign(Instant now, HeldOrder& order) {
    auto& pace = order.ordering->is_barter() ? barter_pace_ : buying_pace_;
    pace.lot_arrived(order.ordering->plan().goods.bytes(), now - order.placed);
    pace.lot_carried(order.ordering->plan().goods.bytes(),
                     now - std::max(order.accepted, std::exchange(last_arrival_, now)));
    order.ordering->sign(now);
    if (order.ordering->stage() == Ordering::Stage::signing) {
        last_signed_ = order.ordering->is_barter() ? last_signed_ : now;
        rest_.reason = WaitReason::none;
        progress_.restart(now);
    }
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
    if (ordering.stage() == Ordering::Stage::failed && !order.has_made_way) {
        bool const was_declined = ordering.is_barter() && ordering.refusal() && now < order.placed + 2s;
        view_.treasury.reputation.set_back(member(), !ordering.was_placed() ? Setback::unplaced
                                                     : was_declined         ? Setback::declined
                                                                            : Setback::failed);
    }
    if (ordering.was_placed() && !ordering.is_barter() && order.accepted == Instant() &&
        now >= order.placed + ProgressWatch::patience) {
        crowded_until_ = now + std::min<Duration>(4 * (now - order.placed), 2min);
    }
    if (ordering.disk_failed()) {
        rest_ = {now + 5s, WaitReason::disk};
    } else if (ordering.was_mismatched()) {
        rest_ = {now + 5s, WaitReason::sellers_busy};
    } else if (ordering.refusal() == RefusalReason::busy || ordering.refusal() == RefusalReason::piece_withdrawn) {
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
    case Shortage::preparing: {
        // That is over in moments, unless the seller's tickets are too few or out of date.
        preparing_since_ = preparing_since_.value_or(now);
        auto const waited = now - *preparing_since_;
        rest_ = {now + std::clamp<Duration>(waited / 10, 20ms, 2s),
                 waited < 20s ? WaitReason::none : WaitReason::sellers_busy};
        break;
    }
    case Shortage::no_credit:
        rest_ = {now + 250ms, WaitReason::no_credit};
        buying_pace_.shrink();
        break;
    case Shortage::bank_unreachable:
        // The coins at hand may still make up a smaller price.
        rest_ = {now + 500ms, WaitReason::bank_unreachable};
        buying_pace_.shrink();
        break;
    case Shortage::bank_limit:
        rest_ = {now + 2s, WaitReason::bank_limit};
        break;
    case Shortage::coins_elsewhere:
        rest_ = {now + 1s, WaitReason::coins_elsewhere};
        break;
    case Shortage::frozen:
        rest_ = {now + 10s, WaitReason::account_frozen};
        break;
    case Shortage::superseded:
        rest_ = {now + 2s, WaitReason::superseded};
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

void Buying::note_wait(Round& round, WaitReason reason) const {
    auto const& standing = view_.treasury.standing;
    if (reason == WaitReason::bank_limit) {
        return round.note(reason, standing.limit_ends);
    }
    bool const is_any_promised =
        std::ranges::any_of(standing.promised, [](auto const& entry) { return entry.second > Credits{}; });
    if (reason != WaitReason::coins_tied_up &&
        (reason != WaitReason::no_credit || (!is_any_promised && !standing.account_held_until))) {
        return round.note(reason);
    }
    round.note(WaitReason::coins_tied_up, standing.account_held_until);
    if (standing.promises_end) {
        round.note(WaitReason::coins_tied_up, view_.services.clocks.calendar_at_arbiter(*standing.promises_end));
    }
}

bool Buying::lacks_tickets(Instant now) const {
    return without_tickets_since_ && now >= *without_tickets_since_ + ticket_patience;
}

bool Buying::order_purchase(Instant now, Round& round, PieceSet const& on_offer, Price rate) {
    note_wait(round, rest_.reason);
    if (books_.empty() && orders_.empty()) {
        without_tickets_since_ = without_tickets_since_.value_or(now);
        round.note(lacks_tickets(now) ? WaitReason::sellers_busy : WaitReason::none);
    }
    if (!has_room_for(TradeKind::buy) || !can_order(now)) {
        return false;
    }
    auto& treasury = view_.treasury;
    auto const surplus = surplus_with_orders();
    bool const is_all_promised = !treasury.standing.promised.empty() && !is_idle();
    auto const short_of_money = is_all_promised ? WaitReason::coins_tied_up : WaitReason::no_credit;
    auto const [ceiling, limit] =
        std::min({std::pair(surplus.bytes_within(round.allowance.left, rate), round.allowance.limit),
                  std::pair(surplus.bytes_within(treasury.standing.spendable + treasury.standing.elsewhere, rate),
                            short_of_money),
                  std::pair(treasury.tied_up.room_for(member()), WaitReason::coins_tied_up)});
    auto const covered = surplus.bytes_within({}, rate);
    auto const least = covered < view_.picker.longest_piece() ? round.rounding.least_lot() : 0;
    auto const prompt = next_lot(buying_pace_, round);
    auto const unhurried = round.has_takers
                               ? 0
                               : buying_pace_.unhurried_lot(view_.picker.longest_piece() * round.open.count(),
                                                            round.sellers, treasury.reputation.trust(member()));
    auto const usual =
        std::min({std::max(prompt, unhurried), lot_for_small_coins(rate), view_.picker.longest_lot_for_players()});
    auto target = std::max(usual, least);
    if (target > covered && round.rounding.is_low() && !round.rounding.may_pay_ahead(covered)) {
        // It may pay nothing in advance, so it takes all that its credits buy, unless that is far more than it has
        // shown it can send.
        target = std::max(target, std::min(surplus.bytes_within(surplus.due_for(target, rate), rate), max_lot_bytes));
        if (target > std::max(2 * usual, 2 * mebibyte)) {
            if (covered < view_.picker.longest_piece()) {
                return false;
            }
            target = covered;
        }
    }
    // The cap makes room by itself within moments, and a full lot then is cheaper than a scrap now.
    if (limit == WaitReason::coins_tied_up && ceiling < target && !is_idle()) {
        return false;
    }
    auto paced = view_.picker.pick(on_offer & round.open, {target, ceiling});
    if (paced.empty()) {
        note_wait(round, on_offer.intersects(round.open) ? limit : WaitReason::none);
        return false;
    }
    if (now < crowded_until_ && round.has_orders && round.open.count() > round.sellers &&
        view_.picker.copies(paced.front()) > most_copies_of_rare_piece) {
        return false;
    }
    auto [pieces, change] =
        fit_to_coins(now, round, on_offer, {view_.picker, surplus, rate, least}, std::move(paced), ceiling);
    if (pieces.empty()) {
        return false;
    }
    enlarges_lots_ = enlarges_lots_ || usual > prompt;
    if (!has_room_for(TradeKind::buy)) {
        return false;
    }
    change.spares_proofs = buying_pace_.is_fast();
    auto goods = view_.engine.describe(pieces);
    auto const bytes = goods.bytes();
    auto const price = surplus.due_for(bytes, rate);
    RoundingMargin::Lot const lot{.bytes = bytes,
                                  .price = price,
                                  .covered_before = covered,
                                  .covered_after = (surplus + Surplus(price, bytes, rate)).bytes_within({}, rate),
                                  .is_scrap = pieces.size() < round.open.count() &&
                                              bytes + view_.picker.longest_piece() <= least};
    if (!round.rounding.allows(lot)) {
        round.note(round.rounding.has_leader() || round.has_orders ? WaitReason::none : WaitReason::budget_used);
        return false;
    }
    if (rate != Price::free) {
        round.rounding.take(lot);
    }
    round.allowance.left -= price;
    start(now, round, {{}, view_.memo(TradeKind::buy), std::move(goods), rate, price},
          promise(now, price, TradeKind::buy, change),
          treasury.tied_up.hold(member(), rate == Price::free ? 0 : bytes));
    return true;
}

std::shared_ptr<Promise> Buying::promise(Instant now, Credits amount, TradeKind kind, ChangeWish const& change) {
    view_.treasury.standing.coins.lend(amount);
    if (!change.is_allowed) {
        awaiting_coins_since_.reset();
    }
    auto made = std::make_shared<Promise>(view_.services, peer_, session_, std::move(books_.front()), amount,
                                          view_.memo(kind), change);
    books_.pop_front();
    made->advance(now);
    return made;
}

void Buying::start(Instant now, Round& round, OrderPlan plan, std::shared_ptr<Promise> funding, Exposure::Hold hold) {
    round.take(plan.goods);
    round.has_orders = true;
    start(now, std::move(plan), std::move(funding), std::move(hold));
}

std::shared_ptr<Ordering> Buying::start(Instant now, OrderPlan plan, std::shared_ptr<Promise> funding,
                                        Exposure::Hold hold) {
    auto const id = plan.id = OrderId{++orders_made_};
    auto ordering = std::make_shared<Ordering>(view_.services, peer_, std::move(plan), std::move(funding), now);
    orders_.emplace(
        id, HeldOrder{
                ordering, std::move(hold), view_.treasury.claims_as_buyer.hold(member(), 1), {}, view_.picker.jumps()});
    ordering->advance(now);
    return ordering;
}

void Buying::wind_down(Instant now) {
    for (auto& [id, order] : orders_) {
        order.ordering->withdraw(now);
    }
    if (has_collateral()) {
        drop_collateral(now);
    }
}

void Buying::close(Instant now) {
    wind_down(now);
    for (auto& [id, order] : orders_) {
        conclude(now, order);
        if (order.ordering->stage() == Ordering::Stage::signing) {
            view_.contracts.expect_contract(order.ordering);
        }
    }
    orders_.clear();
}

void Buying::reserve_pieces(Round& round) const {
    for (auto const& [id, order] : orders_) {
        round.take(order.ordering->plan().goods);
        round.has_orders = true;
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

std::int64_t Buying::bytes_without_credits() const {
    std::int64_t sum = 0;
    for (auto const& [id, order] : orders_) {
        if (auto const& plan = order.ordering->plan(); order.ordering->is_live()) {
            auto const price = order.ordering->is_barter() ? Credits{} : plan.price;
            sum += std::max<std::int64_t>(plan.goods.bytes() - Surplus().bytes_within(price, view_.terms.max_price), 0);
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
        return entry.second.ordering->plan().memo.kind == kind && entry.second.ordering->is_live();
    });
}

bool Buying::has_room_for(TradeKind kind) const {
    auto const& pace = kind == TradeKind::buy ? buying_pace_ : barter_pace_;
    return in_flight(kind) <
               (kind == TradeKind::buy && enlarges_lots_ ? pace.enlarged_in_flight() : pace.lots_in_flight()) &&
           orders_.size() + view_.contracts.keys_owed_by(member()) < most_lots_without_key &&
           view_.treasury.claims_as_buyer.room_for(member()) > 0 && !view_.engine.is_behind();
}

bool Buying::is_being_served(Instant now) const {
    bool const is_buying = in_flight(TradeKind::buy) > 0 || (last_signed_ && now < *last_signed_ + 2s);
    return is_buying && !is_stalled(now);
}

Surplus Buying::surplus_with_orders() const {
    auto sum = surplus_;
    for (auto const& [id, order] : orders_) {
        if (order.ordering->is_priced_in_turn()) {
            sum = sum + surplus_of(order.ordering->plan());
        }
    }
    return sum;
}

std::int64_t Buying::next_lot(LotPace const& pace, Round const& round) const {
    return pace.next_lot(view_.picker.longest_piece() * round.open.count(), round.sellers,
                         view_.treasury.reputation.trust(member()));
}

} // namespace quid::p2p
