#include "quid/base/primitives.hpp"

namespace quid {

VerifyingKey Primitives::verifying_key(SigningKey const& key) const {
    return quid::verifying_key(key);
}

Signature Primitives::sign_digest(SigningKey const& key, Digest const& digest) const {
    return quid::sign_digest(key, digest);
}

bool Primitives::verify_digest(VerifyingKey const& key, Digest const& digest, Signature const& signature) const {
    return quid::verify_digest(key, digest, signature);
}

AgreementKey Primitives::agreement_key(AgreementSecret const& secret) const {
    return quid::agreement_key(secret);
}

Result<SharedSecret> Primitives::agree(AgreementSecret const& ours, AgreementKey const& theirs) const {
    return quid::agree(ours, theirs);
}

void Primitives::hkdf(ByteView secret, ByteView context, MutableByteView output) const {
    quid::hkdf(secret, context, output);
}

Primitives const& real_primitives() {
    static Primitives const real;
    return real;
}

} // namespace quid
