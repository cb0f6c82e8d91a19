#include "quid/cashlib/exchange/lot.hpp"

#include "quid/base/hash_lanes.hpp"
#include "quid/cashlib/exchange/lot_trees.hpp"

#include <numeric>

namespace quid {
namespace {

/// A tree this high covers the largest piece.
constexpr std::uint8_t max_v2_tree_height = 13;

Digest lot_leaf(PieceFacts const& piece, Digest const& ciphertext_hash) {
    return hash_of("quid lot leaf", piece, ciphertext_hash);
}

Digest lot_node(Digest const& left, Digest const& right) {
    return hash_of("quid lot node", left, right);
}

/// Replaces a level of a tree with the one above it. A node without a sibling moves up unchanged.
void climb(std::vector<Digest>& level, Digest (&join)(Digest const&, Digest const&)) {
    for (std::size_t left = 0; left < level.size(); left += 2) {
        level[left / 2] = left + 1 < level.size() ? join(level[left], level[left + 1]) : level[left];
    }
    level.resize((level.size() + 1) / 2);
}

std::vector<Digest> lot_leaves(Manifest const& manifest) {
    std::vector<Digest> leaves(manifest.pieces.size());
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        leaves[i] = lot_leaf(manifest.pieces[i], manifest.ciphertext_hashes.at(i));
    }
    return leaves;
}

/// How many of the first pieces can be hashed side by side.
std::size_t run_at(std::span<PieceFacts const> pieces) {
    auto const run = pieces.first(std::min(pieces.size(), hash_lanes));
    return std::ranges::find_if(run, [&](PieceFacts const& piece) { return piece.length != run.front().length; }) -
           run.begin();
}

/// Decrypts pieces of one length in steps that stay in the processor's cache. A hybrid torrent needs both hashes.
std::vector<PlainHashes> hash_run(HashKind kind, std::span<PieceFacts const> pieces, ByteView ciphertext,
                                  StreamKey const& key) {
    std::size_t const length = pieces.front().length;
    auto const step = v2_block_bytes * (length % v2_block_bytes == 0 ? hash_lanes / pieces.size() : 1);
    std::vector<StreamCipher> ciphers;
    ciphers.reserve(pieces.size());
    for (auto const& piece : pieces) {
        ciphers.emplace_back(key, position(piece.index));
    }
    std::vector<PlainHashes> hashes(pieces.size());
    Sha1Lanes whole(pieces.size(), length);
    Bytes scratch(pieces.size() * std::min(step, length));
    for (std::size_t start = 0; start < length; start += step) {
        auto const size = std::min(step, length - start);
        auto const parts = std::span(scratch).first(size * pieces.size());
        for (std::size_t lane = 0; lane < pieces.size(); ++lane) {
            ciphers[lane].apply(ciphertext.subspan(lane * length + start, size), parts.subspan(lane * size, size));
        }
        whole.add(parts);
        auto const blocks =
            is_v2(kind) ? sha256_of_blocks(parts, std::min(size, v2_block_bytes)) : std::vector<Digest>();
        for (std::size_t block = 0; block < blocks.size(); ++block) {
            hashes[block * pieces.size() / blocks.size()].blocks.push_back(blocks[block]);
        }
    }
    for (auto piece = hashes.begin(); auto const& hash : whole.finish()) {
        piece++->sha1 = hash;
    }
    return hashes;
}

PieceHash v1_piece_hash(Sha1Digest const& digest) {
    PieceHash hash;
    std::ranges::copy(digest, hash.bytes.begin());
    return hash;
}

bool matches_torrent(HashKind kind, PieceFacts const& piece, PlainHashes const& hashes) {
    return (is_v2(kind) ? v2_piece_hash(hashes.blocks, piece.tree_height) : v1_piece_hash(hashes.sha1)) == piece.hash;
}

} // namespace

bool is_under_root(LotSummary const& lot, std::uint32_t position, PieceFacts const& piece, std::span<Digest const> path,
                   Digest const& ciphertext_hash) {
    if (position >= lot.piece_count) {
        return false;
    }
    auto node = lot_leaf(piece, ciphertext_hash);
    auto sibling = path.begin();
    for (std::size_t place = position, width = lot.piece_count; width > 1; place /= 2, width = (width + 1) / 2) {
        if ((place ^ 1U) >= width) {
            continue;
        }
        if (sibling == path.end()) {
            return false;
        }
        node = place % 2 == 0 ? lot_node(node, *sibling) : lot_node(*sibling, node);
        ++sibling;
    }
    return sibling == path.end() && node.bytes == lot.root.bytes;
}

Digest v2_node(Digest const& left, Digest const& right) {
    std::array<std::uint8_t, 64> both{};
    std::ranges::copy(right.bytes, std::ranges::copy(left.bytes, both.begin()).out);
    return sha256(both);
}

PieceHash v2_piece_hash(std::vector<Digest> blocks, std::uint8_t tree_height) {
    // Blocks past the end of a file have a hash of zero.
    blocks.resize(std::max(blocks.size(), std::size_t{1} << std::min(tree_height, max_v2_tree_height)));
    while (blocks.size() > 1) {
        climb(blocks, v2_node);
    }
    return {blocks.front().bytes};
}

std::int64_t LotContents::bytes() const {
    return std::transform_reduce(pieces.begin(), pieces.end(), std::int64_t{0}, std::plus(),
                                 [](PieceFacts const& piece) { return std::int64_t{piece.length}; });
}

PieceList LotContents::indices() const {
    PieceList list(pieces.size());
    std::ranges::transform(pieces, list.begin(), &PieceFacts::index);
    return list;
}

LotSummary Manifest::summary() const {
    auto level = lot_leaves(*this);
    while (level.size() > 1) {
        climb(level, lot_node);
    }
    return {static_cast<std::uint32_t>(pieces.size()), hash_kind, {level.at(0).bytes}};
}

PieceEvidence Manifest::evidence(std::size_t position, Bytes ciphertext) const {
    PieceEvidence shown{static_cast<std::uint32_t>(position), pieces.at(position), {}, std::move(ciphertext)};
    for (auto level = lot_leaves(*this); level.size() > 1; climb(level, lot_node), position /= 2) {
        if ((position ^ 1U) < level.size()) {
            shown.path.push_back(level[position ^ 1U]);
        }
    }
    return shown;
}

void transform_piece(StreamKey const& key, PieceFacts const& piece, ByteView input, MutableByteView output) {
    apply_stream(key, position(piece.index), input, output);
}

PieceHash hash_piece(HashKind kind, std::uint8_t tree_height, ByteView plaintext) {
    return is_v2(kind) ? v2_piece_hash(sha256_of_blocks(plaintext, v2_block_bytes), tree_height)
                       : v1_piece_hash(sha1(plaintext));
}

Digest ciphertext_hash_of(std::vector<Digest> const& blocks) {
    return hash_of("quid ciphertext blocks", blocks);
}

Digest hash_ciphertext(HashKind kind, ByteView ciphertext) {
    return is_in_blocks(kind) ? ciphertext_hash_of(sha256_of_blocks(ciphertext, v2_block_bytes)) : sha256(ciphertext);
}

Result<std::optional<PieceEvidence>> find_wrong_piece(Manifest const& lot, ByteView ciphertext, StreamKey const& key,
                                                      std::vector<PlainHashes>* found) {
    for (std::size_t position = 0; position < lot.pieces.size();) {
        auto const rest = std::span(lot.pieces).subspan(position);
        for (auto& hashes : hash_run(lot.hash_kind, rest.first(run_at(rest)), ciphertext, key)) {
            auto const piece = ciphertext.first(lot.pieces[position].length);
            if (!matches_torrent(lot.hash_kind, lot.pieces[position], hashes)) {
                if (hash_ciphertext(lot.hash_kind, piece) != lot.ciphertext_hashes[position]) {
                    return fail("the received ciphertext was damaged here");
                }
                return lot.evidence(position, to_bytes(piece));
            }
            if (found != nullptr) {
                found->push_back(std::move(hashes));
            }
            ciphertext = ciphertext.subspan(piece.size());
            ++position;
        }
    }
    return std::nullopt;
}

Result<> check_ciphertext(Manifest const& lot, ByteView ciphertext) {
    for (std::size_t position = 0; position < lot.pieces.size(); ++position) {
        auto const piece = ciphertext.first(lot.pieces[position].length);
        if (hash_ciphertext(lot.hash_kind, piece) != lot.ciphertext_hashes[position]) {
            return fail("the received ciphertext was damaged here");
        }
        ciphertext = ciphertext.subspan(piece.size());
    }
    return {};
}

Result<Verdict> judge_piece(LotSummary const& lot, PieceEvidence const& evidence, StreamKey const& key) {
    if (evidence.ciphertext.size() != evidence.piece.length ||
        !is_under_root(lot, evidence.position, evidence.piece, evidence.path,
                       hash_ciphertext(lot.hash_kind, evidence.ciphertext))) {
        return fail("the piece is not in the contract's lot");
    }
    auto const hashes = hash_run(lot.hash_kind, {&evidence.piece, 1}, evidence.ciphertext, key);
    return matches_torrent(lot.hash_kind, evidence.piece, hashes.front()) ? Verdict::right : Verdict::wrong;
}

} // namespace quid
