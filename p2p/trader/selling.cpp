#include "quid/p2p/trader/selling.hpp"

#include "quid/p2p/policy/pace.hpp"
#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {
namespace {

/// A buyer's pipelines of purchases and barters, with room for as many again that are being signed.
constexpr int most_open_orders = 12;
/// Each cancelled order or replaced pledge cost us a proof's check or a lot's upload. Each contract forgives one.
constexpr int most_wasted_work = 32;

/// A book dates the coins that are made for it, and an old date would excuse a coin that was returned since.
constexpr Duration book_lifetime = std::chrono::minutes(10);
/// Each may become a claim, of which the arbiter takes only so many from us.
constexpr std::size_t most_unpaid_contracts = 12;

bool is_accepted(Supplying const& supplying) {
    return supplying.stage() > Supplying::Stage::queued && supplying.stage() < Supplying::Stage::contracted;
}

} // namespace

Selling::Selling(Desk const& desk, std::shared_ptr<Counterpart> peer, SessionId const& session)
    : desk_(desk), peer_(std::move(peer)), session_(session),
      tickets_(std::make_shared<TicketOffice>(desk.services, desk.torrent, peer_, session)) {}

void Selling::caught(Instant now, std::string const& what) const {
    desk_.services.observer.offended(now, *peer_, Offence::cheating, what);
}

void Selling::count_wasted_work(Instant now) {
    if (++wasted_work_ > most_wasted_work) {
        desk_.services.observer.offended(now, *peer_, Offence::silence, "it keeps ordering and does not sign");
    }
}

std::shared_ptr<SetupCheck> Selling::check(Instant now, Funding funding) {
    auto book = tickets_->take(funding.book_number);
    if (!book) {
        if (!tickets_->was_withdrawn(funding.book_number)) {
            caught(now, "it used a ticket twice, or one that it was not given");
        }
        return nullptr;
    }
    return std::make_shared<SetupCheck>(desk_.services, desk_.torrent, peer_, std::move(funding.setup),
                                        TicketBookId{session_, funding.book_number}, std::move(*book));
}

void Selling::take(Instant now, Pledge pledge) {
    count_wasted_work(now);
    collateral_ = check(now, std::move(pledge.funding));
    collateral_revocation_version_ = desk_.treasury.standing.revocation_version;
    if (collateral_) {
        collateral_->advance(now);
    }
}

void Selling::take(Instant now, Order order) {
    auto const open_orders = std::ranges::count_if(
        orders_, [](auto const& entry) { return entry.second.supplying->stage() < Supplying::Stage::storing; });
    // Orders come in any sequence, since a barter overtakes a purchase whose coins are still being made.
    if (order.id == OrderId{} || orders_.contains(order.id) || open_orders >= most_open_orders) {
        return caught(now, "it floods us with orders");
    }
    if (!is_lot_from(order.pieces, desk_.picker.have(), desk_.picker)) {
        return caught(now, "it ordered pieces that we did not offer");
    }
    auto goods = desk_.stock.describe(order.pieces);
    bool const is_barter = !order.funding;
    auto setup = is_barter ? collateral_ : check(now, std::move(*order.funding));
    if (is_barter && !setup) {
        count_wasted_work(now);
        return peer_->send(Refusal{order.id, RefusalReason::no_collateral});
    }
    if (!setup || !desk_.stance.price || order.rate < *desk_.stance.price ||
        order.price > cost_of(goods.bytes(), order.rate) || (!is_barter && !is_covered(order, goods.bytes()))) {
        return peer_->send(Refusal{order.id, RefusalReason::terms_changed});
    }
    // The costly check comes last.
    setup->advance(now);
    auto const memo = desk_.memo(is_barter ? TradeKind::barter : TradeKind::buy);
    orders_[order.id].supplying = std::make_shared<Supplying>(desk_.services, peer_, order, memo, std::move(goods),
                                                              std::move(setup), stored_surplus_, now);
}

bool Selling::is_covered(Order const& order, std::int64_t bytes) const {
    auto running = surplus_ + Surplus(order.price, bytes, order.rate);
    for (auto const& [id, held] : orders_) {
        if (!held.supplying->is_barter() && !held.is_signed && held.supplying->stage() != Supplying::Stage::failed) {
            running = running + held.supplying->surplus();
        }
    }
    return !running.is_debt();
}

void Selling::take(Instant now, Cancellation const& cancellation) {
    auto const order = orders_.find(cancellation.order);
    // An honest buyer also cancels what we refused.
    if (order != orders_.end() && order->second.supplying->stage() != Supplying::Stage::failed) {
        order->second.supplying->abandon(now);
        count_wasted_work(now);
    }
}

bool Selling::take(Instant now, Commitment const& commitment) {
    auto const found = std::ranges::find_if(
        orders_, [&](auto const& entry) { return entry.second.supplying->is_named_in(commitment); });
    if (found == orders_.end()) {
        return false;
    }
    auto& order = found->second;
    if (!order.supplying->is_barter()) {
        surplus_ = surplus_ + order.supplying->surplus();
    }
    order.is_signed = true;
    wasted_work_ = std::max(wasted_work_ - 1, 0);
    order.supplying->committed(now, commitment, peer_);
    return true;
}

void Selling::advance(Instant now, Terms const& their_terms) {
    auto const revocations = desk_.treasury.standing.revocation_version;
    if (their_terms.buying && desk_.stance.price) {
        auto const largest_lot = std::max(max_lot_bytes, 2 * desk_.picker.longest_piece());
        tickets_->supply(now,
                         {cost_of(largest_lot, *desk_.stance.price), revocations,
                          desk_.treasury.standing.parameters_version, now.time_since_epoch() / book_lifetime},
                         their_terms.revocation_version);
    }
    if (collateral_revocation_version_ != revocations) {
        // Its owner may be on the new list.
        collateral_.reset();
    }
    for (auto const& [id, order] : orders_) {
        order.supplying->advance(now);
    }
    std::erase_if(orders_,
                  [](auto const& entry) { return entry.second.supplying->stage() > Supplying::Stage::storing; });
}

void Selling::admit(Instant now, Round& round, PieceSet const& on_offer) {
    bool earlier_purchases_are_in = true;
    for (auto& [id, order] : orders_) {
        auto& supplying = *order.supplying;
        if (supplying.stage() != Supplying::Stage::queued) {
            continue;
        }
        if (supplying.check().is_over() && supplying.check().passed() == nullptr) {
            supplying.refuse(now, supplying.is_barter() ? RefusalReason::no_collateral : RefusalReason::busy);
        } else if (supplying.is_barter()) {
            admit_barter(now, order, round, on_offer);
        } else {
            earlier_purchases_are_in = earlier_purchases_are_in && admit_purchase(now, order);
        }
    }
}

bool Selling::has_room_for(Supplying const& order) const {
    auto bytes = order.goods().bytes();
    auto lots = desk_.contracts.payments_owed_by(peer_->name);
    for (auto const& [id, other] : orders_) {
        bytes += is_accepted(*other.supplying) ? other.supplying->goods().bytes() : 0;
        lots += is_accepted(*other.supplying) ? 1 : 0;
    }
    auto const paid_for = peer_->tally.sold_bytes + peer_->tally.bartered_out_bytes;
    return order.goods().bytes() <= desk_.treasury.sold.room_for(peer_->name) && lots < most_unpaid_contracts &&
           bytes <= trusted_in_flight(paid_for, desk_.picker.longest_piece());
}

bool Selling::admit_purchase(Instant now, HeldOrder& order) {
    auto& supplying = *order.supplying;
    auto const* const setup = supplying.check().passed();
    if (setup == nullptr || !has_room_for(supplying)) {
        return false;
    }
    if (setup->facts.value != supplying.price()) {
        caught(now, "its coins do not add up to the price");
        supplying.abandon(now);
        return false;
    }
    order.hold = desk_.treasury.sold.hold(peer_->name, supplying.goods().bytes());
    supplying.accept(now, {});
    return true;
}

void Selling::admit_barter(Instant now, HeldOrder& order, Round& round, PieceSet const& on_offer) {
    auto& supplying = *order.supplying;
    auto const* const setup = supplying.check().passed();
    if (setup == nullptr || !has_room_for(supplying)) {
        return;
    }
    auto const value = cost_of(supplying.goods().bytes(), supplying.rate());
    if (value > setup->facts.value) {
        return supplying.refuse(now, RefusalReason::no_collateral);
    }
    // The collateral pays only once, so it has to cover all that is in flight under it.
    auto staked = desk_.contracts.staked_on(setup->facts.id);
    for (auto const& [id, other] : orders_) {
        if (&other.supplying->check() == &supplying.check() && is_accepted(*other.supplying)) {
            staked += other.supplying->price();
        }
    }
    if (staked + value > setup->facts.value) {
        return;
    }
    auto const wanted = desk_.picker.pick(on_offer & round.open, {.pieces = supplying.goods().pieces.size()});
    if (wanted.empty()) {
        return supplying.refuse(now, RefusalReason::nothing_wanted);
    }
    supplying.accept(now, desk_.stock.describe(wanted));
    order.accepted = now;
    round.take(supplying.return_goods());
    order.hold = desk_.treasury.sold.hold(peer_->name, supplying.goods().bytes());
}

void Selling::yield_slow_barters(Instant now, Instant cutoff, PieceSet const& pieces) {
    auto const is_among = [&](PieceFacts const& piece) { return pieces[position(piece.index)]; };
    for (auto const& [id, order] : orders_) {
        auto& supplying = *order.supplying;
        if (is_accepted(supplying) && !supplying.is_sent() && order.accepted < cutoff &&
            std::ranges::any_of(supplying.return_goods().pieces, is_among)) {
            supplying.refuse(now, RefusalReason::nothing_wanted);
        }
    }
}

void Selling::wind_down(Instant now) {
    for (auto const& [id, order] : orders_) {
        if (!order.supplying->is_sent()) {
            order.supplying->refuse(now, RefusalReason::busy);
        }
    }
}

void Selling::close(Instant now, Contracts& contracts) {
    tickets_->close();
    for (auto const& [id, order] : orders_) {
        if (order.supplying->outlast_connection(now)) {
            contracts.expect_late_contract(order.supplying);
        }
    }
}

void Selling::reserve_pieces(Round& round) const {
    for (auto const& [id, order] : orders_) {
        round.take(order.supplying->return_goods());
    }
}

bool Selling::owes_a_lot() const {
    return std::ranges::any_of(orders_, [](auto const& entry) { return entry.second.supplying->owes_a_lot(); });
}

bool Selling::is_sending(TradeKind kind) const {
    return std::ranges::any_of(orders_, [&](auto const& entry) {
        auto const& supplying = *entry.second.supplying;
        return supplying.is_barter() == (kind == TradeKind::barter) && is_accepted(supplying);
    });
}

} // namespace quid::p2p
