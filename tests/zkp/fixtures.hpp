// Small groups and short forms for the tests of the language.
#pragma once

#include "quid/zkp/math/primes.hpp"
#include "quid/zkp/program.hpp"

#include "quid/tests/support/catch.hpp"

namespace quid::zkp::test {

using quid::test::must;
using quid::test::require_refused;

/// Each has four generators. The RSA modulus has 512 bits, which is insecure and quick.
[[nodiscard]] Group const& curve();
[[nodiscard]] Group const& schnorr();
[[nodiscard]] Group const& rsa();
[[nodiscard]] Group const& factored_rsa();
[[nodiscard]] Group const& squared_rsa();

/// G is the curve, S the Schnorr group, Q the RSA group, F the same with its factors, and M its square.
[[nodiscard]] Groups const& all_groups();

[[nodiscard]] Result<Program> try_compile(std::string text, Definitions const& definitions = {});
[[nodiscard]] Program compiled(std::string text, Definitions const& definitions = {});

/// The program with only a proof block that has these three parts.
[[nodiscard]] std::string proof_block(std::string_view given, std::string_view secrets, std::string_view relations);

/// Where the responses start in a proof of one equation in Q: after the version, the first message and its hash.
[[nodiscard]] inline std::size_t first_response() {
    return 1 + rsa().element_size() + 16;
}

void require_contains(std::string const& text, std::string_view part);

/// Proves and verifies. Both sides get all values: a verifier reads only the given ones.
void require_true(Program const& program, Values const& values);
/// An honest prover names the relation, and the proof of a prover that goes on regardless is refused.
void require_false(Program const& program, Values const& values, std::string_view relation);

} // namespace quid::zkp::test
