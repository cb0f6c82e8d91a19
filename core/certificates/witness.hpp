// What an honest holder gives the circuit.
#pragma once

#include "quid/certificates/circuit/statement.hpp"

namespace quid::cert {

struct Holding {
    Variant variant;
    Witness witness;
};

/// Takes a certificate apart, and finds its authority. It checks no more than that needs.
[[nodiscard]] Result<Holding> holding_of(Policy const& policy, Certificate const& holder,
                                         std::vector<Certificate> const& chain);
/// Adds what only the key can give.
[[nodiscard]] Result<> add_key(Holding& holding, Policy const& policy, Claim const& claim, HolderKey& key);

} // namespace quid::cert
