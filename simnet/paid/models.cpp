#include "quid/simnet/paid/models.hpp"

#include <cstring>

namespace quid::sim {
namespace {

/// A modelled ciphertext starts with this much of its key. The sender's number follows.
constexpr std::size_t key_part = 24;

void blend(ByteView first, ByteView second, MutableByteView output) {
    for (std::size_t i = 0; i < output.size(); ++i) {
        output[i] = first[i % first.size()] ^ second[i % second.size()];
    }
}

bool opens_with(ByteView ciphertext, StreamKey const& key) {
    return std::ranges::equal(ciphertext.first(key_part), ByteView(key).first(key_part));
}

} // namespace

Signature ModelledPrimitives::sign_digest(SigningKey const& key, Digest const& digest) const {
    Signature signature;
    blend(key, digest, signature.bytes);
    return signature;
}

bool ModelledPrimitives::verify_digest(VerifyingKey const& key, Digest const& digest,
                                       Signature const& signature) const {
    return signature == sign_digest({key.bytes}, digest);
}

void ModelledPrimitives::hkdf(ByteView secret, ByteView context, MutableByteView output) const {
    blend(secret, context, output);
}

Manifest encrypt_lot(LotContents const& contents, StreamKey const& key, std::size_t sender, bool is_garbage) {
    Digest ciphertext;
    if (!is_garbage) {
        std::copy_n(key.bytes.begin(), key_part, ciphertext.bytes.begin());
    }
    std::memcpy(&ciphertext.bytes[key_part], &sender, sizeof sender);
    return {contents, std::vector(contents.pieces.size(), ciphertext)};
}

std::size_t sender_of(Manifest const& lot) {
    std::size_t sender = 0;
    std::memcpy(&sender, &lot.ciphertext_hashes.front().bytes[key_part], sizeof sender);
    return sender;
}

PieceEvidence evidence_of(Manifest const& lot, std::size_t position) {
    return lot.evidence(position, to_bytes(lot.ciphertext_hashes[position]));
}

std::optional<PieceEvidence> first_wrong_piece(Manifest const& lot, StreamKey const& key) {
    return opens_with(lot.ciphertext_hashes.front(), key) ? std::nullopt : std::optional(evidence_of(lot, 0));
}

LotKeys ModelledNotary::fresh_seller_keys() {
    auto const signing = dice_.value<SigningKey>();
    return {fresh_cipher_key(), signing, primitives_.verifying_key(signing)};
}

Result<Verdict> ModelledNotary::judge(LotSummary const& /*lot*/, PieceEvidence const& evidence, StreamKey const& key) {
    return opens_with(evidence.ciphertext, key) ? Verdict::right : Verdict::wrong;
}

} // namespace quid::sim
