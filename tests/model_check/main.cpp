// The program behind `./dev model-check`.
#include "quid/tests/model_check/engine/explorer.hpp"

#include <algorithm>
#include <chrono>

namespace {

using namespace quid::test::model;

constexpr auto usage = "usage: ./dev model-check [BOUND [STORY...]] | --replay STORY [CHOICE...] | --faults [NAME...]";
constexpr int usual_bound = 3;

unsigned number_in(std::string const& word) {
    if (word.empty() || word.size() > 9 || word.find_first_not_of("0123456789") != std::string::npos) {
        throw std::invalid_argument(usage);
    }
    return static_cast<unsigned>(std::stoul(word));
}

bool replay_one(std::span<std::string const> words) {
    if (words.empty()) {
        throw std::invalid_argument(usage);
    }
    Choices choices;
    std::ranges::transform(words.subspan(1), std::back_inserter(choices), number_in);
    auto const [telling, violation] = replay(story_named(words.front()), choices);
    fmt::print("{}", telling);
    if (violation) {
        fmt::print("broken: {}: {}\n", name_of(violation->invariant), violation->what);
    }
    return !violation;
}

bool explore_all(int bound, std::span<std::string const> names) {
    std::vector<Story> chosen;
    std::ranges::transform(names, std::back_inserter(chosen), story_named);
    if (chosen.empty()) {
        chosen.assign(std::begin(stories), std::end(stories));
    }
    bool holds = true;
    for (auto const& story : chosen) {
        auto const start = std::chrono::steady_clock::now();
        auto const findings = explore(story, {.bound = bound, .most_counterexamples = 5});
        std::chrono::duration<double> const took = std::chrono::steady_clock::now() - start;
        fmt::print("{:18} {:8} runs {:7.1f} s {:6.0f} runs a second\n", story.name, findings.runs, took.count(),
                   static_cast<double>(findings.runs) / took.count());
        for (auto const& found : findings.counterexamples) {
            fmt::print("{}\n", describe(story, found));
            holds = false;
        }
        std::fflush(stdout);
    }
    return holds;
}

} // namespace

int main(int argc, char** argv) {
    std::vector<std::string> const words(argv + 1, argv + argc);
    try {
        if (words.empty()) {
            return explore_all(usual_bound, {}) ? 0 : 1;
        }
        auto const rest = std::span(words).subspan(1);
        bool const holds = words.front() == "--replay" ? replay_one(rest)
                                                       : explore_all(static_cast<int>(number_in(words.front())), rest);
        return holds ? 0 : 1;
    } catch (std::exception const& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
