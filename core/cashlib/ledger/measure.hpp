// The ways in which new credit enters a community.
#pragma once

#include "quid/cashlib/values.hpp"

namespace quid::ledger {

enum class MeasureKind : std::uint8_t {
    invites,
    /// The operator's grant to one account.
    single,
    /// One grant to several accounts, or to all.
    many,
    allowance,
    /// Of any kind. They were lost in a gap, and members have brought them back.
    recovered,
    last = recovered
};

/// All grants of one kind since the founding, without the accounts that got them.
struct Measure {
    MeasureKind kind{};
    /// One for each account, each time.
    std::uint64_t grants = 0;
    Credits credit{};
    /// In the ledger, the end of the period in which the newest was made.
    Instant latest;

    bool operator==(Measure const&) const = default;
    static auto fields(auto& self) { return std::tie(self.kind, self.grants, self.credit, self.latest); }
};

/// The kinds that have been used, in their order.
using Measures = std::vector<Measure>;

/// All zeros for a kind that is not listed.
[[nodiscard]] inline Measure measure_of(Measures const& measures, MeasureKind kind) {
    auto const found = std::ranges::find(measures, kind, &Measure::kind);
    return found == measures.end() ? Measure{.kind = kind} : *found;
}

} // namespace quid::ledger
