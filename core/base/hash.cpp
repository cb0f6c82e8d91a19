#include "quid/base/hash.hpp"

#include "quid/base/streaming.hpp"

#include <openssl/evp.h>
#include <openssl/kdf.h>

namespace quid {
namespace {

// Fetching an algorithm by name takes a lock and costs as much as hashing a kilobyte, so it is done once.
using Algorithm = Owned<EVP_MD, EVP_MD_free>;

Algorithm fetch_algorithm(char const* name) {
    return Algorithm(check_openssl(EVP_MD_fetch(nullptr, name, nullptr)));
}

} // namespace

Digest sha256(ByteView data) {
    static Algorithm const algorithm = fetch_algorithm("SHA256");
    Digest digest;
    check_openssl(EVP_Digest(data.data(), data.size(), digest.bytes.data(), nullptr, algorithm.get(), nullptr));
    return digest;
}

std::array<std::uint8_t, 20> sha1(ByteView data) {
    static Algorithm const algorithm = fetch_algorithm("SHA1");
    std::array<std::uint8_t, 20> digest{};
    check_openssl(EVP_Digest(data.data(), data.size(), digest.data(), nullptr, algorithm.get(), nullptr));
    return digest;
}

Hasher::Hasher(EVP_MD const* algorithm) : context_(check_openssl(EVP_MD_CTX_new())) {
    check_openssl(EVP_DigestInit_ex(context_.get(), algorithm, nullptr));
}

void Hasher::add(ByteView part) {
    check_openssl(EVP_DigestUpdate(context_.get(), part.data(), part.size()));
}

void Hasher::finish(MutableByteView output) {
    if (std::cmp_less(output.size(), EVP_MD_CTX_get_size(context_.get()))) {
        throw std::logic_error("a hash does not fit its buffer");
    }
    check_openssl(EVP_DigestFinal_ex(context_.get(), output.data(), nullptr));
    check_openssl(EVP_DigestInit_ex(context_.get(), nullptr, nullptr));
}

void hkdf(ByteView secret, ByteView context, MutableByteView output) {
    Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> const kdf(check_openssl(EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nullptr)));
    check_openssl(EVP_PKEY_derive_init(kdf.get()));
    check_openssl(EVP_PKEY_CTX_set_hkdf_md(kdf.get(), EVP_sha256()));
    check_openssl(EVP_PKEY_CTX_set1_hkdf_key(kdf.get(), secret.data(), static_cast<int>(secret.size())));
    check_openssl(EVP_PKEY_CTX_add1_hkdf_info(kdf.get(), context.data(), static_cast<int>(context.size())));
    auto size = output.size();
    check_openssl(EVP_PKEY_derive(kdf.get(), output.data(), &size));
}

} // namespace quid
