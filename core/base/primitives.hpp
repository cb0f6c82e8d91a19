#pragma once

#include "quid/base/cipher.hpp"
#include "quid/base/signature.hpp"

namespace quid {

/// The primitives that are slow beside the rules which use them. Those rules are handed an object of this class, so
/// that a simulation of thousands of members can hand them a model. As it stands, it is the real cryptography.
class Primitives {
public:
    virtual ~Primitives() = default;

    [[nodiscard]] virtual VerifyingKey verifying_key(SigningKey const& key) const;
    [[nodiscard]] virtual Signature sign_digest(SigningKey const& key, Digest const& digest) const;
    [[nodiscard]] virtual bool verify_digest(VerifyingKey const& key, Digest const& digest,
                                             Signature const& signature) const;
    [[nodiscard]] virtual AgreementKey agreement_key(AgreementSecret const& secret) const;
    [[nodiscard]] virtual Result<SharedSecret> agree(AgreementSecret const& ours, AgreementKey const& theirs) const;
    virtual void hkdf(ByteView secret, ByteView context, MutableByteView output) const;

    template <class T>
    [[nodiscard]] Signed<T> sign(SigningKey const& key, T value) const {
        auto const signature = sign_digest(key, digest_to_sign(value));
        return {std::move(value), signature};
    }

    template <class T>
    [[nodiscard]] bool verify(VerifyingKey const& key, Signed<T> const& message) const {
        return verify_digest(key, digest_to_sign(message.value), message.signature);
    }

    template <class Key, class... T>
    [[nodiscard]] Key derive(ByteView secret, std::string_view label, T const&... values) const {
        Key key;
        hkdf(secret, hash_of(label, values...), key.bytes);
        return key;
    }
};

[[nodiscard]] Primitives const& real_primitives();

} // namespace quid
