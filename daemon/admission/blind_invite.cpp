#include "quid/daemon/admission/blind_invite.hpp"

#include "quid/base/hash.hpp"
#include "quid/certificates/x509.hpp"
#include "quid/zkp/math/integer.hpp"

#include <openssl/core_names.h>

namespace quid::admission {
namespace {

using zkp::Integer;

constexpr std::size_t modulus_bytes = 384;
constexpr int public_exponent = 65537;

Integer hash_into(Bytes const& modulus, std::string_view label, ByteView input) {
    constexpr std::size_t against_bias = 128;
    return Integer::derive(input, to_hex(hash_of(label, modulus)), 8 * modulus_bytes + against_bias)
        .mod(Integer::from_bytes(modulus));
}

Integer sample_value(Bytes const& modulus, std::uint8_t number) {
    return hash_into(modulus, "quid invite sample", Bytes{number});
}

Integer value_of_code(Bytes const& modulus, ByteView code) {
    return hash_into(modulus, "quid blind invite", code);
}

Integer blinding_factor(Bytes const& modulus, ByteView blinder) {
    return hash_into(modulus, "quid invite blinder", blinder);
}

bool is_root(Bytes const& modulus, ByteView root, Integer const& value) {
    return root.size() == modulus_bytes &&
           Integer::from_bytes(root).pow_mod(public_exponent, Integer::from_bytes(modulus)) == value;
}

cert::OwnedKey open_secret(InviteSecret const& secret) {
    auto const* start = secret.bytes.data();
    return cert::OwnedKey(check_openssl(d2i_AutoPrivateKey(nullptr, &start, std::ssize(secret.bytes))));
}

} // namespace

Result<> InviteKey::check() const {
    bool is_good = modulus.size() == modulus_bytes && modulus[0] >= 0x80;
    for (std::uint8_t number = 0; auto const& sample : samples) {
        is_good = is_good && is_root(modulus, sample, sample_value(modulus, number++));
    }
    return is_good ? Result<>() : fail("the bank's key for invites is malformed, and could mark them");
}

Result<BlindedInvite> InviteKey::blind(ByteView code, ByteView blinder) const {
    auto const n = Integer::from_bytes(modulus);
    auto const blinded =
        (value_of_code(modulus, code) * blinding_factor(modulus, blinder).pow_mod(public_exponent, n)).mod(n);
    if (gcd(blinded, n) != 1) {
        return fail("the bank's key for invites has a small factor, and could mark them");
    }
    return BlindedInvite{to_bytes(blinded.to_bytes(modulus_bytes))};
}

Result<Bytes> InviteKey::unblind(ByteView code, ByteView blinder, BlindSignature const& answer) const {
    auto const n = Integer::from_bytes(modulus);
    auto const inverse = blinding_factor(modulus, blinder).inverse_mod(n).value_or(0);
    auto signature = to_bytes((Integer::from_bytes(answer) * inverse).mod(n).to_bytes(modulus_bytes));
    if (!has_signed(code, signature)) {
        return fail("the bank has signed the invite wrongly");
    }
    return signature;
}

bool InviteKey::has_signed(ByteView code, ByteView signature) const {
    return is_root(modulus, signature, value_of_code(modulus, code));
}

InviteSecret make_invite_secret() {
    cert::OwnedKey const key(check_openssl(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", 8 * modulus_bytes)));
    InviteSecret secret{SecretBytes(i2d_PrivateKey(key.get(), nullptr))};
    auto* end = secret.bytes.data();
    check_openssl(i2d_PrivateKey(key.get(), &end));
    return secret;
}

InviteKey public_key_of(InviteSecret const& secret) {
    InviteKey key{to_bytes(cert::key_number(open_secret(secret).get(), OSSL_PKEY_PARAM_RSA_N, modulus_bytes))};
    for (std::uint8_t number = 0; auto& sample : key.samples) {
        auto const value = to_bytes(sample_value(key.modulus, number++).to_bytes(modulus_bytes));
        sample = or_throw(sign_blindly(secret, {value})).bytes;
    }
    return key;
}

Result<BlindSignature> sign_blindly(InviteSecret const& secret, BlindedInvite const& blinded) {
    auto const key = open_secret(secret);
    Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> const context(check_openssl(EVP_PKEY_CTX_new(key.get(), nullptr)));
    check_openssl(EVP_PKEY_sign_init(context.get()));
    check_openssl(EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_NO_PADDING));
    BlindSignature signature{Bytes(modulus_bytes)};
    auto size = modulus_bytes;
    if (EVP_PKEY_sign(context.get(), signature.bytes.data(), &size, blinded.bytes.data(), blinded.bytes.size()) != 1) {
        ERR_clear_error();
        return fail("the blinded invite is malformed");
    }
    return signature;
}

} // namespace quid::admission
