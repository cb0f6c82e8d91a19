#pragma once

#include "quid/p2p/plugin/piece_layers.hpp"

#include <map>
#include <optional>
#include <span>

namespace quid::node {

/// `data` may go on into the padding after the piece's file.
[[nodiscard]] lt::sha256_hash v2_hash_of(lt::file_storage const& files, lt::piece_index_t piece,
                                         std::span<char const> data);

/// Checks pieces against a torrent's hashes: those of v2 where they are known, and else those of v1.
class PieceHashes {
public:
    /// Both must outlive it. A magnet link's v2 hashes come with the resume data.
    PieceHashes(lt::torrent_info const& info, lt::add_torrent_params const& resume_data)
        : info_(info), resume_data_(resume_data) {}

    /// `data` is the whole piece, with its padding. Nothing if its hash is not known yet.
    [[nodiscard]] std::optional<bool> is_right(int piece, std::span<char const> data);
    [[nodiscard]] bool lacks_v2_hashes(int file);

private:
    [[nodiscard]] p2p::PieceLayer const& layer_of(lt::file_index_t file);

    lt::torrent_info const& info_;
    lt::add_torrent_params const& resume_data_;
    std::map<lt::file_index_t, p2p::PieceLayer> layers_;
};

} // namespace quid::node
