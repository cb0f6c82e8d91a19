#pragma once

#include "quid/p2p/trader/status.hpp"

namespace quid::p2p {

/// Pieces that libtorrent counts as had, which were found wrong on the disk. They are withdrawn from trade until the
/// torrent is next added to the session.
struct Damage {
    std::set<PieceIndex> pieces;
    std::int64_t bytes = 0;
};

/// What a torrent's swarm says, and what only the plugin knows.
struct TradeReport : TradeStatus {
    Damage damage;
};

} // namespace quid::p2p
