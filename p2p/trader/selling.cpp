#include "quid/p2p/trader/selling.hpp"

#include "quid/p2p/policy/lot_pace.hpp"
#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {
namespace {

/// A book dates the coins that are made for it, and an old date would excuse a coin that was returned since.
constexpr Duration book_lifetime = std::chrono::minutes(10);
/// Each may become a claim, of which the arbiter takes only so many from us.
constexpr std::size_t most_unpaid_contracts = 12;

} // namespace

Selling::Selling(SwarmView const& view, std::shared_ptr<Counterpart> peer, SessionId const& session)
    : view_(view), peer_(std::move(peer)), book_(view.services, view.torrent, *this, peer_, session) {}

std::optional<LotContents> Selling::lot_of(PieceList const& pieces) const {
    return is_lot_from(pieces, view_.picker.have(), view_.picker) ? std::optional(view_.engine.describe(pieces))
                                                                  : std::nullopt;
}

Credits Selling::staked_on(SetupId const& collateral) const {
    return view_.contracts.staked_on(collateral);
}

void Selling::advance(Instant now, Terms const& their_terms) {
    if (their_terms.buying && view_.stance.price) {
        auto const largest_lot = std::max(max_lot_bytes, 2 * view_.picker.longest_piece());
        book_.supply_tickets(now,
                             {cost_of(largest_lot, *view_.stance.price), revocation_version(),
                              view_.treasury.standing.parameters_version, now.time_since_epoch() / book_lifetime},
                             their_terms.revocation_version);
    }
    book_.advance(now, revocation_version());
    std::erase_if(admitted_, [&](auto const& entry) { return !book_.orders().contains(entry.first); });
}

void Selling::admit(Instant now, Round& round, PieceSet const& on_offer) {
    bool earlier_purchases_are_in = true;
    for (auto const& [id, order] : book_.orders()) {
        if (order->stage() != Supplying::Stage::queued) {
            continue;
        }
        bool const is_ready = book_.clears(now, *order) && has_room_for(*order);
        if (!order->is_barter()) {
            if (is_ready && earlier_purchases_are_in) {
                accept(now, id, *order, {});
            }
            earlier_purchases_are_in = earlier_purchases_are_in && order->stage() != Supplying::Stage::queued;
        } else if (is_ready) {
            auto const wanted = view_.picker.pick(on_offer & round.open, {.pieces = order->goods().pieces.size()});
            wanted.empty() ? order->refuse(now, RefusalReason::nothing_wanted)
                           : accept(now, id, *order, view_.engine.describe(wanted));
            round.take(order->return_goods());
        }
    }
}

bool Selling::has_room_for(Supplying const& order) const {
    auto bytes = order.goods().bytes();
    auto lots = view_.contracts.payments_owed_by(peer_->name);
    for (auto const& [id, other] : book_.orders()) {
        bytes += other->is_accepted() ? other->goods().bytes() : 0;
        lots += other->is_accepted() ? 1 : 0;
    }
    auto const paid_for = peer_->tally.sold_bytes + peer_->tally.bartered_out_bytes;
    return order.goods().bytes() <= view_.treasury.sold.room_for(peer_->name) && lots < most_unpaid_contracts &&
           bytes <= trusted_in_flight(paid_for, view_.picker.longest_piece());
}

void Selling::accept(Instant now, OrderId id, Supplying& order, LotContents in_return) {
    order.accept(now, std::move(in_return));
    admitted_[id] = {view_.treasury.sold.hold(peer_->name, order.goods().bytes()), now};
}

void Selling::yield_slow_barters(Instant now, Instant cutoff, PieceSet const& pieces) {
    auto const is_among = [&](PieceFacts const& piece) { return pieces[position(piece.index)]; };
    for (auto const& [id, order] : book_.orders()) {
        if (order->is_accepted() && !order->is_sent() && admitted_.at(id).time < cutoff &&
            std::ranges::any_of(order->return_goods().pieces, is_among)) {
            order->refuse(now, RefusalReason::nothing_wanted);
        }
    }
}

void Selling::wind_down(Instant now) {
    for (auto const& [id, order] : book_.orders()) {
        if (!order->is_sent()) {
            order->refuse(now, RefusalReason::busy);
        }
    }
}

void Selling::close(Instant now, Contracts& contracts) {
    book_.close();
    for (auto const& [id, order] : book_.orders()) {
        if (order->outlast_connection(now)) {
            contracts.expect_late_contract(order);
        }
    }
}

void Selling::reserve_pieces(Round& round) const {
    for (auto const& [id, order] : book_.orders()) {
        round.take(order->return_goods());
    }
}

bool Selling::owes_a_lot() const {
    return std::ranges::any_of(book_.orders(), [](auto const& entry) { return entry.second->owes_a_lot(); });
}

bool Selling::is_sending(TradeKind kind) const {
    return std::ranges::any_of(book_.orders(), [&](auto const& entry) {
        auto const& supplying = *entry.second;
        return supplying.is_barter() == (kind == TradeKind::barter) && supplying.is_accepted();
    });
}

} // namespace quid::p2p
