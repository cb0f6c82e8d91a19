// The constants that a circuit takes from an authority, and from X.509.
#pragma once

#include "quid/certificates/certificate.hpp"

namespace quid::cert {

/// RFC 5280 allows 20 bytes, and some authorities do not count a leading zero.
constexpr std::size_t longest_serial = 21;
constexpr std::size_t key_bytes_in_a_mark = 9;

struct Issuer {
    KeyKind key_kind;
    /// The modulus, or x and y.
    Bytes key;
    /// The contents of its subject.
    Bytes name;
    /// The values of authorityKeyIdentifier that mean it.
    std::vector<Bytes> key_ids;

    [[nodiscard]] static Result<Issuer> of(Certificate const& authority);
};

/// The field that names the algorithm with which such a key signs a certificate.
[[nodiscard]] Bytes signature_algorithm(KeyKind issuers_key);
/// The bytes of a SubjectPublicKeyInfo before and after the key's numbers.
[[nodiscard]] std::pair<Bytes, Bytes> key_wrapping(KeyKind kind);

} // namespace quid::cert
