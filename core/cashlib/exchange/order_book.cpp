#include "quid/cashlib/exchange/order_book.hpp"

namespace quid {
namespace {

/// A buyer's pipelines of purchases and barters, with room for as many again that are being signed.
constexpr int most_open_orders = 12;

/// Its owner may return the coins meanwhile, and the bank holds their credit only so long.
constexpr Duration collateral_lifetime = std::chrono::minutes(10);

} // namespace

OrderBook::OrderBook(Services const& services, TorrentId const& torrent, Offering& offering,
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
    collateral_ = check(now, std::move(pledge.funding));
    collateral_revocation_version_ = revocation_version;
    pledged_ = now;
    if (collateral_ && offering_.allows_work(now)) {
        collateral_->advance(now);
    } else {
        collateral_.reset();
    }
}

void OrderBook::take(Instant now, Order order) {
    auto const open_orders = std::ranges::count_if(
        orders_, [](auto const& entry) { return entry.second->stage() < Supplying::Stage::storing; });
    // Orders come in any sequence, since a barter overtakes a purchase whose coins are still being made.
    if (order.id == OrderId{} || orders_.contains(order.id) || open_orders >= most_open_orders) {
        return caught(now, "it floods us with orders");
    }
    bool const is_barter = !order.funding;
    auto goods = offering_.lot_of(order.pieces);
    if ((!goods && goods.error().kind == ErrorKind::peer_fault) ||
        (is_barter && order.pieces.size() > max_barter_pieces)) {
        return caught(now, "it ordered pieces that make no lot");
    }
    if (now >= pledged_ + collateral_lifetime) {
        collateral_.reset();
    }
    auto setup = is_barter ? collateral_ : check(now, std::move(*order.funding));
    if (auto const reason =
            goods ? objection_to(now, order, *goods, setup != nullptr) : RefusalReason::piece_withdrawn) {
        return buyer_->send(Refusal{order.id, *reason});
    }
    // The costly check comes last.
    setup->advance(now);
    auto const memo = offering_.memo(is_barter ? TradeKind::barter : TradeKind::buy);
    orders_[order.id] =
        std::make_shared<Supplying>(services_, buyer_, order, memo, std::move(*goods), std::move(setup), now);
}

std::optional<RefusalReason> OrderBook::objection_to(Instant now, Order const& order, LotContents const& goods,
                                                     bool has_setup) {
    if (!order.funding && !has_setup) {
        return RefusalReason::no_collateral;
    }
    auto const price = offering_.asking_price();
    if (!has_setup || !price || order.rate < *price || order.price > cost_of(goods.bytes(), order.rate)) {
        return RefusalReason::terms_changed;
    }
    if (order.funding && !may_be_covered(Surplus(order.price, goods.bytes(), order.rate))) {
        return RefusalReason::shortfall;
    }
    return offering_.allows_work(now) ? std::nullopt : std::optional(RefusalReason::busy);
}

bool OrderBook::may_be_covered(Surplus order) const {
    auto running = buyer_->remainder + order;
    for (auto const& [contract, addition] : buyer_->open_offers) {
        running = running + addition;
    }
    for (auto const& [id, other] : orders_) {
        bool const has_taken_its_part = other->stage() == Supplying::Stage::storing && other->surplus().is_debt();
        if (other->stage() < Supplying::Stage::offered && !has_taken_its_part) {
            running = running + other->surplus();
        }
    }
    return !running.is_debt();
}

void OrderBook::take(Instant now, Cancellation const& cancellation) {
    if (auto const order = orders_.find(cancellation.order); order != orders_.end()) {
        order->second->abandon(now);
    }
}

void OrderBook::advance(Instant now, std::uint64_t revocation_version) {
    if (collateral_revocation_version_ != revocation_version) {
        // Its owner may be on the new list.
        collateral_.reset();
    }
    for (auto const& [id, order] : orders_) {
        order->advance(now);
        // An unsigned offer takes up its part of the collateral for minutes, which the buyer does not reckon with.
        if (order->stage() == Supplying::Stage::failed && order->was_offered() &&
            &order->check() == collateral_.get()) {
            collateral_.reset();
        }
    }
    make_offers(now);
    std::erase_if(orders_, [](auto const& entry) { return entry.second->stage() > Supplying::Stage::offered; });
}

// A lot may be paid for by the remainder of those before it, so purchases are offered in the order of their pricing.
void OrderBook::make_offers(Instant now) {
    bool earlier_are_offered = true;
    bool earlier_are_signed = true;
    for (auto const& [id, order] : orders_) {
        if (order->can_offer() && (order->is_barter() || earlier_are_offered)) {
            if (!(buyer_->remainder + order->surplus()).is_debt()) {
                order->offer(now);
            } else if (earlier_are_signed) {
                order->refuse(now, RefusalReason::shortfall);
            }
        }
        if (!order->is_barter()) {
            earlier_are_offered = earlier_are_offered && order->stage() >= Supplying::Stage::storing;
            earlier_are_signed = earlier_are_signed && order->stage() > Supplying::Stage::offered;
        }
    }
}

void OrderBook::close(Instant now) {
    tickets_->close();
    for (auto const& [id, order] : orders_) {
        order->abandon(now);
    }
}

bool OrderBook::clears(Instant now, Supplying& order) {
    if (!services_.clocks.allow_contracts()) {
        return false;
    }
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
    if (collateral.value == Credits{} && barter.goods().pieces.size() == 1) {
        return true;
    }
    auto const value = cost_of(barter.goods().bytes(), barter.rate());
    if (value > collateral.value) {
        barter.refuse(now, RefusalReason::no_collateral);
        return false;
    }
    // The collateral pays only once, so it has to cover all that is in flight under it.
    auto staked = offering_.staked_on(collateral.id);
    for (auto const& [id, other] : orders_) {
        if (&other->check() == &barter.check() && other->is_in_transit()) {
            staked += other->price();
        }
    }
    return staked + value <= collateral.value;
}

} // namespace quid
