// Certificates and revocation lists, as files hold them.
#pragma once

#include "quid/certificates/template.hpp"

#include <filesystem>
#include <functional>

namespace quid::cert {

/// Both in DER.
using Certificate = Opaque<struct CertificateTag>;
using RevocationList = Opaque<struct RevocationListTag>;

/// Asks the user for what the text names, such as "The PIN of the card Staff".
using AskSecret = std::function<Result<SecretBytes>(std::string const& what)>;

/// From a file in PEM, DER or PKCS #12, or from the card that a "pkcs11:" URI names. It fails if there are none.
[[nodiscard]] Result<std::vector<Certificate>> read_certificates(std::string const& place, AskSecret const& ask = {});

constexpr std::size_t longest_revocation_list = 32 << 20;
/// PEM or DER. It fails if there are none.
[[nodiscard]] Result<std::vector<RevocationList>> parse_revocation_lists(ByteView file);

/// As in "CN=Staff CA,O=Example".
[[nodiscard]] std::string subject_of(Certificate const& certificate);

/// A template that the sample fits, and so should others from its authority. It fixes the country and the organisation,
/// the key's usage and the mail domain, and hides the rest.
[[nodiscard]] Result<Template> derive_template(Certificate const& sample);

} // namespace quid::cert
