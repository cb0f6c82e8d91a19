#pragma once

#include "quid/cashlib/exchange/lot.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::p2p {

/// The length of each piece as it is traded, which is without the padding after a file in a v2 or hybrid torrent.
[[nodiscard]] std::vector<std::uint32_t> piece_lengths(lt::torrent_info const& torrent);

/// A torrent with v2 hashes must hold its piece layers.
[[nodiscard]] LotContents describe_pieces(lt::torrent_info const& torrent, PieceList const& pieces);

} // namespace quid::p2p
