// Models of the cryptography that is not the e-cash's. They give the real answers to parties who do not forge.
#pragma once

#include "quid/cashlib/exchange/contract.hpp"
#include "quid/simnet/engine/dice.hpp"

namespace quid::sim {

class ModelledPrimitives final : public Primitives {
public:
    VerifyingKey verifying_key(SigningKey const& key) const override { return {key.bytes}; }
    Signature sign_digest(SigningKey const& key, Digest const& digest) const override;
    bool verify_digest(VerifyingKey const& key, Digest const& digest, Signature const& signature) const override;
    /// All parties share one secret, so the ephemeral keys that OpenSSL draws leave no trace in a run.
    AgreementKey agreement_key(AgreementSecret const& /*secret*/) const override { return {}; }
    Result<SharedSecret> agree(AgreementSecret const& /*ours*/, AgreementKey const& /*theirs*/) const override {
        return SharedSecret();
    }
    void hkdf(ByteView secret, ByteView context, MutableByteView output) const override;
};

/// Pieces have no bytes. What stands for a piece's ciphertext, and for its hash, says under which key it decrypts
/// rightly, if any, and who sent it.
[[nodiscard]] Manifest encrypt_lot(LotContents const& contents, StreamKey const& key, std::size_t sender,
                                   bool is_garbage);
[[nodiscard]] std::size_t sender_of(Manifest const& lot);
[[nodiscard]] PieceEvidence evidence_of(Manifest const& lot, std::size_t position);
[[nodiscard]] std::optional<PieceEvidence> first_wrong_piece(Manifest const& lot, StreamKey const& key);

/// Draws its keys from the run's seed, and judges pieces as they are modelled.
class ModelledNotary final : public Notary {
public:
    ModelledNotary(Dice dice, Primitives const& primitives) : dice_(dice), primitives_(primitives) {}

    Primitives const& primitives() const override { return primitives_; }
    StreamKey fresh_cipher_key() override { return dice_.value<StreamKey>(); }
    LotKeys fresh_seller_keys() override;
    Result<Verdict> judge(LotSummary const& lot, PieceEvidence const& evidence, StreamKey const& key) override;

private:
    Dice dice_;
    Primitives const& primitives_;
};

} // namespace quid::sim
