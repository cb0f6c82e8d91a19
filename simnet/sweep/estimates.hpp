#pragma once

#include "quid/simnet/report/output.hpp"
#include "quid/simnet/report/statistics.hpp"

#include <map>

namespace quid::sim {

/// One combination of a sweep's values, and what its runs measured.
struct SweepPoint {
    /// One for each axis.
    std::vector<std::string> values;
    Scenario scenario;
    /// By their paths in a summary. A run in which a figure is null adds nothing to its list.
    std::map<std::string, std::vector<double>> figures;

    void add(Summary const& summary);
};

/// Writes sweep.csv with every figure and report.html with those to be shown, and returns the table of those.
[[nodiscard]] Result<TextTable> write_estimates(SweepPlan plan, std::vector<SweepPoint> const& points,
                                                std::filesystem::path const& folder);

} // namespace quid::sim
