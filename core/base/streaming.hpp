// The hashes and the stream cipher, for data that arrives in parts.
#pragma once

#include "quid/base/cipher.hpp"
#include "quid/base/openssl.hpp"

#include <openssl/evp.h>

namespace quid {

class Hasher {
public:
    [[nodiscard]] static Hasher sha256() { return Hasher(EVP_sha256()); }
    [[nodiscard]] static Hasher sha1() { return Hasher(EVP_sha1()); }

    void add(ByteView part);
    /// Writes the hash to the start of `output`, and begins anew.
    void finish(MutableByteView output);

private:
    explicit Hasher(EVP_MD const* algorithm);

    Owned<EVP_MD_CTX, EVP_MD_CTX_free> context_;
};

/// Does what `apply_stream` does to all the parts in a row.
class StreamCipher {
public:
    StreamCipher(StreamKey const& key, std::uint64_t stream);

    void apply(ByteView input, MutableByteView output);

private:
    Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_;
};

} // namespace quid
