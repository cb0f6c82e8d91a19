#pragma once

#include "quid/cashlib/exchange/lot.hpp"

namespace quid::p2p {

/// What the players of a torrent's files are about to read, and the torrent lacks.
struct Urgency {
    /// The soonest first, and each once.
    PieceList pieces;
    /// A player waits for so many of the first.
    std::size_t due = 0;
    /// What the least supplied player has had in a row since it started or jumped.
    std::int64_t lead_bytes = 0;

    bool operator==(Urgency const&) const = default;
};

} // namespace quid::p2p
