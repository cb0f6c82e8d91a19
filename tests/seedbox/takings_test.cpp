#include "quid/daemon/node/seedbox/store.hpp"
#include "quid/daemon/node/seedbox/takings.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/temp_folder.hpp"

namespace quid::test {

TEST_CASE("Takings count for their window, over restarts and steps of the clock") {
    using std::chrono::days;
    constexpr auto series = node::Takings::Series::torrents_by_date;
    TempFolder const folder;
    node::SeedboxStore store(folder.path());
    auto const note = [&](int day, std::int64_t total) {
        node::Takings(store.database(), series).note({{1, Credits{total}}}, days(day), days(7));
    };
    auto const lately = [&](int day, std::int64_t total) {
        return count(node::Takings(store.database(), series).lately(1, Credits{total}, days(day), days(7)));
    };
    note(100, 10);
    note(103, 30);
    CHECK(lately(106, 30) == 30);
    CHECK(lately(108, 30) == 20);
    CHECK(lately(108, 35) == 25);
    CHECK(lately(111, 30) == 0);

    note(5000, 50);
    note(112, 50);
    CHECK(lately(113, 50) == 20);
    CHECK(lately(120, 50) == 0);

    node::Takings takings(store.database(), series);
    takings.note({}, days(121), days(7));
    CHECK(node::Takings(store.database(), series).is_empty());
}

} // namespace quid::test
