#include "quid/tests/support/catch.hpp"

#include "quid/daemon/node/patron/store.hpp"
#include "quid/tests/support/temp_folder.hpp"

namespace quid::test {

TEST_CASE("What a patron has spent counts for one period, wherever the clock is set") {
    constexpr Duration period = std::chrono::days(1);
    TempFolder const folder;
    auto store = must(node::PatronStore::open(folder / node::patron_file));
    Instant now(std::chrono::days(20'000));
    std::ignore = store.reserve(now, Credits{8});
    using Fate = p2p::Wage::Fate;
    p2p::WageReport const report{.wages = {{{}, Credits{1}, Fate::paid},
                                           {{}, Credits{2}, Fate::undecided},
                                           {{}, Credits{4}, Fate::undelivered}}};
    store.settle(now, store.reserve(now, Credits{7}), {}, report);

    Duration const step = std::chrono::days(GENERATE(-400, 400));
    now += step;
    // A step back while the daemon was stopped is not known.
    store.follow_clock(now, std::max(step, Duration()));
    store.tidy(now, period);
    CHECK(count(store.spent_since(now - period)) == 11);
    CHECK(count(store.earned_since(now - period).at({})) == 3);
    CHECK(count(store.spent_since(now)) == 0);
}

} // namespace quid::test
