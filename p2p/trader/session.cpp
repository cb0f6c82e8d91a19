#include "quid/p2p/trader/session.hpp"

#include "quid/p2p/trader/contracts.hpp"

namespace quid::p2p {
namespace {

/// Each head costs a signature's check, so a peer cannot make us look at one more often than this.
constexpr Duration comparison_interval = std::chrono::seconds(5);
/// How long a kind of trade shows in a peer's status.
constexpr Duration status_memory = std::chrono::seconds(5);

} // namespace

Session::Session(SwarmView const& view, Contracts& contracts, PieceSet const& on_offer, SessionStart const& start)
    : view_(view), contracts_(contracts), on_offer_(on_offer),
      peer_(std::make_shared<Counterpart>(Counterpart{start.peer_name, &start.link})), is_first_(start.is_first),
      features_(start.features), buying_(view, peer_, start.id), selling_(view, peer_, start.id) {}

void Session::take(Instant now, Message message) {
    std::visit(
        [&]<class Kind>(Kind& body) {
            if constexpr (std::same_as<Kind, Terms>) {
                theirs_ = body;
                if (theirs_.price == Price{}) {
                    theirs_.price.reset();
                }
            } else if constexpr (std::same_as<Kind, Tickets>) {
                buying_.take(std::move(body));
            } else if constexpr (std::same_as<Kind, Acceptance> || std::same_as<Kind, Refusal>) {
                buying_.take(now, body);
            } else if constexpr (std::same_as<Kind, Reveal> || std::same_as<Kind, Payment>) {
                contracts_.take(now, body, peer_);
            } else if constexpr (std::same_as<Kind, Receipt>) {
                contracts_.take(now, body);
            } else if constexpr (std::same_as<Kind, Commitment>) {
                if (!selling_.take(now, body)) {
                    contracts_.take(now, body, peer_);
                }
            } else {
                selling_.take(now, std::move(body));
            }
        },
        message);
}

void Session::advance(Instant now, bool may_buy) {
    if (!ours_) {
        contracts_.resume_with(now, *peer_);
    }
    buying_.advance(now);
    selling_.advance(now, theirs_);
    announce_terms(may_buy);
    compare_ledgers(now);
    watch_barter(now);
    last_bought_ = buying_.is_receiving(TradeKind::buy) ? now : last_bought_;
    last_sold_ = selling_.is_sending(TradeKind::buy) ? now : last_sold_;
    last_bartered_ = is_bartering() ? now : last_bartered_;
}

void Session::announce_terms(bool may_buy) {
    auto const& standing = view_.treasury.standing;
    auto const price = theirs_.price.value_or(Price::standard);
    bool const can_cover_a_piece = standing.spendable >= cost_of(view_.picker.longest_piece(), price);
    Terms const terms{
        view_.stance.price, may_buy,
        may_buy && view_.terms.barters && features_.contains(Feature::barter) && view_.stance.mode == TradeMode::paid &&
            price <= view_.terms.max_price && (buying_.has_collateral() || can_cover_a_piece),
        standing.revocation_version, features_.contains(Feature::ledger_heads) ? standing.ledger_head : std::nullopt};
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
    bool const is_possible = view_.terms.barters && features_.contains(Feature::barter) && ours_->price &&
                             theirs_.price && ours_->buying && theirs_.buying &&
                             (ours_->can_pledge || theirs_.can_pledge) && on_offer_.intersects(view_.picker.needed()) &&
                             !view_.picker.have().is_subset_of(on_offer_);
    barter_.observe(now, {is_possible, is_bartering(), buying_.owes_a_lot() || selling_.owes_a_lot(),
                          peer_->tally.bartered_in_bytes});
}

bool Session::is_bartering() const {
    return buying_.is_receiving(TradeKind::barter) || selling_.is_sending(TradeKind::barter);
}

void Session::reserve_pieces(Round& round) const {
    buying_.reserve_pieces(round);
    selling_.reserve_pieces(round);
}

void Session::barter_and_admit(Instant now, Round& round) {
    selling_.admit(now, round, on_offer_);
    if (barter_.is_possible() && ours_->can_pledge && (is_first_ || !theirs_.can_pledge)) {
        buying_.order_barters(now, round, on_offer_, *theirs_.price);
    }
}

std::size_t Session::pieces_to_swap(Instant now) const {
    if (!barter_.is_promising(now) || (buying_.was_barter_refused(now) && !is_bartering())) {
        return 0;
    }
    return (view_.picker.have() - on_offer_).count();
}

void Session::set_aside_for_barter(Instant now, Round& round) const {
    auto left = pieces_to_swap(now);
    if (auto const bytes = barter_.bytes_to_set_aside(now)) {
        left = std::min<std::size_t>(left, *bytes / view_.picker.longest_piece());
    }
    if (left == 0) {
        return;
    }
    auto const wanted = round.open & on_offer_;
    for (auto piece = wanted.find_first(); left > 0 && piece != PieceSet::npos; piece = wanted.find_next(piece)) {
        round.open.reset(piece);
        --left;
    }
}

bool Session::order_purchase(Instant now, Round& round) {
    if (!theirs_.price || !on_offer_.intersects(round.open)) {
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

void Session::wind_down(Instant now) {
    buying_.close(now);
    selling_.wind_down(now);
}

void Session::close(Instant now) {
    peer_->link = nullptr;
    buying_.close(now);
    selling_.close(now, contracts_);
}

bool Session::is_receiving() const {
    return buying_.is_receiving(TradeKind::buy) || is_bartering();
}

bool Session::is_busy() const {
    return !buying_.is_idle() || !selling_.is_idle() || contracts_.is_settling_with(*peer_);
}

PeerTradeStatus Session::status(Instant now) const {
    auto const since = now - status_memory;
    return {{}, theirs_.price, last_bought_ > since, last_sold_ > since, last_bartered_ > since, peer_->tally};
}

} // namespace quid::p2p
