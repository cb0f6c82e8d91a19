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

class TrackerApart final : public OperatorServer {
public:
    explicit TrackerApart(LocalCommunity const& bank) : OperatorServer("tracker") {
        quid({"tracker", "init", "--listen", address()});
        quid({"tracker", "join", bank.link()});
        start();
        bank.quid({"bank", "tracker", dir() / "tracker.txt"});
    }
};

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

    CHECK(buyer.torrent_count() == 1);
    CHECK_THAT(buyer.quid_json({"network"})["tracker"].get<std::string>(), Contains(bank.address()));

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
    CHECK_THAT(buyer.quid({"network"}), Contains("Trouble with the community's tracker"));
}

TEST_CASE("An ordinary torrent goes to the member tracker only while it is paid, and never if it is private") {
    LocalCommunity bank;
    auto& member = bank.add_member(0);
    auto const is_announced = [&](int id) {
        auto const rows = member.field(id, "trackerStats");
        return !rows.empty() && rows.back()["isMemberTracker"] == true && rows.back()["seederCount"] == 1;
    };
    member.create(write_noise(member / "free", 1000), {"--free"});
    member.create(write_noise(member / "priority", 1000), {"--free"});
    member.quid({"set", "2", "--price", "10", "--free-rate", "10"});
    member.create(write_noise(member / "private", 1000),
                  {"--free", "--private", "--tracker", fmt::format("http://127.0.0.1:{}/announce", free_port())});
    CHECK(member.try_quid({"set", "3", "--price", "10"}).status == 1);
    member.create(write_noise(member / "paid", 1000), {"--free"});
    member.quid({"set", "4", "--price", "10"});
    REQUIRE(eventually([&] { return is_announced(4); }));
    CHECK(member.field(1, "trackerStats").empty());
    CHECK(member.field(2, "trackerStats").empty());
    CHECK(member.field(3, "trackerStats").size() == 1);
}

TEST_CASE("With the tracker down a swarm goes on, and remembered peers work after a restart") {
    // After a start a wallet must hear from its bank, so that must not go down with the tracker.
    LocalCommunity bank;
    TrackerApart tracker(bank);
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(1000);
    auto const film = write_noise(seller / "film", 12 << 20);
    buyer.quid({"add", seller.create(film, {"--price", "1024"}), "--budget", "4"});
    buyer.await(1, "spent", 4);
    CHECK_THAT(buyer.quid({"network"}), Contains(tracker.address()));

    tracker.stop();
    buyer.call("torrent-set", {{"budget", 8}});
    buyer.await(1, "spent", 8);

    seller.restart();
    buyer.restart();
    buyer.call("torrent-set", {{"budget", 20}});
    buyer.await(1, "state", "seeding");
    CHECK(contents_of(buyer.downloads() / "film") == contents_of(film));
    CHECK(eventually([&] { return buyer.quid({"network"}).find("Trouble") != std::string::npos; }));
}

} // namespace quid::test
