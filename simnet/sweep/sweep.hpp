// Runs a scenario for every combination of some values, and for several seeds.
#pragma once

#include "quid/simnet/report/page.hpp"
#include "quid/simnet/results.hpp"

namespace quid::sim {

/// Part `number` of `count`, from 1.
struct Shard {
    std::size_t number = 1;
    std::size_t count = 1;
};

/// "I/N"
[[nodiscard]] Result<Shard> parse_shard(std::string_view text);

struct SweepRequest {
    std::filesystem::path scenario;
    std::filesystem::path out;
    /// One of these on a key that the scenario varies holds it fixed.
    std::vector<Override> overrides;
    /// Where these three are given, they replace the scenario's.
    std::vector<Axis> axes;
    std::optional<std::size_t> seeds;
    std::vector<std::string> shown;
    Shard shard;
    std::size_t threads = 1;
};

struct SweepOutcome {
    std::size_t ran = 0;
    /// This shard's runs that were in the folder already.
    std::size_t reused = 0;
    /// Other shards' runs that are not there yet. While there are any, there is no table.
    std::size_t missing = 0;
    TextTable table;
};

/// Makes the shard's missing runs, each in a folder of its own. Whoever finds all runs done writes sweep.csv and
/// report.html. `progress` is called by one thread at a time.
[[nodiscard]] Result<SweepOutcome> sweep(SweepRequest const& request, Progress const& progress = {});

} // namespace quid::sim
