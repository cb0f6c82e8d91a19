#pragma once

#include "quid/certificates/circuit/gadgets.hpp"
#include "quid/certificates/revocations.hpp"

namespace quid::cert {

/// What a `RevokedSerial` has above the serial number, for the intermediate with this key.
[[nodiscard]] Wire mark_of_intermediate(WireView key);

/// It takes one constraint for each 64 serials.
void require_unlisted(Circuit& circuit, Wire const& serial, std::vector<RevokedSerial> const& revoked);

} // namespace quid::cert
