#pragma once

#include "quid/simnet/results.hpp"

namespace quid::sim {

/// Runs a scenario in virtual time, on this thread. The results follow from the scenario and the seed alone. Fails if
/// money was not conserved.
[[nodiscard]] Result<Results> simulate(Scenario const& scenario, std::uint64_t seed, Progress const& progress = {});

} // namespace quid::sim
