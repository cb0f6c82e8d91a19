// The two Merkle trees of lot.cpp, for judging a piece that is not in memory.
#pragma once

#include "quid/cashlib/exchange/lot.hpp"

namespace quid {

constexpr std::size_t v2_block_bytes = 16 << 10;

/// The hash of a v2 piece, from those of its blocks.
[[nodiscard]] PieceHash v2_piece_hash(std::vector<Digest> blocks, std::uint8_t tree_height);

[[nodiscard]] bool is_under_root(LotSummary const& lot, std::uint32_t position, PieceFacts const& piece,
                                 std::span<Digest const> path, Digest const& ciphertext_hash);

} // namespace quid
