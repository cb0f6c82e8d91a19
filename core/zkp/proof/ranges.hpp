// Range proofs, as requirements on a Builder.
#pragma once

#include "quid/zkp/proof/builder.hpp"

namespace quid::zkp {

enum class RangeMethod { boudot, lipmaa, groth, couteau, hybrid, bulletproof };

/// As a program spells them, in the order of the enum.
constexpr std::array<std::string_view, 6> range_method_names{"boudot",  "lipmaa", "groth",
                                                             "couteau", "hybrid", "bulletproof"};

/// Requires 0 <= value <= width. With no method it takes the fastest for the group and the width.
void require_range(Builder& builder, Domain const& domain, std::optional<RangeMethod> method, Linear const& value,
                   Integer const& width);

} // namespace quid::zkp
