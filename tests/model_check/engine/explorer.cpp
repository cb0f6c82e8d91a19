#include "quid/tests/model_check/engine/explorer.hpp"

#include "quid/tests/model_check/engine/run.hpp"

#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace quid::test::model {
namespace {

struct Plan {
    Choices choices;
    /// What is left of the bound.
    int spare = 0;
    bool is_told = false;
};

struct Report {
    std::optional<Violation> violation;
    std::vector<std::string> departures;
    std::vector<Chance> chances;
    std::vector<std::string> states;
    std::string telling;

    static auto fields(auto& self) {
        return std::tie(self.violation, self.departures, self.chances, self.states, self.telling);
    }
};

Report play(Run& run, Plan const& plan) {
    auto& script = run.world.script;
    script.begin(plan.choices, plan.spare, plan.is_told);
    Report report;
    try {
        run.play();
        if (!script.is_played_out()) {
            throw std::logic_error("the run ended before its last choice");
        }
    } catch (Violation const& violation) {
        report.violation = violation;
    } catch (std::exception const& error) {
        report.violation = {Invariant::no_error, error.what()};
    }
    report.departures = script.departures;
    report.chances = script.chances;
    report.telling = script.telling;
    for (auto const* const member : run.world.honest) {
        report.states.insert(report.states.end(), member->states.begin(), member->states.end());
    }
    return report;
}

/// Plays a copy of a run that has not begun, which is far cheaper than founding its community again.
class Child {
public:
    Child(Run& run, Plan chosen) : plan(std::move(chosen)) {
        std::array<int, 2> ends{};
        if (::pipe(ends.data()) != 0) {
            throw std::system_error(errno, std::generic_category(), "pipe");
        }
        id_ = ::fork();
        if (id_ < 0) {
            throw std::system_error(errno, std::generic_category(), "fork");
        }
        if (id_ == 0) {
            ::close(ends[0]);
            report_and_exit(run, ends[1]);
        }
        ::close(ends[1]);
        output_ = ends[0];
    }
    Child(Child const&) = delete;
    Child& operator=(Child const&) = delete;
    ~Child() {
        ::kill(id_, SIGKILL);
        ::waitpid(id_, nullptr, 0);
        ::close(output_);
    }

    [[nodiscard]] Report report() const {
        Bytes bytes;
        std::array<std::uint8_t, 4096> block{};
        while (true) {
            auto const size = ::read(output_, block.data(), block.size());
            if (size <= 0) {
                return decode<Report>(bytes).value_or(
                    Report{Violation{Invariant::no_error, "the run crashed or hung"}});
            }
            bytes.insert(bytes.end(), block.begin(), block.begin() + size);
        }
    }

    Plan const plan;

private:
    [[noreturn]] void report_and_exit(Run& run, int output) const noexcept {
        constexpr unsigned most_seconds = 300;
        ::alarm(most_seconds);
        // A test runner's handlers would report a crash as its own.
        for (int const signal : {SIGABRT, SIGSEGV}) {
            std::signal(signal, SIG_DFL);
        }
        auto const bytes = encode(play(run, plan));
        ::_exit(::write(output, bytes.data(), bytes.size()) < 0 ? 1 : 0);
    }

    pid_t id_ = 0;
    int output_ = -1;
};

} // namespace

Story const& story_named(std::string_view name) {
    auto const* const found = std::ranges::find(stories, name, &Story::name);
    if (found == std::end(stories)) {
        throw std::invalid_argument(fmt::format("there is no story named {}", name));
    }
    return *found;
}

Findings explore(Story const& story, Search const& search) {
    Run run(story);
    if (search.control != nullptr) {
        search.control->apply(run);
    }
    Findings findings;
    std::deque<Plan> plans{{{}, search.bound}};
    std::deque<Child> children;
    while ((!plans.empty() || !children.empty()) && findings.counterexamples.size() < search.most_counterexamples) {
        for (; !plans.empty() && children.size() <= std::thread::hardware_concurrency(); plans.pop_front()) {
            children.emplace_back(run, std::move(plans.front()));
        }
        auto const& plan = children.front().plan;
        auto const report = children.front().report();
        ++findings.runs;
        findings.states.insert(report.states.begin(), report.states.end());
        if (report.violation) {
            findings.counterexamples.push_back({plan.choices, report.departures, *report.violation});
        } else {
            for (auto const& [number, weight] : report.chances) {
                plans.push_back({plan.choices, plan.spare - static_cast<int>(weight)});
                plans.back().choices.push_back(number);
            }
        }
        children.pop_front();
    }
    return findings;
}

Replay replay(Story const& story, Choices const& choices, Control const* control) {
    Run run(story);
    if (control != nullptr) {
        control->apply(run);
    }
    auto report = Child(run, {choices, 0, true}).report();
    return {std::move(report.telling), std::move(report.violation)};
}

std::string describe(Story const& story, Counterexample const& found) {
    return fmt::format("broken: {}: {}\n  after: {}\n  ./dev model-check --replay {} {}",
                       name_of(found.violation.invariant), found.violation.what, fmt::join(found.departures, "; "),
                       story.name, fmt::join(found.choices, " "));
}

} // namespace quid::test::model
