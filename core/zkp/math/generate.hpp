// Making new groups.
#pragma once

#include "quid/zkp/math/group.hpp"
#include "quid/zkp/math/primes.hpp"

namespace quid::zkp {

struct RsaGroup {
    /// Without the factors.
    Group group;
    Integer p;
    Integer q;
};

/// The modulus is a product of two safe primes and has `bits` bits, an even number. The generators are hashed.
[[nodiscard]] RsaGroup generate_rsa_group(std::size_t bits, std::size_t generators,
                                          SearchProgress const& progress = {});

/// A subgroup of 256-bit prime order modulo a prime of `bits` bits. The generators are hashed.
[[nodiscard]] Group generate_schnorr_group(std::size_t bits, std::size_t generators);

/// The same group with generators that anyone can derive again, and whose logarithms nobody knows.
[[nodiscard]] Group with_hashed_generators(Group const& group, std::size_t count);

} // namespace quid::zkp
