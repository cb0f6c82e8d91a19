// What this library asks of OpenSSL about X.509.
#pragma once

#include "quid/base/openssl.hpp"
#include "quid/certificates/certificate.hpp"

#include <openssl/err.h>
#include <openssl/x509v3.h>

namespace quid::cert {

using OwnedX509 = Owned<X509, X509_free>;
using OwnedKey = Owned<EVP_PKEY, EVP_PKEY_free>;

[[nodiscard]] Result<OwnedX509> open_certificate(Certificate const& certificate);

/// With one of OpenSSL's functions i2d.
template <class T, class Write>
[[nodiscard]] Bytes encoded_by(Write write, T const* object) {
    Bytes der(std::max(write(object, nullptr), 0));
    auto* end = der.data();
    check_openssl(write(object, &end));
    return der;
}

[[nodiscard]] Bytes der_of(std::uint8_t tag, ByteView contents);
/// The contents of the first field.
[[nodiscard]] ByteView contents_of(ByteView der);
[[nodiscard]] ByteView view_of(ASN1_STRING const* text);
[[nodiscard]] ObjectId id_of(ASN1_OBJECT const* object);
[[nodiscard]] Result<Instant> instant_of(ASN1_TIME const* time);
[[nodiscard]] std::string text_of(X509_NAME const* name);

/// Refuses a key that no circuit takes.
[[nodiscard]] Result<KeyKind> kind_of(EVP_PKEY const* key);
/// The modulus, or x and y.
[[nodiscard]] Bytes public_numbers(EVP_PKEY const* key, KeyKind kind);
[[nodiscard]] SecretBytes key_number(EVP_PKEY const* key, char const* name, std::size_t size);
/// r and s, from ECDSA's DER. They are zero if it is malformed.
[[nodiscard]] SecretBytes plain_ecdsa_signature(ByteView der);

/// With its header. The certificate must be one that opens.
[[nodiscard]] ByteView signed_part(Certificate const& certificate);
/// Whether the name and the signature are the issuer's.
[[nodiscard]] bool is_signed_by(X509* certificate, X509* issuer);

/// Of PEM, DER or PKCS #12. Only objects of the kind that OSSL_STORE_expect takes are decoded.
struct Stored {
    std::vector<Certificate> certificates;
    std::vector<RevocationList> lists;
    OwnedKey key;
};
[[nodiscard]] Result<Stored> load_stored(ByteView file, int kind, std::string const& name, AskSecret const& ask);

} // namespace quid::cert
