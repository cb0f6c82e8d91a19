#pragma once

#include "quid/base/token_bucket.hpp"
#include "quid/cashlib/exchange/lot.hpp"

#include <map>

namespace quid::p2p {

/// A seeder's part in a patron's round, for one torrent. The patron asks all seeders for the same piece at once. One
/// that lacks the data could buy that piece here and pass it on, so other members get it only after the round's
/// deadline.
///
/// Anybody can pose as a patron. So once its first few holds are used, a member can keep one piece back for a tenth of
/// the time, and all members together for a fifth.
class WageGuard {
public:
    explicit WageGuard(std::int64_t longest_piece);

    /// False if the piece is held already, or if the rations are used up.
    bool hold(Instant now, Pseudonym const& patron, PieceIndex piece);
    /// For a patron that seeds the torrent, and must not be the source of the piece that it asks for.
    void hold_for_own_round(Instant now, PieceIndex piece);
    /// Until when this member must wait for the lot. It may be in the past.
    [[nodiscard]] Instant held_until(Pseudonym const& member, LotContents const& lot) const;

private:
    struct Hold {
        std::optional<Pseudonym> patron;
        Instant until;
    };

    Duration deadline_;
    Duration interval_for_one_;
    TokenBucket<Instant> of_all_;
    std::map<Pseudonym, TokenBucket<Instant>> of_each_;
    std::map<PieceIndex, Hold> holds_;
};

} // namespace quid::p2p
