#pragma once

#include "quid/cashlib/community/parameters.hpp"

#include <functional>

namespace quid::community {

/// Gives some of the versions that follow `after`, in order, and none only if there are none. It reads a store of our
/// own, so it is trusted to name the right community, and throws if it fails.
using ParametersSource = std::function<std::vector<Signed<Parameters>>(std::uint32_t after)>;

} // namespace quid::community
