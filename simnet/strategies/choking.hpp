// Whom a peer uploads to where nobody pays.
#pragma once

#include "quid/simnet/engine/dice.hpp"
#include "quid/simnet/engine/network.hpp"
#include "quid/simnet/scenario/scenario.hpp"

namespace quid::sim {

/// What one neighbour gets for a round.
struct Slot {
    /// Its share of the upload, beside the other slots.
    double weight = 1;
    /// Bytes a second.
    double limit = unlimited;
};

/// A connection on which the other side wants our pieces.
struct Neighbour {
    std::size_t peer = 0;
    /// Bytes a second that it sent us, over the last two rounds.
    double rate = 0;
    /// We want its pieces too.
    bool is_interesting = false;
    bool unchokes_us = false;
    /// The last round in which we unchoked it.
    int last_served = -1;
    bool is_optimistic = false;
    /// Drawn for each round, to order equals.
    std::uint64_t luck = 0;
    /// A round starts with none, which means choked.
    std::optional<Slot> slot;
};

struct ChokeRound {
    std::vector<Neighbour*> neighbours;
    int number = 0;
    Regime regime{};
    std::size_t slots = 0;
    /// Our upload, in bytes a second.
    double capacity = 0;
    bool is_downloading = false;
};

/// The fastest uploaders get all slots but one, and equals take turns. The last slot moves at random every third round.
void choke_tit_for_tat(ChokeRound& round);
/// Four fifths of the upload go to those who uploaded, in proportion. The rest tries out a stranger.
void choke_proportionally(ChokeRound& round);

} // namespace quid::sim
