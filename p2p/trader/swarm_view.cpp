#include "quid/p2p/trader/swarm_view.hpp"

namespace quid::p2p {

void Round::set_aside(PieceSet const& pieces, std::size_t most) {
    if (most == 0) {
        return;
    }
    auto const wanted = open & pieces;
    for (auto piece = wanted.find_first(); most > 0 && piece != PieceSet::npos; piece = wanted.find_next(piece)) {
        open.reset(piece);
        --most;
    }
}

Result<> check_lot(PieceList const& pieces, Picker const& picker) {
    auto sorted = pieces;
    std::ranges::sort(sorted);
    if (sorted.empty() || position(sorted.back()) >= picker.piece_count() ||
        std::ranges::adjacent_find(sorted) != sorted.end()) {
        return blame("it asked for pieces that make no lot");
    }
    std::int64_t bytes = 0;
    for (auto const piece : pieces) {
        bytes += picker.length(piece);
    }
    if (bytes > (pieces.size() == 1 ? max_piece_bytes : max_lot_bytes)) {
        return blame("it asked for pieces that make no lot");
    }
    if (!std::ranges::all_of(pieces, [&](PieceIndex piece) { return picker.have()[position(piece)]; })) {
        return fail("it asked for a piece that we do not have");
    }
    return {};
}

bool has_any_of(LotContents const& lot, PieceSet const& pieces) {
    return std::ranges::any_of(lot.pieces, [&](PieceFacts const& piece) { return pieces[position(piece.index)]; });
}

} // namespace quid::p2p
