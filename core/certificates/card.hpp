// Smart cards, through PKCS #11. The URI may name a `module-path`; otherwise the drivers are those that p11-kit knows.
#pragma once

#include "quid/certificates/holder_key.hpp"

namespace quid::cert {

[[nodiscard]] bool names_a_card(std::string_view place);
[[nodiscard]] Result<std::vector<Certificate>> certificates_on_card(std::string const& uri);
/// It tries the PIN once, since a card locks after a few wrong ones.
[[nodiscard]] Result<std::unique_ptr<HolderKey>> key_on_card(std::string const& uri, AskSecret const& ask);

} // namespace quid::cert
