// The figures and files of a run that compares regimes in a community's economy.
#pragma once

#include "quid/simnet/economy/economy.hpp"
#include "quid/simnet/report/output.hpp"

namespace quid::sim {

/// The scenario must be an economy's, here and below.
[[nodiscard]] Summary summarise(Scenario const& scenario, economy::Outcomes const& outcomes);
/// A row for each figure, and a column for each regime.
[[nodiscard]] TextTable regime_table(Summary const& summary);
/// Writes timeline.csv, report.html and, last of all, summary.json. Makes the folder if it is missing.
[[nodiscard]] Result<> write_run(Scenario const& scenario, economy::Outcomes const& outcomes,
                                 std::filesystem::path const& folder);

/// What a sweep shows unless it is told otherwise.
[[nodiscard]] std::vector<std::string> main_figures(Comparison comparison);

} // namespace quid::sim
