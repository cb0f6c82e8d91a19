#include "quid/cashlib/exchange/order_book.hpp"

namespace quid {
namespace {

/// A buyer's pipelines of purchases and barters, with room for as many again that are being signed.
constexpr int most_open_orders = 12;
/// Each cancelled order or replaced pledge cost us a proof's check or a lot's upload. Each contract forgives one.
constexpr int most_wasted_work = 32;

} // namespace

OrderBook::OrderBook(Services const& services, TorrentId const& torrent, Offering const& offering,
                     std::shared_ptr<Counterpart> buyer, SessionId const& session)
    : services_(services), torrent_(torrent), offering_(offering), buyer_(std::move(buyer)), session_(session),
      tickets_(std::make_shared<TicketOffice>(services, torrent, buyer_, session)) {}

void OrderBook::supply_tickets(Instant now, TicketOffice::Edition const& edition,
                               std::uint64_t buyer_revocation_version) {
    tickets_->supply(now, edition, buyer_revocation_version);
}

void OrderBook::caught(Instant now, std::string what) const {
    services_.observer.failed_with(now, torrent_, *buyer_, {std::move(what), ErrorKind::peer_fault});
}

void OrderBook::count_wasted_work(Instant now) {
    if (++wasted_work_ > most_wasted_work) {
        services_.observer.timed_out(now, torrent_, *buyer_, "it keeps ordering and does not sign");
    }
}

std::shared_ptr<SetupCheck> OrderBook::check(Instant now, Funding funding) {
    auto book = tickets_->take(funding.book_number);
    if (!book) {
        if (!tickets_->was_withdrawn(funding.book_number)) {
            caught(now, "it used a ticket twice, or one that it was not given");
        }
        return nullptr;
    }
    return std::make_shared<SetupCheck>(services_, torrent_, buyer_, std::move(funding.setup),
                                        TicketBookId{session_, funding.book_number}, std::move(*book));
}

void OrderBook::take(Instant now, Pledge pledge, std::uint64_t revocation_version) {
    count_wasted_work(now);
    collateral_ = check(now, std::move(pledge.funding));
    collateral_revocation_version_ = revocation_version;
    if (collateral_) {
        collateral_->advance(now);
    }
}

void OrderBook::take(Instant now, Order order) {
    auto const open_orders = std::ranges::count_if(
        orders_, [](auto const& entry) { return entry.second->stage() < Supplying::Stage::storing; });
    // Orders come in any sequence, since a barter overtakes a purchase whose coins are still being made.
    if (order.id == OrderId{} || orders_.contains(order.id) || open_orders >= most_open_orders) {
        return caught(now, "it floods us with orders");
    }
    auto goods = offering_.lot_of(order.pieces);
    if (!goods) {
        return caught(now, "it ordered pieces that we did not offer");
    }
    bool const is_barter = !order.funding;
    auto setup = is_barter ? collateral_ : check(now, std::move(*order.funding));
    if (is_barter && !setup) {
        count_wasted_work(now);
        return buyer_->send(Refusal{order.id, RefusalReason::no_collateral});
    }
    auto const price = offering_.asking_price();
    if (!setup || !price || order.rate < *price || order.price > cost_of(goods->bytes(), order.rate) ||
        (!is_barter && !is_covered(order, goods->bytes()))) {
        return buyer_->send(Refusal{order.id, RefusalReason::terms_changed});
    }
    // The costly check comes last.
    setup->advance(now);
    auto const memo = offering_.memo(is_barter ? TradeKind::barter : TradeKind::buy);
    orders_[order.id] = std::make_shared<Supplying>(services_, buyer_, order, memo, std::move(*goods), std::move(setup),
                                                    stored_surplus_, now);
}

bool OrderBook::is_covered(Order const& order, std::int64_t bytes) const {
    auto running = surplus_ + Surplus(order.price, bytes, order.rate);
    for (auto const& [id, other] : orders_) {
        if (!other->is_barter() && !other->is_signed() && other->stage() != Supplying::Stage::failed) {
            running = running + other->surplus();
        }
    }
    return !running.is_debt();
}

void OrderBook::take(Instant now, Cancellation const& cancellation) {
    auto const order = orders_.find(cancellation.order);
    // An honest buyer also cancels what we refused.
    if (order != orders_.end() && order->second->stage() != Supplying::Stage::failed) {
        order->second->abandon(now);
        count_wasted_work(now);
    }
}

bool OrderBook::take(Instant now, Commitment const& commitment) {
    auto const found =
        std::ranges::find_if(orders_, [&](auto const& entry) { return entry.second->is_named_in(commitment); });
    if (found == orders_.end()) {
        return false;
    }
    auto& order = *found->second;
    if (!order.is_barter()) {
        surplus_ = surplus_ + order.surplus();
    }
    wasted_work_ = std::max(wasted_work_ - 1, 0);
    order.committed(now, commitment, buyer_);
    return true;
}

void OrderBook::advance(Instant now, std::uint64_t revocation_version) {
    if (collateral_revocation_version_ != revocation_version) {
        // Its owner may be on the new list.
        collateral_.reset();
    }
    for (auto const& [id, order] : orders_) {
        order->advance(now);
    }
    std::erase_if(orders_, [](auto const& entry) { return entry.second->stage() > Supplying::Stage::storing; });
}

bool OrderBook::clears(Instant now, Supplying& order) {
    auto const* const setup = order.check().passed();
    if (setup == nullptr) {
        if (order.check().is_over()) {
            order.refuse(now, order.is_barter() ? RefusalReason::no_collateral : RefusalReason::busy);
        }
        return false;
    }
    if (order.is_barter()) {
        return collateral_covers(now, order, setup->facts);
    }
    if (setup->facts.value != order.price()) {
        caught(now, "its coins do not add up to the price");
        order.abandon(now);
        return false;
    }
    return true;
}

bool OrderBook::collateral_covers(Instant now, Supplying& barter, SetupFacts const& collateral) const {
    auto const value = cost_of(barter.goods().bytes(), barter.rate());
    if (value > collateral.value) {
        barter.refuse(now, RefusalReason::no_collateral);
        return false;
    }
    // The collateral pays only once, so it has to cover all that is in flight under it.
    auto staked = offering_.staked_on(collateral.id);
    for (auto const& [id, other] : orders_) {
        if (&other->check() == &barter.check() && other->is_accepted()) {
            staked += other->price();
        }
    }
    return staked + value <= collateral.value;
}

} // namespace quid
