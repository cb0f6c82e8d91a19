#include "quid/daemon/node/files/piece_hashes.hpp"

#include <libtorrent/disk_interface.hpp>
#include <libtorrent/hasher.hpp>
#include <libtorrent/torrent_info.hpp>

#include <bit>

namespace quid::node {
namespace {

/// As in BEP 52: the leaves are the hashes of blocks, and zeros past the end.
lt::sha256_hash tree_root(std::span<char const> data, std::size_t leaves) {
    std::vector<lt::sha256_hash> nodes(leaves);
    for (auto node = nodes.begin(); !data.empty(); ++node) {
        auto const block = data.first(std::min<std::size_t>(data.size(), lt::default_block_size));
        *node = lt::hasher256(block.data(), static_cast<int>(block.size())).final();
        data = data.subspan(block.size());
    }
    for (; leaves > 1; leaves /= 2) {
        for (std::size_t left = 0; left < leaves; left += 2) {
            nodes[left / 2] = lt::hasher256(nodes[left]).update(nodes[left + 1]).final();
        }
    }
    return nodes.front();
}

} // namespace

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
        // A file of one piece has a tree just high enough for its own blocks.
        auto const covered =
            static_cast<std::size_t>(std::min<std::int64_t>(files.file_size(file), files.piece_length()));
        auto const leaves = std::bit_ceil((covered + lt::default_block_size - 1) / lt::default_block_size);
        return tree_root(data.first(files.piece_size2(index)), leaves) ==
               layer_of(file).at(piece - files.file_offset(file) / files.piece_length());
    }
    if (!info_.v1()) {
        return std::nullopt;
    }
    return lt::hasher(data.data(), static_cast<int>(data.size())).final() == info_.hash_for_piece(index);
}

} // namespace quid::node
