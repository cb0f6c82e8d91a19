#pragma once

#include "quid/zkp/lang/compiled.hpp"

namespace quid::zkp {

/// By variable: the most bits that the computation block can give it, or 0 if that depends on an input with no length.
/// An input that is an exponent is taken to be as long as a random one.
[[nodiscard]] std::vector<std::size_t> lengths_of_computed(Compiled const& compiled);

} // namespace quid::zkp
