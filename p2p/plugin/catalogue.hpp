#pragma once

#include "quid/cashlib/exchange/lot.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::p2p {

/// The length of each piece as it is traded, which is without the padding after a file in a v2 or hybrid torrent.
[[nodiscard]] std::vector<std::uint32_t> piece_lengths(lt::torrent_info const& torrent);

/// The torrent's metadata with the hash of every piece, or null while a magnet link's v2 hashes are still arriving.
[[nodiscard]] std::shared_ptr<lt::torrent_info const> with_piece_hashes(lt::torrent_handle const& handle);

/// `torrent` is what `with_piece_hashes` gave.
[[nodiscard]] LotContents describe_pieces(lt::torrent_info const& torrent, PieceList const& pieces);

} // namespace quid::p2p
