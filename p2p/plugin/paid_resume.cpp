#include "quid/p2p/plugin/paid_resume.hpp"

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::p2p {
namespace {

void add_paid_pieces(lt::add_torrent_params& params, std::vector<Acquisition> const& lots) {
    constexpr int block_bytes = 16 << 10;
    for (auto const& lot : lots) {
        // After a removal the files may lie anywhere, and the torrent checks what it finds.
        for (auto const index : lot.is_from_before ? PieceList() : lot.pieces) {
            lt::piece_index_t const piece(static_cast<int>(index));
            bool const is_known = piece < params.have_pieces.end_index() && params.have_pieces[piece];
            if (!is_known && piece < params.ti->end_piece()) {
                params.unfinished_pieces[piece] =
                    lt::bitfield((params.ti->piece_size(piece) + block_bytes - 1) / block_bytes, true);
            }
        }
    }
}

/// A lot that is still spooled will be written from there. Its file may not exist yet, and libtorrent would take that
/// for a failing disk.
void leave_out_spooled_pieces(lt::add_torrent_params& params, TorrentId const& id,
                              std::vector<ExchangeRecord> const& records) {
    for (auto const& record : records) {
        auto const& lot = received_lot_of(record);
        if (lot && std::visit([&](auto const& stored) { return stored.memo.torrent == id; }, record)) {
            for (auto const& piece : lot->manifest.pieces) {
                params.unfinished_pieces.erase(lt::piece_index_t(static_cast<int>(piece.index)));
            }
        }
    }
}

} // namespace

void check_paid_pieces_on_loading(lt::add_torrent_params& params, TorrentId const& id, TradeStore& store) {
    if (params.ti) {
        add_paid_pieces(params, store.acquisitions(id));
    }
    if (!params.unfinished_pieces.empty()) {
        leave_out_spooled_pieces(params, id, store.records());
    }
}

} // namespace quid::p2p
