#include "quid/p2p/plugin/piece_layers.hpp"

#include "quid/cashlib/exchange/lot_trees.hpp"

#include <bit>
#include <span>

namespace quid::p2p {
namespace {

using Hashes = std::span<lt::sha256_hash const>;

lt::sha256_hash parent_of(lt::sha256_hash const& left, lt::sha256_hash const& right) {
    return std::bit_cast<lt::sha256_hash>(v2_node(std::bit_cast<Digest>(left), std::bit_cast<Digest>(right)));
}

/// The layer that is `width` times narrower. `pad` stands for the nodes past the end, and climbs with them.
PieceLayer climb(Hashes start, std::size_t width, lt::sha256_hash& pad) {
    PieceLayer layer(start.begin(), start.end());
    for (; width > 1; width /= 2, pad = parent_of(pad, pad)) {
        for (std::size_t left = 0; left < layer.size(); left += 2) {
            layer[left / 2] = parent_of(layer[left], left + 1 < layer.size() ? layer[left + 1] : pad);
        }
        layer.resize((layer.size() + 1) / 2);
    }
    layer.shrink_to_fit();
    return layer;
}

/// A mask has a bit for each node of the full tree, from the root down.
std::size_t layer_start(std::size_t nodes) {
    return std::bit_ceil(nodes) - 1;
}

/// Empty unless the sparse tree holds that whole layer.
Hashes layer_of(Hashes tree, std::vector<bool> const& mask, std::size_t nodes) {
    if (mask.size() < layer_start(nodes) + nodes) {
        return {};
    }
    auto const first = mask.begin() + layer_start(nodes);
    auto const offset = static_cast<std::size_t>(std::count(mask.begin(), first, true));
    bool const is_whole = std::all_of(first, first + nodes, std::identity()) && offset + nodes <= tree.size();
    return is_whole ? tree.subspan(offset, nodes) : Hashes();
}

} // namespace

PieceLayer piece_layer_of(lt::file_storage const& files, lt::file_index_t file,
                          lt::add_torrent_params const& resume_data) {
    if (files.pad_file_at(file) || files.file_size(file) == 0 || file >= resume_data.merkle_trees.end_index()) {
        return {};
    }
    std::size_t const pieces = files.file_num_pieces(file);
    if (pieces == 1) {
        return {files.root(file)};
    }
    // Stored resume data leaves out empty masks.
    if (file >= resume_data.merkle_tree_mask.end_index()) {
        return {};
    }
    auto const& tree = resume_data.merkle_trees[file];
    auto const& mask = resume_data.merkle_tree_mask[file];
    auto const stored = layer_of(tree, mask, pieces);
    auto const blocks = stored.empty() ? layer_of(tree, mask, files.file_num_blocks(file)) : Hashes();
    lt::sha256_hash pad;
    auto layer = climb(blocks, files.piece_length() / v2_block_bytes, pad);
    if (!stored.empty()) {
        layer.assign(stored.begin(), stored.end());
    }
    return !layer.empty() && climb(layer, std::bit_ceil(pieces), pad).front() == files.root(file) ? layer
                                                                                                  : PieceLayer();
}

void prune_to_piece_layers(lt::file_storage const& files, lt::add_torrent_params& resume_data) {
    for (auto const file : resume_data.merkle_trees.range()) {
        auto& tree = resume_data.merkle_trees[file];
        auto layer = tree.empty() ? PieceLayer() : piece_layer_of(files, file, resume_data);
        bool const has_mask = file < resume_data.merkle_tree_mask.end_index() &&
                              resume_data.merkle_tree_mask[file].size() >= layer_start(layer.size()) + layer.size();
        if (!layer.empty() && layer.size() < tree.size() && has_mask) {
            auto& mask = resume_data.merkle_tree_mask[file];
            mask.assign(mask.size(), false);
            std::fill_n(mask.begin() + layer_start(layer.size()), layer.size(), true);
            tree = std::move(layer);
            if (file < resume_data.verified_leaf_hashes.end_index()) {
                resume_data.verified_leaf_hashes[file].clear();
            }
        }
    }
}

} // namespace quid::p2p
