// A lot is whole pieces under one key. Its Merkle root lets the arbiter judge any one piece without the others.
#pragma once

#include "quid/base/cipher.hpp"
#include "quid/base/hash.hpp"

namespace quid {

constexpr std::int64_t max_lot_bytes = std::int64_t{64} << 20;
/// A full lot of BitTorrent's smallest pieces.
constexpr std::size_t max_lot_pieces = 4096;
/// The arbiter holds a piece in memory to judge it. Torrents with larger pieces cannot be traded.
constexpr std::int64_t max_piece_bytes = std::int64_t{128} << 20;

enum class PieceIndex : std::uint32_t { last = 0x7fff'ffff };
using PieceList = BoundedList<PieceIndex, max_lot_pieces>;

constexpr std::size_t position(PieceIndex piece) {
    return static_cast<std::size_t>(piece);
}

/// The kind of a torrent's piece hashes, and how a lot hashes its ciphertext: each piece whole, or in blocks of 16 KiB,
/// which can be done side by side.
enum class HashKind : std::uint8_t { v1, v2, v1_in_blocks, v2_in_blocks, last = v2_in_blocks };

constexpr bool is_v2(HashKind kind) {
    return kind == HashKind::v2 || kind == HashKind::v2_in_blocks;
}

constexpr bool is_in_blocks(HashKind kind) {
    return kind >= HashKind::v1_in_blocks;
}

/// A v2 hash, or a v1 hash followed by zeros.
using PieceHash = FixedBytes<struct PieceHashTag>;
using MerkleRoot = FixedBytes<struct MerkleRootTag>;

/// What the torrent says of a piece.
struct PieceFacts {
    PieceIndex index{};
    /// Without the padding that follows a file in a v2 torrent.
    std::uint32_t length = 0;
    PieceHash hash;
    /// A v2 hash is the root of a tree over 2^height blocks.
    std::uint8_t tree_height = 0;

    static auto fields(auto& self) { return std::tie(self.index, self.length, self.hash, self.tree_height); }
};

/// The pieces of a lot, in the order in which they travel.
struct LotContents {
    HashKind hash_kind{};
    std::vector<PieceFacts> pieces;

    [[nodiscard]] std::int64_t bytes() const;
    [[nodiscard]] PieceList indices() const;
    static auto fields(auto& self) { return std::tie(self.hash_kind, self.pieces); }
};

/// What a contract says of a lot.
struct LotSummary {
    std::uint32_t piece_count = 0;
    HashKind hash_kind{};
    MerkleRoot root;

    bool operator==(LotSummary const&) const = default;
    static auto fields(auto& self) { return std::tie(self.piece_count, self.hash_kind, self.root); }
};

/// One encrypted piece, with the path that places it under a root.
struct PieceEvidence {
    std::uint32_t position = 0;
    PieceFacts piece;
    BoundedList<Digest, 12> path;
    Bytes ciphertext;

    static auto fields(auto& self) { return std::tie(self.position, self.piece, self.path, self.ciphertext); }
};

/// An encrypted lot without its bytes. Each side makes its own, from its own torrent and what it sent or received.
struct Manifest : LotContents {
    /// One for each piece.
    std::vector<Digest> ciphertext_hashes;

    [[nodiscard]] LotSummary summary() const;
    [[nodiscard]] PieceEvidence evidence(std::size_t position, Bytes ciphertext) const;
    static auto fields(auto& self) { return std::tie(self.hash_kind, self.pieces, self.ciphertext_hashes); }
};

/// Encrypts or decrypts. The cipher's counter follows from the piece's index.
void transform_piece(StreamKey const& key, PieceFacts const& piece, ByteView input, MutableByteView output);

/// The hash that a torrent would have for this plaintext.
[[nodiscard]] PieceHash hash_piece(HashKind kind, std::uint8_t tree_height, ByteView plaintext);

/// What a manifest lists for an encrypted piece.
[[nodiscard]] Digest hash_ciphertext(HashKind kind, ByteView ciphertext);

/// All that a BitTorrent engine would compute of a piece, so that it need not do so again.
struct PlainHashes {
    std::array<std::uint8_t, 20> sha1{};
    /// Only of a v2 piece.
    std::vector<Digest> blocks;
};

/// The first piece of a received lot that decrypts wrongly, if any. An error if `ciphertext` is no longer what was
/// received, since then the sender is not to blame. `found` gets the hashes of the pieces before it.
[[nodiscard]] Result<std::optional<PieceEvidence>> find_wrong_piece(Manifest const& lot, ByteView ciphertext,
                                                                    StreamKey const& key,
                                                                    std::vector<PlainHashes>* found = nullptr);
/// Refuses ciphertext that is no longer what was received.
[[nodiscard]] Result<> check_ciphertext(Manifest const& lot, ByteView ciphertext);

enum class Verdict : std::uint8_t { right, wrong };

/// Whether a piece decrypts to its hash. Refused if it is not under the lot's root, since then it proves nothing.
[[nodiscard]] Result<Verdict> judge_piece(LotSummary const& lot, PieceEvidence const& evidence, StreamKey const& key);

} // namespace quid
