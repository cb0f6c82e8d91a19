// Which pieces the players of a torrent will need next.
#pragma once

#include "quid/p2p/policy/picker.hpp"

namespace quid::node {

/// A file that is being read. All offsets count from the start of the torrent.
struct ReadingPlace {
    std::int64_t file_begin = 0;
    std::int64_t file_end = 0;
    /// Where the request began, and how far it has been served.
    std::int64_t begin = 0;
    std::int64_t position = 0;
};

/// `missing` are the torrent's pieces that it lacks. Several players get their pieces in turn.
[[nodiscard]] p2p::Urgency urgency_of(std::span<ReadingPlace const> places, p2p::PieceSet const& missing,
                                      std::int64_t piece_bytes);

} // namespace quid::node
