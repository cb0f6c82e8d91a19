// Sums of squares, after Rabin and Shallit. The time of the search depends on the number.
#pragma once

#include "quid/zkp/math/integer.hpp"

namespace quid::zkp {

/// Three numbers whose squares sum to `n`, which must be positive and 1 or 2 modulo 4.
[[nodiscard]] std::vector<Integer> three_squares(Integer const& n);

/// Four numbers whose squares sum to `n`, which must not be negative.
[[nodiscard]] std::vector<Integer> four_squares(Integer const& n);

} // namespace quid::zkp
