// Reads what can differ between the peers of a class: from distributions, or from a trace in CSV.
#pragma once

#include "quid/simnet/scenario/section.hpp"

namespace quid::sim {

void read_traits(Section& section, Traits& traits);

/// One for each row. A missing column or an empty cell leaves what `usual` says. A wrong one throws ScenarioError.
[[nodiscard]] std::vector<Traits> parse_trace(std::string_view csv, std::string const& file, Traits const& usual,
                                              std::size_t most_rows);

} // namespace quid::sim
