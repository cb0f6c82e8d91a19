// The work on whole pieces that LibtorrentDisk gives to a drive's threads.
#pragma once

#include "quid/daemon/node/files/access.hpp"
#include "quid/p2p/plugin/piece_files.hpp"

#include <libtorrent/sha1_hash.hpp>

namespace quid::node {

/// The hashes that libtorrent wants of a piece, and where they go.
struct WantedHashes {
    int piece = 0;
    /// Set if the v1 hash is wanted.
    std::optional<lt::sha1_hash> whole;
    std::span<lt::sha256_hash> blocks;
};

[[nodiscard]] std::optional<AccessError> hash_from_files(FileAccess& files, WantedHashes& wanted);
/// False if the check of the piece has not left all that is wanted.
[[nodiscard]] bool take_known_hashes(Layout const& layout, p2p::PieceFiles::Checked const& piece, WantedHashes& wanted);
[[nodiscard]] std::optional<AccessError> decrypt_into_files(FileAccess& files, p2p::PieceFiles::Checked const& piece);

} // namespace quid::node
