#include "quid/cashlib/arbiter/piece_judge.hpp"

#include "quid/base/streaming.hpp"
#include "quid/cashlib/exchange/lot_trees.hpp"

namespace quid::arbiter {
namespace {

tl::unexpected<Error> piece_is_foreign() {
    return fail("the piece is not in the contract's lot");
}

} // namespace

struct PieceJudge::State {
    explicit State(Question const& question)
        : header(question.header), kind(question.lot.hash_kind), cipher(question.key, position(header.piece.index)) {}

    EvidenceHeader header;
    HashKind kind;
    StreamCipher cipher;
    /// Of the current block if the lot is in blocks, and else of the whole piece.
    Hasher ciphertext = Hasher::sha256();
    std::vector<Digest> ciphertext_blocks;
    /// Of the whole piece in v1, and of the current block in v2.
    Hasher plaintext = is_v2(kind) ? Hasher::sha256() : Hasher::sha1();
    std::vector<Digest> blocks;
    std::size_t taken = 0;
};

Result<PieceJudge> PieceJudge::begin(Question const& question, std::size_t length) {
    auto const& header = question.header;
    if (length != header.piece.length ||
        !is_under_root(question.lot, header.position, header.piece, header.path, header.ciphertext_hash)) {
        return piece_is_foreign();
    }
    return PieceJudge(std::make_unique<State>(question));
}

PieceJudge::PieceJudge(std::unique_ptr<State> state) : state_(std::move(state)) {}
PieceJudge::PieceJudge(PieceJudge&&) noexcept = default;
PieceJudge& PieceJudge::operator=(PieceJudge&&) noexcept = default;
PieceJudge::~PieceJudge() = default;

void PieceJudge::take(ByteView ciphertext) {
    auto& state = *state_;
    std::array<std::uint8_t, v2_block_bytes> scratch{};
    while (!ciphertext.empty()) {
        auto const size = std::min(ciphertext.size(), v2_block_bytes - state.taken % v2_block_bytes);
        auto const plain = std::span(scratch).first(size);
        state.cipher.apply(ciphertext.first(size), plain);
        state.ciphertext.add(ciphertext.first(size));
        state.plaintext.add(plain);
        ciphertext = ciphertext.subspan(size);
        state.taken += size;
        bool const ends_block = state.taken % v2_block_bytes == 0 || state.taken == state.header.piece.length;
        if (ends_block && is_in_blocks(state.kind)) {
            state.ciphertext.finish(state.ciphertext_blocks.emplace_back().bytes);
        }
        if (ends_block && is_v2(state.kind)) {
            state.plaintext.finish(state.blocks.emplace_back().bytes);
        }
    }
}

Result<Verdict> PieceJudge::finish() && {
    auto& state = *state_;
    Digest received;
    if (is_in_blocks(state.kind)) {
        received = ciphertext_hash_of(state.ciphertext_blocks);
    } else {
        state.ciphertext.finish(received.bytes);
    }
    if (state.taken != state.header.piece.length || received != state.header.ciphertext_hash) {
        return piece_is_foreign();
    }
    PieceHash hash;
    if (!is_v2(state.kind)) {
        state.plaintext.finish(hash.bytes);
    } else {
        hash = v2_piece_hash(std::move(state.blocks), state.header.piece.tree_height);
    }
    return hash == state.header.piece.hash ? Verdict::right : Verdict::wrong;
}

} // namespace quid::arbiter
