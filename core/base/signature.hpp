// Ed25519 over encoded values.
#pragma once

#include "quid/base/hash.hpp"

namespace quid {

/// Any 32 bytes: make one with `random_value` or `derive`.
using SigningKey = FixedSecret<struct SigningKeyTag>;
using VerifyingKey = FixedBytes<struct VerifyingKeyTag>;
using Signature = FixedBytes<struct SignatureTag, 64>;

[[nodiscard]] VerifyingKey verifying_key(SigningKey const& key);
[[nodiscard]] Signature sign_digest(SigningKey const& key, Digest const& digest);
[[nodiscard]] bool verify_digest(VerifyingKey const& key, Digest const& digest, Signature const& signature);

/// `T::signing_label` keeps a signature on one type from passing for another's.
template <class T>
[[nodiscard]] Digest digest_to_sign(T const& value) {
    return hash_of(T::signing_label, value);
}

template <class T>
struct Signed {
    T value;
    Signature signature;

    [[nodiscard]] bool is_signed_by(VerifyingKey const& key) const {
        return verify_digest(key, digest_to_sign(value), signature);
    }
    bool operator==(Signed const&) const = default;
    static auto fields(auto& self) { return std::tie(self.value, self.signature); }
};

template <class T>
[[nodiscard]] Signed<T> sign(SigningKey const& key, T value) {
    auto const signature = sign_digest(key, digest_to_sign(value));
    return {std::move(value), signature};
}

} // namespace quid
