#include "quid/p2p/policy/barter_outlook.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a partner that only hints at barter gets one short wait") {
    p2p::BarterOutlook outlook;
    Instant const start(24h);
    outlook.observe(start, {.is_possible = true});
    CHECK(outlook.is_promising(start + 2s));
    CHECK_FALSE(outlook.bytes_to_set_aside(start + 2s));
    outlook.observe(start + 4s, {});
    outlook.observe(start + 5s, {.is_possible = true});
    CHECK_FALSE(outlook.is_promising(start + 5s));
    CHECK(outlook.bytes_to_set_aside(start + 5s) == 0);
}

TEST_CASE("barter is waited for while it brings pieces, unless our own upload holds it back") {
    bool const lags = GENERATE(false, true);
    p2p::BarterOutlook outlook;
    Instant now(24h);
    outlook.observe(now, {.is_possible = true});
    for (std::int64_t second = 1; second <= 60; ++second) {
        outlook.observe(now += 1s, {true, true, lags, 1000 * second});
    }
    CHECK(outlook.is_promising(now) == !lags);
    // About what ten seconds bring.
    CHECK(outlook.bytes_to_set_aside(now).value() / 1000 == 10);
}

} // namespace
} // namespace quid::test
