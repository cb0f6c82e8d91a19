// The hashes of a v2 torrent's pieces. libtorrent 2.0.8 offers them too, but for a file that it has checked, that
// takes time in the square of the size: minutes for a few GiB.
#pragma once

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/file_storage.hpp>

namespace quid::p2p {

using PieceLayer = std::vector<lt::sha256_hash>;

/// From the trees in resume data. Empty for a file with no data, and unless the layer is whole and fits the file's
/// root.
[[nodiscard]] PieceLayer piece_layer_of(lt::file_storage const& files, lt::file_index_t file,
                                        lt::add_torrent_params const& resume_data);

/// Leaves nothing but the piece layer of each tree that has a whole one. That is all that a .torrent file brings, while
/// a full tree takes 4 MB for each GiB, in every save and in memory after each start.
void prune_to_piece_layers(lt::file_storage const& files, lt::add_torrent_params& resume_data);

} // namespace quid::p2p
