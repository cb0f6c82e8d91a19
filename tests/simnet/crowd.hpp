#pragma once

#include "quid/simnet/report/summary.hpp"
#include "quid/simnet/simulation.hpp"

#include <nlohmann/json.hpp>

namespace quid::test {

/// Nine peers and a torrent that costs 16 credits.
constexpr std::string_view small_crowd = R"(duration = "10m"

[[torrent]]
name = "file"
pieces = 16
piece_size = "1 MiB"
publisher = "seed"

[[class]]
name = "seed"
downloads = 0
seed_for = "forever"

[[class]]
name = "many"
count = 6
arrive_over = "5s"
seed_for = "forever"

[[class]]
name = "few"
count = 2
arrive_over = "5s"
seed_for = "forever"
)";

using Changes = std::vector<sim::Override>;

inline sim::Scenario crowd_with(Changes const& changes, std::string_view more = {}) {
    return or_throw(sim::parse_scenario(std::string(small_crowd).append(more), "crowd.toml", changes));
}

inline sim::Summary summary_of(sim::Scenario const& scenario, std::uint64_t seed = 1) {
    return sim::summarise(scenario, or_throw(sim::simulate(scenario, seed)));
}

/// By its path, as in "class/few/gain".
inline double figure(sim::Summary const& summary, std::string const& path) {
    return summary.at(sim::Summary::json_pointer('/' + path)).get<double>();
}

} // namespace quid::test
