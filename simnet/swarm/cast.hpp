// Who arrives when, publishes what and suffers which fault. It is the same for every regime, and in a live run.
#pragma once

#include "quid/simnet/engine/dice.hpp"
#include "quid/simnet/results.hpp"

namespace quid::sim {

/// One fault of one peer. Those of a peer do not overlap.
struct Strike {
    Duration time{};
    Duration lasts{};
    FaultKind kind{};
    std::size_t peer = 0;
};

struct Cast {
    Cast(Scenario const& scenario, Dice& dice);

    /// Draws one of the torrents that are published by `now` and that `is_wanted` accepts, by popularity and age.
    [[nodiscard]] std::optional<std::size_t> draw_torrent(Scenario const& scenario, Duration now, Dice& dice,
                                                          std::function<bool(std::size_t)> const& is_wanted) const;

    std::vector<PeerResult> peers;
    std::vector<Traits const*> traits;
    /// For each peer, the time from its arrival to its first download.
    std::vector<Duration> waits;
    std::vector<TorrentResult> torrents;
    /// For each torrent, the peers that start with it.
    std::vector<std::vector<std::size_t>> publishers;
    /// In the order of time.
    std::vector<Strike> strikes;
};

} // namespace quid::sim
