// The simulator's speed, and how well virtual time agrees with real daemons. Each run is a `quid sim run` of its own.
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/process.hpp"

#include <benchmark/benchmark.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

namespace quid::bench {
namespace {

struct SimulatorRun {
    double seconds = 0;
    double median_download = 0;
};

rusage usage_of_children() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage;
}

SimulatorRun run_simulator(std::string const& scenario, test::CommandLine const& options) {
    test::TempFolder const out;
    test::CommandLine command{test::quid_program(), "sim", "run", QUID_SCENARIOS "/" + scenario, "--out", out.path()};
    command.insert(command.end(), options.begin(), options.end());
    auto const processor_time = [] {
        auto const usage = usage_of_children();
        return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    };
    auto const before = processor_time();
    test::output_of(command, std::chrono::minutes(20));
    return {processor_time() - before,
            nlohmann::json::parse(test::read_text(out / "summary.json"))["downloads"]["median_s"]};
}

/// The memory is the peak of all programs that the benchmarks have run so far, so it is exact only for a run alone.
void simulate_flash_crowd(benchmark::State& state, std::string const& regime) {
    while (state.KeepRunning()) {
        auto const tenth =
            run_simulator("flash-crowd.toml", {"--set", "regime=" + regime, "--set", "class.slow.count=50", "--set",
                                               "class.medium.count=40", "--set", "class.fast.count=9"});
        auto const whole = run_simulator("flash-crowd.toml", {"--set", "regime=" + regime});
        state.SetIterationTime(whole.seconds);
        state.counters["times_100_peers"] = whole.seconds / tenth.seconds;
        state.counters["peak_mib"] = static_cast<double>(usage_of_children().ru_maxrss) / 1024;
    }
}

void compare_with_live(benchmark::State& state, std::string const& regime) {
    while (state.KeepRunning()) {
        auto const modelled = run_simulator("live-20.toml", {"--set", "regime=" + regime}).median_download;
        auto const live = run_simulator("live-20.toml", {"--set", "regime=" + regime, "--live"}).median_download;
        state.SetIterationTime(live);
        state.counters["virtual_median_s"] = modelled;
        state.counters["virtual_over_live"] = modelled / live;
    }
}

bool const simulator_benchmarks = [] {
    for (std::string const regime : {"tit-for-tat", "buy-and-barter"}) {
        for (auto const& [name, work] :
             {std::pair("sim/flash_crowd/", &simulate_flash_crowd), {"sim/live/", &compare_with_live}}) {
            benchmark::RegisterBenchmark((name + regime).c_str(), work, regime)
                ->Iterations(1)
                ->UseManualTime()
                ->Unit(benchmark::kSecond);
        }
    }
    return true;
}();

} // namespace
} // namespace quid::bench
