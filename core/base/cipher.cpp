#include "quid/base/cipher.hpp"

#include "quid/base/streaming.hpp"

#include <boost/endian/conversion.hpp>
#include <openssl/evp.h>

namespace quid {
namespace {

using X25519Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using CipherContext = Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free>;

constexpr int tag_size = 16;

X25519Key load_agreement_secret(AgreementSecret const& secret) {
    return X25519Key(check_openssl(
        EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, secret.bytes.data(), secret.bytes.size())));
}

/// `number` fills the first half of the initial vector, which leaves the second to count blocks.
CipherContext start_cipher(EVP_CIPHER const* cipher, ByteView key, std::uint64_t number, bool encrypt) {
    std::array<std::uint8_t, 16> initial_vector{};
    boost::endian::store_big_u64(initial_vector.data(), number);
    CipherContext context(check_openssl(EVP_CIPHER_CTX_new()));
    check_openssl(
        EVP_CipherInit_ex(context.get(), cipher, nullptr, key.data(), initial_vector.data(), encrypt ? 1 : 0));
    return context;
}

void run_cipher(CipherContext const& context, ByteView input, std::uint8_t* output) {
    int written = 0;
    if (!input.empty()) {
        check_openssl(EVP_CipherUpdate(context.get(), output, &written, input.data(), static_cast<int>(input.size())));
    }
}

bool finish_cipher(CipherContext const& context) {
    int written = 0;
    std::uint8_t unused = 0;
    return EVP_CipherFinal_ex(context.get(), &unused, &written) == 1;
}

} // namespace

AgreementKey agreement_key(AgreementSecret const& secret) {
    AgreementKey key;
    auto size = key.bytes.size();
    check_openssl(EVP_PKEY_get_raw_public_key(load_agreement_secret(secret).get(), key.bytes.data(), &size));
    return key;
}

Result<SharedSecret> agree(AgreementSecret const& ours, AgreementKey const& theirs) {
    X25519Key const peer(
        check_openssl(EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, theirs.bytes.data(), theirs.bytes.size())));
    Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> const context(
        check_openssl(EVP_PKEY_CTX_new(load_agreement_secret(ours).get(), nullptr)));
    check_openssl(EVP_PKEY_derive_init(context.get()));
    SharedSecret shared;
    auto size = shared.bytes.size();
    if (EVP_PKEY_derive_set_peer(context.get(), peer.get()) != 1 ||
        EVP_PKEY_derive(context.get(), shared.bytes.data(), &size) != 1) {
        return fail("the other side's key is not usable");
    }
    return shared;
}

Bytes seal(SealingKey const& key, std::uint64_t number, ByteView plaintext) {
    auto const context = start_cipher(EVP_aes_256_gcm(), key, number, true);
    Bytes sealed(plaintext.size() + tag_size);
    run_cipher(context, plaintext, sealed.data());
    check_openssl(finish_cipher(context) ? 1 : 0);
    check_openssl(EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_GET_TAG, tag_size, &sealed[plaintext.size()]));
    return sealed;
}

Result<SecretBytes> unseal(SealingKey const& key, std::uint64_t number, ByteView sealed) {
    if (sealed.size() < tag_size) {
        return fail("a sealed message is too short");
    }
    auto const context = start_cipher(EVP_aes_256_gcm(), key, number, false);
    SecretBytes plaintext(sealed.size() - tag_size);
    run_cipher(context, sealed.first(plaintext.size()), plaintext.data());
    auto tag = to_bytes(sealed.last(tag_size));
    check_openssl(EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_SET_TAG, tag_size, tag.data()));
    if (!finish_cipher(context)) {
        return fail("a sealed message was changed on its way");
    }
    return plaintext;
}

StreamCipher::StreamCipher(StreamKey const& key, std::uint64_t stream)
    : context_(start_cipher(EVP_aes_256_ctr(), key, stream, true)) {}

void StreamCipher::apply(ByteView input, MutableByteView output) {
    if (input.size() != output.size()) {
        throw std::logic_error("a stream cipher's input and output differ in size");
    }
    run_cipher(context_, input, output.data());
}

void apply_stream(StreamKey const& key, std::uint64_t stream, ByteView input, MutableByteView output) {
    StreamCipher(key, stream).apply(input, output);
}

} // namespace quid
