#include "quid/p2p/plugin/piece_facts.hpp"

#include <libtorrent/torrent_info.hpp>

#include <bit>

namespace quid::p2p {
namespace {

std::uint32_t traded_length(lt::torrent_info const& torrent, lt::piece_index_t piece) {
    return torrent.v2() ? torrent.orig_files().piece_size2(piece) : torrent.piece_size(piece);
}

PieceFacts describe_piece(lt::torrent_info const& torrent, std::vector<PieceLayer> const& layers, PieceIndex index) {
    lt::piece_index_t const piece(static_cast<int>(index));
    PieceFacts facts{index, traded_length(torrent, piece)};
    if (!torrent.v2()) {
        std::ranges::copy(torrent.hash_for_piece(piece), facts.hash.bytes.begin());
        return facts;
    }
    auto const& files = torrent.orig_files();
    auto const file = files.file_index_at_piece(piece);
    auto const in_file = position(index) - static_cast<std::size_t>(files.file_offset(file) / files.piece_length());
    std::ranges::copy(layers.at(static_cast<int>(file)).at(in_file), facts.hash.bytes.begin());
    facts.tree_height = tree_height_in(files, file);
    return facts;
}

} // namespace

std::vector<std::uint32_t> piece_lengths(lt::torrent_info const& torrent) {
    std::vector<std::uint32_t> lengths;
    lengths.reserve(torrent.num_pieces());
    for (auto const piece : torrent.piece_range()) {
        lengths.push_back(traded_length(torrent, piece));
    }
    return lengths;
}

std::optional<std::vector<PieceLayer>> all_piece_layers(lt::torrent_info const& torrent,
                                                        lt::add_torrent_params const& resume_data) {
    auto const& files = torrent.orig_files();
    std::vector<PieceLayer> layers;
    for (auto const file : files.file_range()) {
        layers.push_back(piece_layer_of(files, file, resume_data));
        if (layers.back().empty() && !files.pad_file_at(file) && files.file_size(file) > 0) {
            return std::nullopt;
        }
    }
    return layers;
}

LotContents describe_pieces(lt::torrent_info const& torrent, std::vector<PieceLayer> const& layers,
                            PieceList const& pieces) {
    LotContents lot{torrent.v2() ? HashKind::v2_in_blocks : HashKind::v1_in_blocks};
    for (auto const piece : pieces) {
        lot.pieces.push_back(describe_piece(torrent, layers, piece));
    }
    return lot;
}

// A file of one piece has a tree just high enough for its own blocks.
std::uint8_t tree_height_in(lt::file_storage const& files, lt::file_index_t file) {
    auto const covered =
        static_cast<std::uint64_t>(std::min<std::int64_t>(files.file_size(file), files.piece_length()));
    return static_cast<std::uint8_t>(std::bit_width((covered - 1) / (16U << 10U)));
}

} // namespace quid::p2p
