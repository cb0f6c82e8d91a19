#pragma once

#include "quid/base/bytes.hpp"

namespace quid::http {

/// SHA-256 of a server's public key (its DER SubjectPublicKeyInfo).
using KeyPin = FixedBytes<struct KeyPinTag>;

/// A private key and its certificate chain, both in PEM.
struct TlsIdentity {
    SecretBytes key;
    std::string certificate;

    static auto fields(auto& self) { return std::tie(self.key, self.certificate); }
};

/// A new P-256 key with a self-signed certificate for `host`, a name or an IP address.
[[nodiscard]] TlsIdentity make_tls_identity(std::string const& host);
/// Whether both parts can be read, and belong together.
[[nodiscard]] bool is_whole(TlsIdentity const& identity);
/// The pin of the first certificate in a PEM text.
[[nodiscard]] Result<KeyPin> key_pin(std::string_view certificate);

} // namespace quid::http
