#include "quid/base/signature.hpp"

#include "quid/base/openssl.hpp"

#include <openssl/evp.h>

namespace quid {
namespace {

using Ed25519Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using SignatureContext = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

Ed25519Key load_signing_key(SigningKey const& key) {
    return Ed25519Key(
        check_openssl(EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, key.bytes.data(), key.bytes.size())));
}

} // namespace

VerifyingKey verifying_key(SigningKey const& key) {
    VerifyingKey result;
    auto size = result.bytes.size();
    check_openssl(EVP_PKEY_get_raw_public_key(load_signing_key(key).get(), result.bytes.data(), &size));
    return result;
}

Signature sign_digest(SigningKey const& key, Digest const& digest) {
    SignatureContext const context(check_openssl(EVP_MD_CTX_new()));
    check_openssl(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, load_signing_key(key).get()));
    Signature signature;
    auto size = signature.bytes.size();
    check_openssl(
        EVP_DigestSign(context.get(), signature.bytes.data(), &size, digest.bytes.data(), digest.bytes.size()));
    return signature;
}

bool verify_digest(VerifyingKey const& key, Digest const& digest, Signature const& signature) {
    Ed25519Key const loaded(
        check_openssl(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, nullptr, key.bytes.data(), key.bytes.size())));
    SignatureContext const context(check_openssl(EVP_MD_CTX_new()));
    check_openssl(EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, loaded.get()));
    return EVP_DigestVerify(context.get(), signature.bytes.data(), signature.bytes.size(), digest.bytes.data(),
                            digest.bytes.size()) == 1;
}

} // namespace quid
