#include "quid/p2p/policy/wage_guard.hpp"

#include "quid/p2p/policy/wage.hpp"

namespace quid::p2p {
namespace {

/// Rounds come at random, and so now and then close together.
constexpr int first_holds_of_one = 3;
/// More than one member can use up, so that it cannot switch the guard off for the next true patron.
constexpr int first_holds_of_all = 8;

} // namespace

WageGuard::WageGuard(std::int64_t longest_piece)
    : deadline_(wage_deadline(longest_piece)), interval_for_one_(10 * deadline_),
      of_all_(first_holds_of_all, interval_for_one_ / 2) {}

bool WageGuard::hold(Instant now, Pseudonym const& patron, PieceIndex piece) {
    std::erase_if(holds_, [&](auto const& entry) { return entry.second.until <= now; });
    std::erase_if(of_each_, [&](auto const& entry) { return entry.second.is_full(now); });
    if (holds_.contains(piece) ||
        !of_each_.try_emplace(patron, first_holds_of_one, interval_for_one_).first->second.take(now) ||
        !of_all_.take(now)) {
        return false;
    }
    holds_.emplace(piece, Hold{patron, now + deadline_});
    return true;
}

void WageGuard::hold_for_own_round(Instant now, PieceIndex piece) {
    holds_.insert_or_assign(piece, Hold{std::nullopt, now + deadline_});
}

Instant WageGuard::held_until(Pseudonym const& member, LotContents const& lot) const {
    Instant until;
    for (auto const& [piece, held] : holds_) {
        if (held.patron != member && std::ranges::count(lot.pieces, piece, &PieceFacts::index) > 0) {
            until = std::max(until, held.until);
        }
    }
    return until;
}

} // namespace quid::p2p
