#include "quid/p2p/trader/session.hpp"

#include "quid/p2p/trader/contracts.hpp"

#include <cmath>

namespace quid::p2p {
namespace {

/// Long enough for the other side to pledge and order, or to go from one lot to the next.
constexpr Duration barter_wait = std::chrono::seconds(3);
/// A peer that only hints at barter cannot make us wait more often than this.
constexpr Duration barter_wait_interval = std::chrono::seconds(20);
/// Other sellers get the pieces that barter would not bring within about this long. Otherwise a member would download
/// no faster than it uploads, whatever credit it has.
constexpr Duration barter_horizon = std::chrono::seconds(10);
/// A partner whose lots wait this long for ours could send more than we can, so we also buy from it.
constexpr Duration longest_lag = std::chrono::seconds(10);
/// Each head costs a signature's check, so a peer cannot make us look at one more often than this.
constexpr Duration comparison_interval = std::chrono::seconds(5);
/// How long a kind of trade shows in a peer's status.
constexpr Duration status_memory = std::chrono::seconds(5);

} // namespace

Session::Session(Desk const& desk, Contracts& contracts, PieceSet const& on_offer, SessionStart const& start)
    : desk_(desk), contracts_(contracts), on_offer_(on_offer),
      peer_(std::make_shared<Counterpart>(Counterpart{start.peer_name, &start.link})), is_first_(start.is_first),
      buying_(desk, peer_, start.id), selling_(desk, peer_, start.id) {}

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
    auto const& standing = desk_.treasury.standing;
    auto const price = theirs_.price.value_or(Price::standard);
    bool const can_cover_a_piece = standing.spendable >= cost_of(desk_.picker.longest_piece(), price);
    Terms const terms{desk_.stance.price, may_buy,
                      may_buy && desk_.terms.barters && desk_.stance.mode == TradeMode::paid &&
                          price <= desk_.terms.max_price && (buying_.has_collateral() || can_cover_a_piece),
                      standing.revocation_version, standing.ledger_head};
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
    auto compare = [&funds = desk_.services.funds, head = *compared_head_] {
        funds.compare_ledger(head);
        return Result<>();
    };
    desk_.services.jobs.run(Lane::store, compare, [](Instant, Result<> const&) {});
}

void Session::watch_barter(Instant now) {
    bool const could_barter = can_barter_;
    can_barter_ = desk_.terms.barters && ours_->price && theirs_.price && ours_->buying && theirs_.buying &&
                  (ours_->can_pledge || theirs_.can_pledge) && on_offer_.intersects(desk_.picker.needed()) &&
                  !desk_.picker.have().is_subset_of(on_offer_);
    if (can_barter_ && !trial_ends_) {
        trial_ends_ = now + barter_wait;
    }
    auto const bartered = peer_->tally.bartered_in_bytes;
    bool const has_paid_off = bartered != bartered_bytes_seen_;
    if (has_paid_off) {
        recent_bytes_ = recently_bartered(now) + static_cast<double>(bartered - bartered_bytes_seen_);
        bartered_bytes_seen_ = bartered;
        last_lot_ = now;
    }
    if (!can_barter_ || !(buying_.owes_a_lot() || selling_.owes_a_lot())) {
        last_even_ = now;
    } else if (now - last_even_ > longest_lag) {
        lagging_until_ = now + barter_wait_interval;
    }
    if (has_paid_off || (can_barter_ && !could_barter && now >= last_barter_wait_ + barter_wait_interval)) {
        last_barter_wait_ = now;
    }
    if (last_barter_wait_ == now || (is_bartering() && now < last_barter_wait_ + barter_wait_interval)) {
        barter_expected_until_ = now + barter_wait;
    }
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
    if (can_barter_ && ours_->can_pledge && (is_first_ || !theirs_.can_pledge)) {
        buying_.order_barters(now, round, on_offer_, *theirs_.price);
    }
}

double Session::recently_bartered(Instant now) const {
    return recent_bytes_ * std::exp(-std::chrono::duration<double>(now - last_lot_) / barter_horizon);
}

std::size_t Session::pieces_to_swap(Instant now) const {
    if (!can_barter_ || now >= barter_expected_until_ || now < lagging_until_ ||
        (buying_.was_barter_refused(now) && !is_bartering())) {
        return 0;
    }
    return (desk_.picker.have() - on_offer_).count();
}

void Session::set_aside_for_barter(Instant now, Round& round) const {
    auto left = pieces_to_swap(now);
    if (left > 0 && now >= trial_ends_) {
        left = std::min(left, static_cast<std::size_t>(recently_bartered(now)) / desk_.picker.longest_piece());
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
