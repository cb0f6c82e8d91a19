#pragma once

#include "quid/base/hash.hpp"
#include "quid/certificates/certificate.hpp"

#include <memory>

namespace quid::cert {

/// The private key of a certificate, which may be on a card that only signs.
class HolderKey {
public:
    virtual ~HolderKey() = default;

    /// Signs a digest of SHA-256: with RSA as in PKCS #1 version 1.5, and on P-256 as r and s of 32 bytes each.
    [[nodiscard]] virtual Result<SecretBytes> sign(Digest const& digest) = 0;
    /// The number that a key on P-256 is. A card gives nothing.
    [[nodiscard]] virtual std::optional<SecretBytes> curve_secret() const = 0;
};

/// A file in PEM, DER or PKCS #12, or a "pkcs11:" URI.
[[nodiscard]] Result<std::unique_ptr<HolderKey>> open_key(std::string const& place, AskSecret const& ask = {});

} // namespace quid::cert
