#include "quid/p2p/trader/session.hpp"

#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {
namespace {

/// Each head costs a signature's check, so a peer cannot make us look at one more often than this.
constexpr Duration comparison_interval = std::chrono::seconds(5);
/// A member with a pass shows it within a round trip and a proof.
constexpr Duration pass_patience = std::chrono::seconds(5);
/// Partners run out of pieces to swap now and then, and a new pledge costs a proof.
constexpr Duration idle_collateral_lifetime = std::chrono::seconds(30);
/// How long a kind of trade shows in a peer's status.
constexpr Duration status_memory = std::chrono::seconds(5);

} // namespace

Session::Session(SwarmView const& view, PieceSet const& on_offer, SessionStart const& start)
    : view_(view), on_offer_(on_offer), peer_(std::make_shared<Counterpart>(Counterpart{start.address, &start.link})),
      is_first_(start.is_first), features_(start.features),
      introductions_(std::make_shared<Introductions>(view.services, view.torrent, peer_, start.id, start.is_first)),
      buying_(view, peer_, start.id), selling_(view, peer_, start.id) {}

void Session::take(Instant now, Message message) {
    if (auto* const terms = std::get_if<Terms>(&message)) {
        theirs_ = *terms;
    } else if (auto* const tickets = std::get_if<Tickets>(&message)) {
        buying_.take(std::move(*tickets));
    } else if (auto* const introduction = std::get_if<Introduction>(&message)) {
        introductions_->take(std::move(*introduction));
    } else if (!peer_->member) {
        // It could not honestly have come to this, since we give no tickets to a stranger.
        peer_->link->drop("it trades without a pass");
    } else if (is_trading_) {
        take_trade(now, std::move(message));
    }
}

void Session::take_trade(Instant now, Message message) {
    std::visit(
        [&]<class Kind>(Kind& body) {
            if constexpr (requires { view_.contracts.take(now, std::move(body), *peer_); }) {
                view_.contracts.take(now, std::move(body), *peer_);
            } else if constexpr (requires { buying_.take(now, body); }) {
                buying_.take(now, body);
            } else if constexpr (requires { selling_.take(now, std::move(body)); }) {
                selling_.take(now, std::move(body));
            }
        },
        message);
}

void Session::advance(Instant now, bool may_buy, bool pays_wages) {
    introduce(now, may_buy || pays_wages);
    bool const is_welcome = is_trading_ || !met_on_;
    announce_terms(may_buy && is_welcome, pays_wages && is_welcome);
    if (!is_trading_) {
        return;
    }
    buying_.advance(now);
    selling_.advance(now, theirs_);
    compare_ledgers(now);
    watch_barter(now);
    giving_.observe(now, asks_nothing() && may_buy && on_offer_.intersects(view_.picker.needed()),
                    peer_->link->traffic().received);
    if (!barter_.is_possible()) {
        buying_.release_idle_collateral(now, may_buy ? now - idle_collateral_lifetime : now);
    }
    last_bought_ = buying_.is_receiving(TradeKind::buy) && !asks_nothing() ? now : last_bought_;
    last_sold_ = selling_.is_sending(TradeKind::buy) && view_.stance.price != Price::free ? now : last_sold_;
    last_bartered_ = is_bartering() ? now : last_bartered_;
}

void Session::introduce(Instant now, bool may_buy) {
    auto& treasury = view_.treasury;
    auto const date = view_.services.clocks.calendar(now);
    // Two seeds have nothing to trade, and spare each other the proofs.
    if (!introducing_since_ && (may_buy || theirs_.buying || theirs_.pays_wages) &&
        treasury.doorway.admits(now, peer_->address)) {
        introducing_since_ = now;
    }
    if (introducing_since_) {
        introductions_->advance(now);
    }
    if (!peer_->member) {
        return;
    }
    bool const is_banned = treasury.reputation.banned_until(date, *peer_->member).has_value();
    if (std::exchange(is_trading_, !is_banned) && is_banned) {
        peer_->link->drop({});
    }
    if (!met_on_ && is_trading_ && treasury.reputation.allows_session(now, *peer_->member)) {
        treasury.doorway.pass_was_valid(peer_->address);
    }
    if (met_on_ != introductions_->their_day()) {
        met_on_ = introductions_->their_day();
        treasury.reputation.met(date, *peer_->member, peer_->address);
    }
    if (introductions_->has_expired()) {
        is_trading_ = false;
        peer_->link->drop("its pass has run out");
    }
}

void Session::announce_terms(bool may_buy, bool pays_wages) {
    auto const& standing = view_.treasury.standing;
    auto const price = theirs_.price.value_or(view_.terms.standard_price);
    auto pledging = Pledging::none;
    if (may_buy && view_.terms.barters && features_.contains(Feature::barter) && view_.stance.mode == TradeMode::paid &&
        price > Price::free && price <= view_.terms.max_price) {
        bool const can_cover_a_piece = standing.spendable >= cost_of(view_.picker.longest_piece(), price);
        pledging = buying_.is_secured() || can_cover_a_piece ? Pledging::with_collateral : Pledging::without_collateral;
    }
    Terms const terms{view_.stance.price,
                      may_buy,
                      pledging,
                      standing.revocation_version,
                      features_.contains(Feature::ledger_heads) ? standing.ledger_head : std::nullopt,
                      pays_wages};
    if (ours_ != terms) {
        ours_ = terms;
        peer_->send(terms);
    }
}

void Session::compare_ledgers(Instant now) {
    if (!theirs_.ledger_head || theirs_.ledger_head == compared_head_ || now < next_comparison_) {
        return;
    }
    compared_head_ = theirs_.ledger_head;
    next_comparison_ = now + comparison_interval;
    auto compare = [&funds = view_.services.funds, head = *compared_head_] {
        funds.compare_ledger(head);
        return Result<>();
    };
    view_.services.jobs.run(
        Lane::store, compare,
        [&observer = view_.services.observer, torrent = view_.torrent](Instant then, Result<> const& compared) {
            if (!compared) {
                observer.tell(
                    then, torrent, Gravity::notable,
                    fmt::format("Quid could not compare a peer's view of the ledger: {}.", compared.error().message));
            }
        });
}

void Session::watch_barter(Instant now) {
    bool const is_possible = view_.terms.barters && features_.contains(Feature::barter) && ours_->price > Price::free &&
                             theirs_.price > Price::free && ours_->buying && theirs_.buying &&
                             std::max(ours_->pledging, theirs_.pledging) != Pledging::none &&
                             on_offer_.intersects(view_.picker.needed()) &&
                             !view_.picker.have().is_subset_of(on_offer_);
    bool const was_promising = barter_.is_promising(now);
    barter_.observe(now, {is_possible, is_bartering(), buying_.owes_a_lot() || selling_.owes_a_lot(),
                          peer_->tally.bartered_in_bytes});
    // Pieces are now kept for it. That counts against it until it delivers, or it could keep them by reconnecting.
    if (!was_promising && barter_.is_promising(now) && peer_->tally.bartered_in_bytes == 0) {
        view_.treasury.reputation.set_back(*peer_->member, Setback::failed);
    }
}

bool Session::is_giving(Instant now, bool awaits_passes) const {
    return asks_nothing() &&
           (peer_->member ? is_trading_ && !is_doubtful() && !buying_.lacks_tickets(now) : awaits_passes);
}

bool Session::is_bartering() const {
    return buying_.is_receiving(TradeKind::barter) || selling_.is_sending(TradeKind::barter);
}

void Session::reserve_pieces(Round& round) const {
    buying_.reserve_pieces(round);
    selling_.reserve_pieces(round);
}

PieceList Session::admit(Instant now, Round& round, TradeKind kind) {
    bool const had_a_place = holds_a_place();
    auto pieces = is_trading_ ? selling_.admit(now, round, on_offer_, kind) : PieceList();
    std::int64_t bytes = 0;
    for (auto const piece : pieces) {
        bytes += view_.picker.length(piece);
    }
    extend_turn(had_a_place, bytes);
    return pieces;
}

bool Session::may_order_barters(Round const& round) const {
    if (!is_trading_ || !barter_.is_possible()) {
        return false;
    }
    // The side that orders gets its key first, and so risks nothing more with a member whose orders we cannot take.
    bool const wins_tie = is_first_ || (ours_->pledging == Pledging::without_collateral && selling_.has_lapsed_swap());
    bool const is_ours_to_pledge =
        ours_->pledging > theirs_.pledging || (wins_tie && ours_->pledging == theirs_.pledging);
    return is_ours_to_pledge && view_.services.clocks.allow_contracts() && on_offer_.intersects(round.open);
}

void Session::order_barters(Instant now, Round& round) {
    bool const had_a_place = holds_a_place();
    extend_turn(had_a_place, buying_.order_barters(now, round, on_offer_, *theirs_.price));
}

// A large lot goes on beside the others after its first part, or a few buyers could keep all places for minutes.
void Session::extend_turn(bool had_a_place, std::int64_t bytes) {
    if (bytes > 0) {
        turn_ends_ = std::min((had_a_place ? turn_ends_ : sent_) + bytes,
                              sent_ + std::max(mebibyte, view_.picker.longest_piece()));
    }
}

bool Session::holds_a_place() const {
    return sent_ < turn_ends_ && (selling_.has_lot_in_transit(TradeKind::buy) ||
                                  selling_.has_lot_in_transit(TradeKind::barter) || buying_.has_live_barter());
}

std::int64_t Session::take_bytes_sent() {
    auto const before = std::exchange(sent_, peer_->link->traffic().sent);
    return sent_ - before;
}

std::size_t Session::pieces_to_swap(Instant now) const {
    if (!is_trading_ || !barter_.is_promising(now) || (buying_.was_barter_refused(now) && !is_bartering())) {
        return 0;
    }
    return (view_.picker.have() - on_offer_).count();
}

void Session::set_aside_for_barter(Instant now, Round& round) const {
    auto left = pieces_to_swap(now);
    if (auto const bytes = barter_.bytes_to_set_aside(now)) {
        left = std::min<std::size_t>(left, *bytes / view_.picker.longest_piece());
    }
    round.set_aside(on_offer_, left);
}

void Session::set_aside_for_giving(Round& round) const {
    round.set_aside(on_offer_, giving_.bytes_within_horizon() / view_.picker.longest_piece());
}

bool Session::order_purchase(Instant now, Round& round) {
    if (!theirs_.price || !on_offer_.intersects(round.open)) {
        return false;
    }
    if (!is_trading_ || !view_.services.clocks.allow_contracts()) {
        note_obstacle(now, round);
        return false;
    }
    if (!is_affordable()) {
        round.note(WaitReason::price_above_limit);
        return false;
    }
    if (!ours_->buying) {
        round.note(WaitReason::budget_used);
        return false;
    }
    // From a partner, buying would take the link that barter uses, so it waits until we have nothing left to swap.
    if (pieces_to_swap(now) > 0) {
        return false;
    }
    return buying_.order_purchase(now, round, on_offer_, *theirs_.price);
}

void Session::note_obstacle(Instant now, Round& round) const {
    auto const& clocks = view_.services.clocks;
    if (!clocks.pass_day) {
        round.note(view_.treasury.standing.bank_reachable ? WaitReason::no_pass : WaitReason::bank_unreachable);
    } else if (!clocks.arbiter_offset) {
        round.note(WaitReason::arbiter_unreachable);
    } else if (peer_->member) {
        round.note(WaitReason::sellers_banned,
                   view_.treasury.reputation.banned_until(clocks.calendar(now), *peer_->member));
    } else if (!introducing_since_ && !ours_->buying) {
        round.note(WaitReason::budget_used);
    } else if (now >= introducing_since_.value_or(now) + pass_patience) {
        round.note(WaitReason::sellers_busy);
    }
}

void Session::wind_down(Instant now) {
    buying_.wind_down(now);
    selling_.wind_down(now);
}

void Session::close(Instant now) {
    peer_->link = nullptr;
    buying_.close(now);
    selling_.close(now);
    introductions_->close();
}

bool Session::is_receiving() const {
    return buying_.is_receiving(TradeKind::buy) || is_bartering();
}

bool Session::is_busy() const {
    return !buying_.is_idle() || !selling_.is_idle() || is_settling();
}

PeerTradeStatus Session::status(Instant now) const {
    auto const since = now - status_memory;
    return {{},
            peer_->member ? short_name(*peer_->member) : "",
            theirs_.price,
            last_bought_ > since,
            last_sold_ > since,
            last_bartered_ > since,
            peer_->tally};
}

} // namespace quid::p2p
