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

TEST_CASE("What was due by a time that another process stored is done before any request") {
    Court court;
    auto const trade = court.buy(EncryptedLot(1));
    court.missing_after(court.claiming(trade));
    must(arbiter::open_store(court.store_file()))->set_clock(Court::deadline);
    court.now = GENERATE(Court::start, Court::deadline);
    court.require_final(trade.show(0), "no claim");
    REQUIRE(court.states(trade).empty());
}

TEST_CASE("A request waits for one batch of the claims that fall due together, and finds its own up to date") {
    Court court;
    auto const trade = court.buy(EncryptedLot(3, {1}));
    court.resolve(trade);
    auto const half_made = court.buy(EncryptedLot(1));
    court.missing_after(court.claiming(half_made));
    auto const store = must(arbiter::open_store(court.store_file()));
    auto copy = store->find(trade.id()).value();
    copy.id = {};
    copy.terms.deadline -= 1h;
    store->transact([&] {
        for (std::size_t i = 0; i < 3 * arbiter::changes_per_transaction; ++i) {
            ++copy.id.bytes.back();
            store->save(copy);
        }
    });
    auto const undecided = [&] { return static_cast<std::size_t>(store->usage_of(copy.opener).undecided); };

    court.now = Court::complaints_end;
    court.require_final(trade.complain(1), "the complaint window has ended");
    REQUIRE(undecided() == 2 * arbiter::changes_per_transaction);
    // This one's turn has not come either.
    court.require_final(half_made.show(0), "no claim");
    REQUIRE(undecided() == arbiter::changes_per_transaction);
    REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::awarded});
    REQUIRE(undecided() == 0);
}

} // namespace quid::test
