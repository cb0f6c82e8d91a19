#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/harness/wrong_clock.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

TEST_CASE("Setting the clock stops no download and ends no seeding, and dates follow it") {
    Daemon seeder;
    Daemon daemon(Daemon::Start::later);
    auto const clock = write_text(daemon / "clock", "+0");
    daemon.write_settings("speed-limit-down-enabled = true\nspeed-limit-down = 1000\n"
                          "idle-seeding-limit-enabled = true\nidle-seeding-limit = 60");
    daemon.start(with_clock_in(clock));
    auto const download = [&](int id) {
        auto const torrent = seeder.create(write_noise(seeder / std::to_string(id), 1'000'000), {"--free"});
        daemon.quid({"add", torrent, "--peer", seeder.peer()});
        daemon.await(id, "state", "seeding");
    };
    auto const hours_ahead = [&](int id, std::string const& date) {
        return std::lround(static_cast<double>(daemon.field(id, date).get<std::time_t>() - std::time(nullptr)) / 3600);
    };
    auto const own = daemon.create(write_noise(daemon / "own", 1000), {"--free"});
    daemon.await(1, "state", "seeding");
    seeder.quid({"add", own, "--peer", daemon.peer(), "--wait"});
    daemon.await(1, "uploadedEver", 1000);

    write_text(clock, "-5h");
    REQUIRE(eventually([&] { return hours_ahead(1, "activityDate") == -5; }));
    download(2);
    CHECK(hours_ahead(2, "addedDate") == -5);

    write_text(clock, "+5h");
    REQUIRE(eventually([&] { return hours_ahead(1, "activityDate") == 5; }));
    download(3);
    CHECK(daemon.field(1, "state") == "seeding");
}

} // namespace quid::test
