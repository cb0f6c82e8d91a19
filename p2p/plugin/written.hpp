#pragma once

#include <libtorrent/torrent_handle.hpp>

#include <algorithm>

namespace quid::p2p {

/// Whether a piece is right and in its files, so that its spool may go.
///
/// From libtorrent 2.0.11, `have_piece` says only that the hash was right. A piece then stays in the download queue
/// until it is written, but the queue is dropped once a torrent has all its pieces. So the disk back end must hash a
/// piece from its files, after its writes have ended. The daemon's does, and libtorrent's default does not.
[[nodiscard]] inline bool is_in_files(lt::torrent_handle const& torrent, lt::piece_index_t piece) {
    return torrent.have_piece(piece) &&
           std::ranges::count(torrent.get_download_queue(), piece, &lt::partial_piece_info::piece_index) == 0;
}

} // namespace quid::p2p
