#include "quid/simnet/sweep/sweep.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/simnet/report/economy_report.hpp"
#include "quid/simnet/simulation.hpp"
#include "quid/simnet/sweep/estimates.hpp"

#include <nlohmann/json.hpp>

#include <mutex>
#include <set>
#include <thread>

namespace quid::sim {
namespace {

constexpr std::size_t max_sweep_points = 10'000;
constexpr std::size_t max_sweep_runs = 1'000'000;

struct SweepRun {
    SweepPoint* point;
    std::uint64_t seed;
    /// Named for all that its results follow from, so a changed scenario never picks up an old run.
    std::filesystem::path folder;

    [[nodiscard]] bool is_done() const { return exists(folder / "summary.json"); }
};

Result<SweepPlan> plan_of(SweepRequest const& request, Scenario const& base) {
    auto plan = base.sweep;
    for (auto const& fixed : request.overrides) {
        std::erase_if(plan.axes, [&](Axis const& axis) { return axis.key == fixed.key; });
    }
    plan.axes = request.axes.empty() ? plan.axes : request.axes;
    plan.shown = request.shown.empty() ? plan.shown : request.shown;
    if (plan.shown.empty() && base.economy) {
        plan.shown = main_figures(base.economy->comparison);
    }
    plan.seeds = request.seeds.value_or(plan.seeds);
    for (auto const& axis : plan.axes) {
        if (std::ranges::count(plan.axes, axis.key, &Axis::key) > 1 ||
            std::set(axis.values.begin(), axis.values.end()).size() < axis.values.size()) {
            return fail("{} is varied twice, or has a value twice", axis.key);
        }
    }
    return plan;
}

/// As a scenario has it. JSON's texts and lists are also TOML's.
std::string toml_of(SweepPlan const& plan) {
    auto const typed = [](Summary const& value) {
        return value.dump(-1, ' ', false, Summary::error_handler_t::replace);
    };
    auto text = fmt::format("\n[sweep]\nseeds = {}\n", plan.seeds);
    text += plan.shown.empty() ? "" : fmt::format("show = {}\n", typed(plan.shown));
    for (auto const& axis : plan.axes) {
        text += fmt::format("vary.{} = {}\n", typed(axis.key), typed(axis.values));
    }
    return text;
}

/// Every point is read before any runs, so that a wrong value is found at once.
Result<std::vector<SweepPoint>> points_of(SweepRequest const& request, SweepPlan const& plan) {
    std::size_t total = 1;
    for (auto const& axis : plan.axes) {
        if (total *= axis.values.size(); total > max_sweep_points || total * plan.seeds > max_sweep_runs) {
            return fail("a sweep can have {} combinations and {} runs", max_sweep_points, max_sweep_runs);
        }
    }
    std::vector<SweepPoint> points(total);
    for (std::size_t index = 0; index < total; ++index) {
        auto overrides = request.overrides;
        for (auto stride = total; auto const& axis : plan.axes) {
            stride /= axis.values.size();
            overrides.push_back({axis.key, axis.values[index / stride % axis.values.size()]});
            points[index].values.push_back(overrides.back().value);
        }
        QUID_TRY(scenario, load_scenario(request.scenario, overrides));
        points[index].scenario = std::move(scenario);
    }
    return points;
}

std::string folder_name(SweepPoint const& point) {
    constexpr std::size_t longest = 120;
    std::string name;
    for (auto const& value : point.values) {
        std::ranges::copy_if(value, std::back_inserter(name),
                             [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-'; });
        name += '_';
    }
    return name.substr(0, longest) + point.scenario.fingerprint;
}

Result<> make_run(SweepRun const& run) {
    try {
        auto const& scenario = run.point->scenario;
        if (scenario.economy) {
            QUID_TRY(outcomes, economy::compare(*scenario.economy, run.seed));
            return write_run(scenario, outcomes, run.folder);
        }
        QUID_TRY(results, simulate(scenario, run.seed));
        return write_run(scenario, results, run.folder);
    } catch (std::exception const& error) {
        return fail("{}", error.what());
    }
}

Result<> make_runs(std::vector<SweepRun> const& runs, std::size_t threads, Progress const& progress) {
    std::mutex mutex;
    std::size_t taken = 0;
    std::size_t done = 0;
    Result<> outcome;
    auto const work = [&] {
        for (std::unique_lock lock(mutex); taken < runs.size() && outcome;) {
            auto const& run = runs[taken++];
            lock.unlock();
            auto const made = make_run(run);
            lock.lock();
            if (!made) {
                outcome = fail("{}: {}", run.folder.string(), made.error().message);
            } else if (++done; progress) {
                progress(*ratio(done, runs.size()), fmt::format("{} of {} runs", done, runs.size()));
            }
        }
    };
    std::vector<std::jthread> workers;
    while (workers.size() < std::min(threads, runs.size())) {
        workers.emplace_back(work);
    }
    workers.clear();
    return outcome;
}

Result<> read_run(SweepRun const& run) {
    auto const file = run.folder / "summary.json";
    QUID_TRY(text, read_file(file, 64 << 20));
    auto const summary = Summary::parse(text, nullptr, false);
    if (!summary.is_object()) {
        return fail("{} is damaged: remove it, and its run is made again", file.string());
    }
    run.point->add(summary);
    return {};
}

} // namespace

Result<Shard> parse_shard(std::string_view text) {
    auto const parts = split(text, '/');
    auto const count = parse_integer(parts.back(), 1, max_sweep_runs);
    auto const number = parse_integer(parts.front(), 1, count.value_or(0));
    if (parts.size() != 2 || !number) {
        return fail("'{}' is not I/N with I from 1 to N, as in 2/8", text);
    }
    return Shard{static_cast<std::size_t>(*number), static_cast<std::size_t>(*count)};
}

Result<SweepOutcome> sweep(SweepRequest const& request, Progress const& progress) {
    QUID_TRY(base, load_scenario(request.scenario, request.overrides));
    QUID_TRY(plan, plan_of(request, base));
    QUID_TRY(points, points_of(request, plan));
    QUID_CHECK(make_output_folder(request.out));
    std::vector<SweepRun> runs;
    std::vector<SweepRun> to_make;
    SweepOutcome outcome;
    for (auto& point : points) {
        for (std::uint64_t seed = 1; seed <= plan.seeds; ++seed) {
            bool const is_ours = runs.size() % request.shard.count == request.shard.number - 1;
            runs.push_back({&point, seed, request.out / "runs" / folder_name(point) / fmt::format("seed-{}", seed)});
            if (is_ours) {
                runs.back().is_done() ? void(++outcome.reused) : to_make.push_back(runs.back());
            }
        }
    }
    QUID_CHECK(make_runs(to_make, request.threads, progress));
    outcome.ran = to_make.size();
    outcome.missing = runs.size() - std::ranges::count_if(runs, &SweepRun::is_done);
    if (outcome.missing == 0) {
        for (auto const& run : runs) {
            QUID_CHECK(read_run(run));
        }
        QUID_CHECK(write_resolved(base, request.out, toml_of(plan)));
        QUID_TRY(table, write_estimates(plan, points, request.out));
        outcome.table = std::move(table);
    }
    return outcome;
}

} // namespace quid::sim
