// Makes every run of a story whose departures weigh no more than a bound.
#pragma once

#include "quid/tests/model_check/engine/controls.hpp"
#include "quid/tests/model_check/engine/script.hpp"
#include "quid/tests/model_check/engine/story.hpp"

#include <optional>
#include <set>

namespace quid::test::model {

struct Counterexample {
    Choices choices;
    std::vector<std::string> departures;
    Violation violation;
};

struct Findings {
    std::int64_t runs = 0;
    /// Those with the fewest choices come first.
    std::vector<Counterexample> counterexamples;
    /// The states that the honest members' contracts entered.
    std::set<std::string> states;
};

struct Search {
    int bound = 2;
    /// It stops after this many.
    std::size_t most_counterexamples = 1;
    Control const* control = nullptr;
};

struct Replay {
    /// All that happened, a line each.
    std::string telling;
    std::optional<Violation> violation;
};

/// Throws if there is none of that name.
[[nodiscard]] Story const& story_named(std::string_view name);
/// Each run is a child process, so call these from a process with one thread.
[[nodiscard]] Findings explore(Story const& story, Search const& search);
[[nodiscard]] Replay replay(Story const& story, Choices const& choices, Control const* control = nullptr);
/// With the command that replays it.
[[nodiscard]] std::string describe(Story const& story, Counterexample const& found);

} // namespace quid::test::model
