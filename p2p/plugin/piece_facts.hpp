#pragma once

#include "quid/cashlib/exchange/lot.hpp"
#include "quid/p2p/plugin/piece_layers.hpp"

#include <libtorrent/fwd.hpp>

namespace quid::p2p {

/// The length of each piece as it is traded, which is without the padding after a file in a v2 or hybrid torrent.
[[nodiscard]] std::vector<std::uint32_t> piece_lengths(lt::torrent_info const& torrent);

/// One layer for each file of a v2 torrent, or nothing while a magnet link's hashes are still arriving.
[[nodiscard]] std::optional<std::vector<PieceLayer>> all_piece_layers(lt::torrent_info const& torrent,
                                                                      lt::add_torrent_params const& resume_data);

/// A v1 torrent needs no layers.
[[nodiscard]] LotContents describe_pieces(lt::torrent_info const& torrent, std::vector<PieceLayer> const& layers,
                                          PieceList const& pieces);

/// Of the v2 tree over the blocks of each piece of this file.
[[nodiscard]] std::uint8_t tree_height_in(lt::file_storage const& files, lt::file_index_t file);

} // namespace quid::p2p
