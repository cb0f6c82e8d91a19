#pragma once

#include "quid/simnet/results.hpp"

#include <nlohmann/json_fwd.hpp>

namespace quid::sim {

using Summary = nlohmann::ordered_json;

/// A run's figures, as summary.json holds them. One that the run cannot give is null.
[[nodiscard]] Summary summarise(Scenario const& scenario, Results const& results);
/// What every summary begins with.
[[nodiscard]] Summary summary_heading(Scenario const& scenario);
/// To six digits, since more would only be noise. Nothing becomes null.
[[nodiscard]] Summary rounded(std::optional<double> value);

/// What a peer is better off by, in credits: its change in credit, and what it received less what it gave at the
/// standard price. Trading at that price gains nothing.
[[nodiscard]] double gain_of(Scenario const& scenario, PeerResult const& peer);
[[nodiscard]] double in_mebibytes(auto bytes) {
    return static_cast<double>(bytes) / mebibyte;
}

/// For people: about four digits, and a dash for nothing.
[[nodiscard]] std::string format_figure(std::optional<double> value);

} // namespace quid::sim
