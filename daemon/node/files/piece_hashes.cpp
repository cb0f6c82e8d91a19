#include "quid/daemon/node/files/piece_hashes.hpp"
#include "quid/p2p/plugin/piece_facts.hpp"

#include <libtorrent/disk_interface.hpp>
#include <libtorrent/hasher.hpp>
#include <libtorrent/torrent_info.hpp>

#include <bit>

namespace quid::node {

lt::sha256_hash v2_hash_of(lt::file_storage const& files, lt::piece_index_t piece, std::span<char const> data) {
    auto const unpadded = as_bytes({data.data(), static_cast<std::size_t>(files.piece_size2(piece))});
    auto const height = p2p::tree_height_in(files, files.file_index_at_piece(piece));
    return std::bit_cast<lt::sha256_hash>(hash_piece(HashKind::v2, height, unpadded));
}

p2p::PieceLayer const& PieceHashes::layer_of(lt::file_index_t file) {
    auto const [entry, is_new] = layers_.try_emplace(file);
    auto& layer = entry->second;
    auto const& files = info_.orig_files();
    if (!is_new) {
        return layer;
    }
    if (files.file_num_pieces(file) == 1) {
        return layer = {files.root(file)};
    }
    auto const listed = info_.piece_layer(file);
    constexpr auto hash_size = lt::sha256_hash::size();
    if (listed.size() != files.file_num_pieces(file) * hash_size) {
        return layer = p2p::piece_layer_of(files, file, resume_data_);
    }
    for (std::ptrdiff_t at = 0; at < listed.size(); at += hash_size) {
        layer.emplace_back(listed.data() + at);
    }
    return layer;
}

bool PieceHashes::lacks_v2_hashes(int file) {
    lt::file_index_t const index(file);
    auto const& files = info_.orig_files();
    return info_.v2() && files.file_size(index) > files.piece_length() && info_.piece_layer(index).empty() &&
           layer_of(index).empty();
}

std::optional<bool> PieceHashes::is_right(int piece, std::span<char const> data) {
    lt::piece_index_t const index(piece);
    auto const& files = info_.orig_files();
    if (auto const file = files.file_index_at_piece(index);
        info_.v2() && !files.pad_file_at(file) && !layer_of(file).empty()) {
        return v2_hash_of(files, index, data) ==
               layer_of(file).at(piece - files.file_offset(file) / files.piece_length());
    }
    if (!info_.v1()) {
        return std::nullopt;
    }
    return lt::hasher(data.data(), static_cast<int>(data.size())).final() == info_.hash_for_piece(index);
}

} // namespace quid::node
