// The tracker's client in a daemon whose clock is set.
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/harness/wrong_clock.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

bool comes_to_count_seeders(Daemon const& daemon, int torrent, int seeders) {
    return eventually([&] {
        auto const rows = daemon.field(torrent, "trackerStats");
        return !rows.empty() && rows.back().at("seederCount") == seeders;
    });
}

} // namespace

TEST_CASE("A daemon goes on announcing after its clock is set back") {
    LocalCommunity bank;
    auto& member = bank.add_member(0);
    auto const clock = write_text(member / "clock", "+0");
    member.stop();
    member.start(with_clock_in(clock));
    member.create(write_noise(member / "first", 1000));
    member.create(write_noise(member / "second", 2000));
    member.quid({"pause", "2"});
    REQUIRE(comes_to_count_seeders(member, 1, 1));
    auto const announced = [&] { return member.field(1, "trackerStats").back().at("lastAnnounceTime").get<int>(); };
    auto const before = announced();

    write_text(clock, "-2h");
    // A tracker that has restarted needs the pass and the whole list again.
    bank.stop();
    bank.start();
    REQUIRE(eventually([&] {
        member.quid({"reannounce", "1"});
        return announced() < before - 3600;
    }));
    member.quid({"resume", "2"});
    CHECK(comes_to_count_seeders(member, 2, 1));
    CHECK(comes_to_count_seeders(member, 1, 1));
}

} // namespace quid::test
