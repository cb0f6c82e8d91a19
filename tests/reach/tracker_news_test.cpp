// What a member sees of the community's tracker, and what still works without it.
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

using Catch::Matchers::Contains;

void await_wait_message(Daemon const& daemon, std::string const& part) {
    auto const message = [&] { return daemon.field(1, "waitMessage").get<std::string>(); };
    std::ignore = eventually([&] { return message().find(part) != std::string::npos; });
    REQUIRE_THAT(message(), Contains(part));
}

} // namespace

TEST_CASE("A torrent shows the member tracker, and says why it has no peers") {
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(100);
    auto const torrent = seller.create(write_noise(seller / "film", 1 << 20));
    seller.quid({"pause", "1"});
    seller.await(1, "state", "paused");
    buyer.quid({"add", torrent, "--budget", "0"});
    await_wait_message(buyer, "quid request " + buyer.field(1, "hashString").get<std::string>());

    auto const row = buyer.field(1, "trackerStats").at(0);
    CHECK(row["isMemberTracker"] == true);
    CHECK(row["lastAnnounceSucceeded"] == true);
    CHECK(row["seederCount"] == 0);
    CHECK(row["leecherCount"] == 1);
    CHECK_THAT(buyer.quid({"show", "1"}), Contains("members") && Contains(bank.address()));
    CHECK(buyer.field(1, "trackerList").get<std::string>().empty());
    CHECK_FALSE(buyer.try_call("torrent-set", {{"trackerRemove", {row["id"]}}}));
    buyer.call("torrent-set", {{"trackerList", ""}});
    CHECK(buyer.field(1, "trackerStats").size() == 1);

    buyer.create(write_noise(buyer / "ordinary", 1 << 10), {"--free"});
    CHECK(buyer.field(2, "trackerStats").empty());
    CHECK(buyer.torrent_count() == 2);
    CHECK(eventually([&] { return buyer.quid_json({"network"})["reach"] == "direct"; }));

    buyer.quid({"settings", "member-tracker-enabled", "off"});
    await_wait_message(buyer, "member-tracker-enabled");
    CHECK(buyer.field(1, "trackerStats").empty());
    seller.quid({"resume", "1"});
    CHECK_FALSE(eventually([&] { return buyer.field(1, "peersConnected") > 0; }, std::chrono::seconds(3)));
    seller.stop();

    bank.stop();
    buyer.quid({"settings", "member-tracker-enabled", "on"});
    await_wait_message(buyer, "tracker cannot be used");
    CHECK(buyer.field(1, "error") == 0);
    CHECK_THAT(buyer.quid({"network"}), Contains("tracker cannot be used"));
}

TEST_CASE("With the tracker down a swarm goes on, and remembered peers work after a restart") {
    // Without an arbiter nobody trades, so it must not go down with the tracker.
    SeparateArbiter const arbiter;
    LocalCommunity bank({.arbiter = &arbiter});
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(1000);
    auto const film = write_noise(seller / "film", 12 << 20);
    buyer.quid({"add", seller.create(film, {"--price", "1024"}), "--budget", "4"});
    buyer.await(1, "spent", 4);
    REQUIRE(payments_settle({&seller, &buyer}));

    bank.stop();
    buyer.call("torrent-set", {{"budget", 8}});
    buyer.await(1, "spent", 8);

    seller.restart();
    buyer.restart();
    buyer.call("torrent-set", {{"budget", 20}});
    buyer.await(1, "state", "seeding");
    CHECK(contents_of(buyer.downloads() / "film") == contents_of(film));
}

} // namespace quid::test
