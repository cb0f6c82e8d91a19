#include "quid/certificates/issuer.hpp"

#include "quid/certificates/x509.hpp"

namespace quid::cert {
namespace {

Bytes joined(Bytes first, ByteView second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Bytes identifier_field(std::string_view name) {
    return der_of(0x06, known_id(name));
}

Bytes rsa_algorithm(std::string_view name) {
    return der_of(0x30, joined(identifier_field(name), der_of(0x05, {})));
}

/// By its key's identifier, by its own issuer and serial number, or by both.
std::vector<Bytes> key_ids_of(X509* authority) {
    // For an authority without one, signers hash the key.
    Bytes id(SHA_DIGEST_LENGTH);
    check_openssl(X509_pubkey_digest(authority, EVP_sha1(), id.data(), nullptr));
    auto const* const stated = X509_get0_subject_key_id(authority);
    auto const by_key = der_of(0x80, stated != nullptr ? view_of(stated) : id);
    auto const by_name =
        joined(der_of(0xA1, der_of(0xA4, encoded_by(i2d_X509_NAME, X509_get_issuer_name(authority)))),
               der_of(0x82, contents_of(encoded_by(i2d_ASN1_INTEGER, X509_get0_serialNumber(authority)))));
    return {der_of(0x30, by_key), der_of(0x30, by_name), der_of(0x30, joined(by_key, by_name))};
}

} // namespace

Result<Issuer> Issuer::of(Certificate const& authority) {
    constexpr std::size_t longest_authority = 16 << 10;
    if (authority.bytes.size() > longest_authority) {
        return fail("its certificate is longer than {} bytes", longest_authority);
    }
    QUID_TRY(opened, open_certificate(authority));
    auto const* const key = X509_get0_pubkey(opened.get());
    QUID_TRY(kind, kind_of(key));
    return Issuer{kind, public_numbers(key, kind),
                  to_bytes(contents_of(encoded_by(i2d_X509_NAME, X509_get_subject_name(opened.get())))),
                  key_ids_of(opened.get())};
}

Bytes signature_algorithm(KeyKind issuers_key) {
    return issuers_key.is_rsa() ? rsa_algorithm("RSA-SHA256") : der_of(0x30, identifier_field("ecdsa-with-SHA256"));
}

std::pair<Bytes, Bytes> key_wrapping(KeyKind kind) {
    Bytes const numbers(kind.public_bytes());
    auto const after = kind.is_rsa() ? der_of(0x02, Bytes{1, 0, 1}) : Bytes();
    auto const key =
        kind.is_rsa() ? der_of(0x30, joined(der_of(0x02, joined({0}, numbers)), after)) : joined({4}, numbers);
    auto const algorithm =
        kind.is_rsa() ? rsa_algorithm("rsaEncryption")
                      : der_of(0x30, joined(identifier_field("id-ecPublicKey"), identifier_field("prime256v1")));
    auto before = der_of(0x30, joined(algorithm, der_of(0x03, joined({0}, key))));
    before.resize(before.size() - numbers.size() - after.size());
    return {before, after};
}

} // namespace quid::cert
