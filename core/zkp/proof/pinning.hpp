// Two accepted answers give a secret only as a fraction, a difference of responses over a difference of challenges.
// The strong RSA assumption makes it an integer where it is the whole exponent of an independent base. Elsewhere it
// need not be: with Y = g, a prover passes for Y = g^(2*x) whenever the challenge is even.
#pragma once

#include "quid/zkp/proof/statement.hpp"

namespace quid::zkp {

/// The unknowns that must be integers and that the equations do not yet show to be. A commitment to each of them,
/// and to no others, completes the statement.
[[nodiscard]] std::vector<UnknownId> unpinned_integers(Statement const& statement);

} // namespace quid::zkp
