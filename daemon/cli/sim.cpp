// `quid sim run` and `quid sim sweep`.
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/demo_stage.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/simnet/live/live.hpp"
#include "quid/simnet/report/economy_report.hpp"
#include "quid/simnet/simulation.hpp"
#include "quid/simnet/sweep/sweep.hpp"

#include <nlohmann/json.hpp>
#include <sched.h>

namespace quid::cli {
namespace {

class LoopbackStage final : public sim::Stage {
public:
    explicit LoopbackStage(DemoStage& stage) : stage_(stage) {}

    std::filesystem::path path(std::string const& name) const override { return stage_ / name; }
    Result<std::uint16_t> free_port() override { return stage_.free_port(); }
    Result<int> serve(Words const& arguments) override { return stage_.serve(arguments); }
    void signal(int server, int number) override { stage_.signal(server, number); }
    Result<std::string> run(Words const& arguments) override { return stage_.run(arguments); }
    Result<> wait_until(std::function<bool()> const& done) override { return stage_.wait_until(done); }

private:
    DemoStage& stage_;
};

/// Shows a bar once the work has taken a second.
sim::Progress progress_when_slow(std::string const& label) {
    return [bar = std::make_shared<ProgressBar>(label),
            next = wall_clock() + std::chrono::seconds(1)](double fraction, std::string const& detail) mutable {
        if (wall_clock() >= next) {
            next = wall_clock() + Duration(100);
            bar->show(fraction, detail);
        }
    };
}

template <class Parse>
auto all_parsed(Arguments const& arguments, std::string const& name, Parse parse) {
    std::vector<typename std::invoke_result_t<Parse, std::string>::value_type> values;
    for (auto const& text : arguments.all(name)) {
        auto value = parse(text);
        if (!value) {
            throw UsageError(name + ": " + value.error().message);
        }
        values.push_back(std::move(*value));
    }
    return values;
}

void print_figures(sim::TextTable rows) {
    for (auto& heading : std::span(rows.front()).subspan(1)) {
        heading.insert(0, ">");
    }
    Table table(rows.front());
    std::for_each(rows.begin() + 1, rows.end(), [&](auto const& row) { table.add(row); });
    table.print();
}

Result<sim::Results> play_on_loopback(sim::Scenario const& scenario, std::uint64_t seed) {
    QUID_TRY(stage, DemoStage::open());
    LoopbackStage loopback(*stage);
    return sim::play_live(scenario, seed, loopback, progress_when_slow(scenario.name));
}

Result<> compare_regimes(sim::Scenario const& scenario, std::uint64_t seed, std::filesystem::path const& out) {
    QUID_TRY(outcomes, sim::economy::compare(*scenario.economy, seed));
    QUID_CHECK(sim::write_run(scenario, outcomes, out));
    print_figures(sim::regime_table(sim::summarise(scenario, outcomes)));
    say("All money is accounted for. The report is {}", (out / "report.html").string());
    return {};
}

Result<> run_scenario(Arguments const& arguments) {
    auto const seed = arguments.integer("--seed", 0, std::numeric_limits<std::int64_t>::max()).value_or(1);
    auto const out = *arguments.path("--out");
    QUID_TRY(scenario,
             sim::load_scenario(*arguments.text("SCENARIO"), all_parsed(arguments, "--set", sim::parse_override)));
    scenario.is_traced = arguments.has("--trace");
    if (scenario.is_traced && (scenario.economy || arguments.has("--live"))) {
        throw UsageError("--trace needs a swarm in virtual time");
    }
    QUID_CHECK(arguments.has("--live") ? sim::check_playable(scenario) : Result<>());
    QUID_CHECK(sim::make_output_folder(out));
    if (scenario.economy) {
        return compare_regimes(scenario, seed, out);
    }
    QUID_TRY(results, arguments.has("--live") ? play_on_loopback(scenario, seed)
                                              : sim::simulate(scenario, seed, progress_when_slow(scenario.name)));
    QUID_CHECK(sim::write_run(scenario, results, out));
    auto const summary = sim::summarise(scenario, results);
    print_figures(sim::class_table(summary));
    if (results.curiosity) {
        say("\nThe curious bank named the payer of this share of the coins:");
        print_figures(sim::tracing_table(summary));
    }
    say("{}The report is {}", results.money ? "All money is accounted for. " : "", (out / "report.html").string());
    return {};
}

/// Those that this process may use, which under a batch system are fewer than the machine's.
std::int64_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Result<> sweep_scenario(Arguments const& arguments) {
    sim::SweepRequest const request{
        .scenario = *arguments.text("SCENARIO"),
        .out = *arguments.path("--out"),
        .overrides = all_parsed(arguments, "--set", sim::parse_override),
        .axes = all_parsed(arguments, "--vary", sim::parse_axis),
        .seeds = arguments.integer("--seeds", 1, 10'000),
        .shown = arguments.all("--show"),
        .shard = arguments.parsed("--shard", sim::parse_shard).value_or(sim::Shard()),
        .threads = static_cast<std::size_t>(arguments.integer("--jobs", 1, 1024).value_or(usable_cores()))};
    QUID_TRY(outcome, sim::sweep(request, progress_when_slow("Sweeping")));
    say("Runs: {} made, {} already there.", outcome.ran, outcome.reused);
    if (outcome.missing > 0) {
        say("Other shards have {} to make. The last to finish writes the report.", outcome.missing);
        return {};
    }
    print_figures(outcome.table);
    say("These are means with 95% confidence intervals. The report is {}", (request.out / "report.html").string());
    return {};
}

Command& takes_scenario(Command& command) {
    return command.argument("SCENARIO", "A scenario's TOML file")
        .option("-o,--out", "FOLDER", "Where the results go", Given::required)
        .option("--set", "KEY=VALUE", "Change a value of the scenario, as in class.riders.count=50", Given::repeated);
}

} // namespace

void add_sim_commands(Command& quid) {
    auto& group = quid.subcommand("sim", "Simulate swarms, and a community's economy");
    takes_scenario(group.subcommand("run", "Run a scenario once"))
        .option("--seed", "N", "The same seed gives the same results (default: 1)")
        .flag("--live", "Play it with real daemons on loopback, instead of in virtual time")
        .flag("--trace", "Also write each trade, and each time that a downloader waits")
        .runs(run_scenario);
    takes_scenario(group.subcommand("sweep", "Run a scenario for several values and seeds, or go on with that"))
        .option("--vary", "KEY=VALUE,...", "Try each value (default: the scenario's [sweep.vary])", Given::repeated)
        .option("--seeds", "N", "Use the seeds 1 to N (default: the scenario's, or 5)")
        .option("--show", "FIGURE", "A figure to print and plot, as in downloads.median_s", Given::repeated)
        .option("--shard", "I/N", "Make only every Nth run, from the Ith")
        .option("-j,--jobs", "N", "Runs at once (default: all cores)")
        .runs(sweep_scenario);
}

} // namespace quid::cli
