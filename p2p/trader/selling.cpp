#include "quid/p2p/trader/selling.hpp"

#include "quid/p2p/policy/lot_pace.hpp"
#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {
namespace {

/// A book dates the coins that are made for it, and an old date would excuse a coin that was returned since.
constexpr Duration book_lifetime = std::chrono::minutes(10);
/// Of one member: the signed ones in one torrent, and those in all torrents with the offers that it has not signed.
constexpr std::size_t most_unpaid_contracts = 12;
constexpr std::size_t most_open_lots = 64;
/// A wage does not go by our price, so a patron gets the most tickets that a book can have.
constexpr Credits largest_setup_of_a_patron{1024};

bool is_unsecured(Supplying const& order) {
    return order.is_barter() && order.check().passed()->facts.value == Credits{};
}

} // namespace

Selling::Selling(SwarmView const& view, std::shared_ptr<Counterpart> peer, SessionId const& session)
    : view_(view), peer_(std::move(peer)), book_(view.services, view.torrent, *this, peer_, session) {}

Result<LotContents> Selling::lot_of(PieceList const& pieces) const {
    QUID_CHECK(check_lot(pieces, view_.picker));
    return view_.engine.describe(pieces);
}

Credits Selling::staked_on(SetupId const& collateral) const {
    return view_.contracts.staked_on(collateral);
}

void Selling::take(Instant now, Order order) {
    auto const id = order.id;
    bool const is_wage =
        serves_a_patron_ && order.funding && order.pieces.size() == 1 && order.rate > view_.stance.price;
    book_.take(now, std::move(order));
    // The hold does not wait for the check of the coins, which a relay's order could overtake.
    auto const taken = book_.orders().find(id);
    if (taken == book_.orders().end()) {
        return;
    }
    arrivals_.try_emplace(id, Waiting{&taken->second->goods(), now, is_wage});
    if (is_wage && view_.wage_guard.hold(now, member(), taken->second->goods().pieces.front().index)) {
        view_.services.observer.tell(now, view_.torrent, Gravity::notable,
                                     "A patron has ordered a piece, to pay a wage for keeping this torrent.");
    }
}

bool Selling::is_held_back(Instant now, OrderId id, Supplying const& order) {
    auto& held_until = arrivals_.at(id).held_until;
    if (!held_until) {
        held_until = view_.wage_guard.held_until(member(), order.goods());
    }
    return now < *held_until;
}

void Selling::advance(Instant now, Terms const& their_terms) {
    serves_a_patron_ = their_terms.pays_wages;
    if ((their_terms.buying || serves_a_patron_) && view_.stance.price) {
        auto const largest_lot = std::max(max_lot_bytes, 2 * view_.picker.longest_piece());
        auto const largest_setup =
            serves_a_patron_ ? largest_setup_of_a_patron : cost_of(largest_lot, *view_.stance.price);
        book_.supply_tickets(now,
                             {largest_setup, revocation_version(), view_.treasury.standing.parameters_version,
                              now.time_since_epoch() / book_lifetime},
                             their_terms.revocation_version);
    }
    book_.advance(now, revocation_version());
    std::erase_if(arrivals_, [&](auto const& entry) { return !book_.orders().contains(entry.first); });
    review_admissions();
    bool const is_owed =
        std::ranges::any_of(admitted_, [](auto const& entry) { return entry.second.order->awaits_a_lot(); });
    progress_.observe(now, is_owed, peer_->link->traffic().received);
    if (progress_.silence(now) >= ProgressWatch::barter_patience) {
        yield_slow_barters(now, now, view_.picker.needed() | view_.picker.have());
    }
}

void Selling::review_admissions() {
    for (auto& [id, admission] : admitted_) {
        auto const& order = *admission.order;
        if (!order.is_in_transit()) {
            admission.sold = {};
            admission.unsecured = {};
        }
        if (order.stage() == Supplying::Stage::failed && order.is_barter()) {
            view_.treasury.reputation.set_back(member(), Setback::failed);
        }
    }
    std::erase_if(admitted_, [](auto const& entry) { return entry.second.order->stage() > Supplying::Stage::offered; });
}

std::optional<Selling::Waiting> Selling::first_waiting(TradeKind kind) const {
    for (auto const& [id, order] : book_.orders()) {
        if (order->stage() == Supplying::Stage::queued && order->is_barter() == (kind == TradeKind::barter)) {
            return arrivals_.at(id);
        }
    }
    return std::nullopt;
}

void Selling::keep_waiting(Instant now) {
    for (auto& [id, arrival] : arrivals_) {
        if (!arrival.is_forgiven && !admitted_.contains(id) && now >= arrival.since + Duration(500)) {
            arrival.is_forgiven = view_.treasury.reputation.forgive_a_wait(now, member());
        }
    }
}

bool Selling::has_lot_in_transit(TradeKind kind) const {
    return std::ranges::any_of(admitted_, [&](auto const& entry) {
        return entry.second.order->is_in_transit() && entry.second.order->is_barter() == (kind == TradeKind::barter);
    });
}

PieceList Selling::admit(Instant now, Round& round, PieceSet const& on_offer, TradeKind kind) {
    PieceList pieces;
    bool earlier_purchases_are_in = true;
    for (auto const& [id, order] : book_.orders()) {
        if (order->stage() != Supplying::Stage::queued || order->is_barter() != (kind == TradeKind::barter)) {
            continue;
        }
        bool const is_clear = (order->is_barter() || earlier_purchases_are_in) && book_.clears(now, *order) &&
                              !is_held_back(now, id, *order);
        if (is_clear && is_unsecured(*order) && has_lapsed_swap()) {
            // In the queue, it would keep the peer from asking for that piece in return for an order of ours.
            view_.treasury.reputation.forgive_orders(member(), 1);
            order->refuse(now, RefusalReason::busy);
        } else if (is_clear && has_room_for(*order) && view_.treasury.transit.make_room(now, order->goods().bytes())) {
            order->is_barter() ? admit_barter(now, id, round, on_offer) : accept(now, id, {});
        }
        if (!order->is_barter() && order->stage() == Supplying::Stage::queued) {
            earlier_purchases_are_in = false;
        }
        if (order->is_in_transit()) {
            std::ranges::copy(order->goods().indices(), std::back_inserter(pieces));
        }
    }
    return pieces;
}

void Selling::admit_barter(Instant now, OrderId id, Round& round, PieceSet const& on_offer) {
    auto& order = *book_.orders().at(id);
    auto& reputation = view_.treasury.reputation;
    if (is_unsecured(order) && reputation.owes_a_piece(member())) {
        return order.refuse(now, RefusalReason::no_collateral);
    }
    auto const wanted = view_.picker.pick(on_offer & round.open, {.pieces = order.goods().pieces.size()});
    if (wanted.empty()) {
        reputation.forgive_orders(member(), 1);
        return order.refuse(now, RefusalReason::nothing_wanted);
    }
    accept(now, id, view_.engine.describe(wanted));
    round.take(order.return_goods());
}

bool Selling::has_room_for(Supplying const& order) const {
    auto const& treasury = view_.treasury;
    auto const bytes = order.goods().bytes();
    auto const piece = view_.picker.longest_piece();
    auto const trust = treasury.reputation.trust(member());
    // What it has paid in this session counts before the bank has confirmed it, since ciphertext risks no money.
    auto const paid_for = trust + peer_->tally.sent_bytes();
    return (order.is_free() || bytes <= treasury.sold.room_to_sell(member(), trusted_on_credit(trust, piece))) &&
           bytes + treasury.transit.bytes_to(member()) <= trusted_in_flight(paid_for, piece) &&
           admitted_.size() + view_.contracts.payments_owed_by(member()) < most_unpaid_contracts &&
           treasury.sold.open_stakes(member()) < most_open_lots && treasury.claims_as_seller.room_for(member()) > 0 &&
           (!is_unsecured(order) || treasury.unsecured.room_for(member()) > 0);
}

void Selling::accept(Instant now, OrderId id, LotContents in_return) {
    auto& treasury = view_.treasury;
    auto const& order = book_.orders().at(id);
    treasury.transit.add(now, order);
    order->accept(now, std::move(in_return));
    admitted_[id] = {order, now, treasury.sold.hold(member(), order->is_free() ? 0 : order->goods().bytes()),
                     is_unsecured(*order) ? treasury.unsecured.hold(member(), 1) : Exposure::Hold()};
}

bool Selling::yield_slow_barters(Instant now, Instant cutoff, PieceSet const& pieces) {
    bool has_yielded = false;
    for (auto const& [id, admission] : admitted_) {
        auto& order = *admission.order;
        if (order.is_in_transit() && admission.time < cutoff && has_any_of(order.return_goods(), pieces)) {
            order.refuse(now, RefusalReason::nothing_wanted);
            has_yielded = true;
        }
    }
    return has_yielded;
}

void Selling::wind_down(Instant now) {
    for (auto const& [id, order] : book_.orders()) {
        order->refuse(now, RefusalReason::busy);
    }
}

void Selling::close(Instant now) {
    book_.close(now);
    review_admissions();
}

void Selling::reserve_pieces(Round& round) const {
    for (auto const& [id, admission] : admitted_) {
        if (admission.order->is_in_transit()) {
            round.take(admission.order->return_goods());
        }
    }
}

bool Selling::owes_a_lot() const {
    return std::ranges::any_of(book_.orders(), [](auto const& entry) { return entry.second->owes_a_lot(); });
}

bool Selling::is_sending(TradeKind kind) const {
    return std::ranges::any_of(
        admitted_, [&](auto const& entry) { return entry.second.order->is_barter() == (kind == TradeKind::barter); });
}

} // namespace quid::p2p
