// Months of a community, played once in each of the regimes that a scenario compares.
#pragma once

#include "quid/simnet/economy/members.hpp"

namespace quid::sim::economy {

/// At the end of a day after the warm-up. Sums run from the end of the warm-up.
struct Snapshot {
    /// Torrents that are old by now, and were not lost during the warm-up.
    std::int64_t old = 0;
    std::int64_t old_whole = 0;
    std::int64_t old_whole_bytes = 0;
    /// Of the seedboxes together, without the rivals.
    Credits earned{};
    Credits spent{};
    /// Wages, or the allowance.
    Credits support{};
};

struct Outcome {
    std::string_view regime;
    /// There is at least one.
    std::vector<Snapshot> days;
    Demand demand;
    Demand demand_for_old;
    /// Torrents that the seedboxes bought together.
    std::int64_t bought = 0;
    /// The most bytes that one of them held.
    std::int64_t fullest = 0;
    Credits granted{};
    Credits held{};
};

struct Outcomes {
    std::uint64_t seed = 0;
    /// In the order of Pick, or of Support.
    std::vector<Outcome> regimes;
};

/// The outcomes follow from the plan and the seed alone. Fails if credit was not conserved.
[[nodiscard]] Result<Outcomes> compare(EconomyPlan const& plan, std::uint64_t seed);

} // namespace quid::sim::economy
