// What a holder is told before a proof is made. A proof shows that every condition holds, so none may be left out.
#pragma once

#include "quid/certificates/proof.hpp"

namespace quid::admission {

/// In sentences for the user.
[[nodiscard]] std::string notice_of(cert::Policy const& policy, cert::Variant const& variant);

/// Whether a condition is about the person, such as a name or an address, and not about an organisation or a place.
[[nodiscard]] bool names_people(cert::Template const& form);

} // namespace quid::admission
