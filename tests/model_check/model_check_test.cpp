#include "quid/tests/model_check/engine/explorer.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test::model {
namespace {

TEST_CASE("no run within the small bound breaks an invariant") {
    std::set<std::string> states;
    for (auto const& story : stories) {
        auto const findings = explore(story, {});
        for (auto const& found : findings.counterexamples) {
            FAIL_CHECK(describe(story, found));
        }
        states.insert(findings.states.begin(), findings.states.end());
    }
    // The states that only a fault or a cheat leads to.
    for (auto const* const state :
         {"checking the stored pieces", "resolving at the arbiter", "confirming to the arbiter", "watching for a claim",
          "fetching the claim's key", "complaining of a wrong piece", "awaiting the verdict",
          "closing without the pieces", "looking for the payment", "making a claim", "collecting the award",
          "awaiting the award", "closing unpaid"}) {
        CAPTURE(state);
        CHECK(states.contains(state));
    }
}

TEST_CASE("the check fails when a rule is taken away, and its choices replay the failure") {
    std::set<Invariant> broken;
    for (auto const& control : controls()) {
        CAPTURE(control.name);
        auto const& story = story_named(control.story);
        auto const findings = explore(story, {.control = &control});
        REQUIRE(findings.counterexamples.size() == 1);
        auto const& found = findings.counterexamples.front();
        INFO(describe(story, found));
        CHECK(name_of(found.violation.invariant) == name_of(control.breaks));
        broken.insert(found.violation.invariant);

        auto const first = replay(story, found.choices, &control);
        REQUIRE(first.violation);
        CHECK(first.violation->what == found.violation.what);
        CHECK(first.telling == replay(story, found.choices, &control).telling);
    }
    CHECK(broken.size() == static_cast<std::size_t>(Invariant::last) + 1);
}

} // namespace
} // namespace quid::test::model
