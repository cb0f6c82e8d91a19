#include "court.hpp"

#include "quid/cashlib/arbiter/clock.hpp"

namespace quid::test {

TEST_CASE("The arbiter's clock counts the time between ticks, but no suspend") {
    Instant monotonic(5s);
    arbiter::Clock clock(monotonic, Court::start);
    REQUIRE(clock.now(monotonic + 400ms) == Court::start + 400ms);
    REQUIRE(clock.tick(monotonic += 1s) == Court::start + 1s);
    REQUIRE(clock.now(monotonic + 8h) == Court::start + 4s);
    REQUIRE(clock.tick(monotonic += 8h) == Court::start + 4s);
    clock.skip_to(monotonic += 1s);
    REQUIRE(clock.now(monotonic) == Court::start + 4s);
}

TEST_CASE("Processes that share a store keep one time, which runs no faster for that") {
    Instant monotonic;
    auto stored = Court::start;
    std::array clocks{arbiter::Clock(monotonic, stored), arbiter::Clock(monotonic, stored - 1min)};
    for (int round = 0; round < 50; ++round) {
        for (auto& clock : clocks) {
            stored = clock.tick(monotonic += 500ms, stored);
        }
    }
    REQUIRE(clocks[0].now(monotonic) == Court::start + 50s);
    // The late starter is behind by the age of the last write that it has read.
    REQUIRE(clocks[1].now(monotonic) == Court::start + 50s - 500ms);
}

TEST_CASE("An outage uses up no window, and a crash takes back no signed date") {
    Court court;
    auto const offered = court.buy();
    auto const spoiled = court.claim_spoiled();
    Instant monotonic;
    arbiter::Clock clock(monotonic, court.now, Duration::max());
    court.now = clock.tick(monotonic += 4min);
    REQUIRE(court.states(offered).empty());
    auto const signed_date = court.feed_date;

    court.restart();
    monotonic += std::chrono::days(3);
    clock = arbiter::Clock(monotonic, court.arbiter->stored_time().value(), Duration::max());
    REQUIRE(clock.now(monotonic) == signed_date);
    court.now = clock.tick(monotonic += 59s);
    court.resolve(offered);
    court.require_void(spoiled.complain(Court::spoiled));
}

} // namespace quid::test
