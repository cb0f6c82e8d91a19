// How many peers are sent to at once, and how large their lots are.
#include "quid/tests/support/catch.hpp"

#include "quid/p2p/policy/lot_pace.hpp"
#include "quid/p2p/policy/reputation.hpp"
#include "quid/p2p/policy/uplink.hpp"

#include <numeric>

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// A line of buyers that never ends. The first have the places, and each reads at its own speed.
struct Line {
    /// The share of the uplink that is used, and the mean number of places.
    std::pair<double, double> run_for(int seconds) {
        double sent = 0;
        double places = 0;
        for (int second = 0; second < seconds; ++second) {
            auto const served = std::min(uplink.places(), readers.size());
            auto const rate =
                std::min(capacity, std::reduce(readers.begin(), readers.begin() + std::ptrdiff_t(served)));
            if (served < readers.size()) {
                uplink.note_line();
            }
            uplink.count_sent(rate);
            uplink.advance(now += 1s);
            sent += static_cast<double>(rate);
            places += static_cast<double>(served);
        }
        return {sent / static_cast<double>(capacity * seconds), places / seconds};
    }

    std::int64_t capacity = 10 * mebibyte;
    std::vector<std::int64_t> readers = std::vector<std::int64_t>(200, 10 * mebibyte);
    p2p::Uplink uplink;
    Instant now;
};

} // namespace

TEST_CASE_METHOD(Line, "an uplink that two buyers fill serves few at a time") {
    auto const [used, places] = run_for(120);
    CHECK(used == 1);
    CHECK(places < 2.5);
}

TEST_CASE_METHOD(Line, "an uplink serves as many slow buyers as it takes to fill it") {
    std::ranges::fill(readers, capacity / GENERATE(5, 20, 100));
    run_for(10);
    CHECK(run_for(120).first > 0.9);
}

TEST_CASE_METHOD(Line, "buyers who read next to nothing cannot keep the places from one who would") {
    if (GENERATE(false, true)) {
        run_for(60);
    }
    std::fill_n(readers.begin(), 30, GENERATE(0, 1000));
    run_for(10);
    CHECK(run_for(60).first > 0.4);
}

TEST_CASE("a link counts as fast only after megabytes at over a gigabit") {
    p2p::LotPace pace;
    pace.lot_carried(mebibyte, 1ms);
    CHECK_FALSE(pace.is_fast());
    pace.lot_carried(8 * mebibyte, 30ms);
    CHECK(pace.is_fast());
    pace.lot_carried(8 * mebibyte, 200ms);
    CHECK_FALSE(pace.is_fast());
}

TEST_CASE("an unhurried lot takes at most five seconds, and no more than the seller has proved") {
    p2p::LotPace pace;
    CHECK(pace.unhurried_lot(gibibyte, 1, gibibyte) == 0);
    pace.lot_carried(mebibyte, 2s);
    CHECK(pace.unhurried_lot(gibibyte, 1, gibibyte) == 2 * mebibyte);
    CHECK(pace.unhurried_lot(gibibyte, 1, mebibyte) == mebibyte);
    CHECK(pace.unhurried_lot(4 * mebibyte, 2, gibibyte) == mebibyte / 2);
}

TEST_CASE("a buyer that is kept waiting is forgiven about one order a second") {
    p2p::Reputation reputation;
    Pseudonym const member;
    Instant now(1000h);
    reputation.met(now, member);
    while (reputation.allows_order(now, member)) {
    }
    int orders = 0;
    for (auto const end = now + 100s; now < end; now += 10ms) {
        std::ignore = reputation.forgive_a_wait(now, member);
        orders += reputation.allows_order(now, member) ? 1 : 0;
    }
    CHECK(orders > 100);
    CHECK(orders < 125);
}

} // namespace quid::test
