// The two Merkle trees of lot.cpp, for those who have hashes and not the pieces.
#pragma once

#include "quid/cashlib/exchange/lot.hpp"

namespace quid {

constexpr std::size_t v2_block_bytes = 16 << 10;

/// BEP 52 hashes the two children and nothing else.
[[nodiscard]] Digest v2_node(Digest const& left, Digest const& right);

/// The hash of a v2 piece, from those of its blocks.
[[nodiscard]] PieceHash v2_piece_hash(std::vector<Digest> blocks, std::uint8_t tree_height);

/// The hash of ciphertext in blocks, from theirs.
[[nodiscard]] Digest ciphertext_hash_of(std::vector<Digest> const& blocks);

[[nodiscard]] bool is_under_root(LotSummary const& lot, std::uint32_t position, PieceFacts const& piece,
                                 std::span<Digest const> path, Digest const& ciphertext_hash);

} // namespace quid
