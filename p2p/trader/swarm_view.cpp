#include "quid/p2p/trader/swarm_view.hpp"

namespace quid::p2p {

bool is_lot_from(PieceList const& pieces, PieceSet const& held, Picker const& picker) {
    std::int64_t bytes = 0;
    for (auto const piece : pieces) {
        if (position(piece) >= held.size() || !held[position(piece)]) {
            return false;
        }
        bytes += picker.length(piece);
    }
    auto sorted = pieces;
    std::ranges::sort(sorted);
    return !pieces.empty() && std::ranges::adjacent_find(sorted) == sorted.end() &&
           bytes <= (pieces.size() == 1 ? max_piece_bytes : max_lot_bytes);
}

} // namespace quid::p2p
