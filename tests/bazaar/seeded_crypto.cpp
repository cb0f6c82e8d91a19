#include "quid/tests/bazaar/seeded_crypto.hpp"

namespace quid::test {
namespace {

class HashedPrimitives final : public Primitives {
public:
    VerifyingKey verifying_key(SigningKey const& key) const override { return hash_of<VerifyingKey>("model", key); }
    Signature sign_digest(SigningKey const& key, Digest const& digest) const override {
        return stamp(verifying_key(key), digest);
    }
    bool verify_digest(VerifyingKey const& key, Digest const& digest, Signature const& signature) const override {
        return signature == stamp(key, digest);
    }
    /// All parties share one secret, so the ephemeral keys that OpenSSL draws leave no trace in a run.
    AgreementKey agreement_key(AgreementSecret const& /*secret*/) const override { return {}; }
    Result<SharedSecret> agree(AgreementSecret const& /*ours*/, AgreementKey const& /*theirs*/) const override {
        return SharedSecret();
    }
    void hkdf(ByteView secret, ByteView context, MutableByteView output) const override {
        auto const block = hash_of("model", to_bytes(secret), to_bytes(context));
        for (std::size_t i = 0; i < output.size(); ++i) {
            output[i] = block.bytes[i % block.bytes.size()];
        }
    }

private:
    static Signature stamp(VerifyingKey const& key, Digest const& digest) {
        Signature signature;
        std::ranges::copy(hash_of("model", key, digest).bytes, signature.bytes.begin());
        return signature;
    }
};

} // namespace

Primitives const& hashed_primitives() {
    static HashedPrimitives const primitives;
    return primitives;
}

LotKeys SeededNotary::fresh_seller_keys() {
    auto const signing = scheme_.random<SigningKey>();
    return {fresh_cipher_key(), signing, primitives().verifying_key(signing)};
}

} // namespace quid::test
