// Money in unattended use, with a real bank.
#include "common.hpp"

#include "quid/tests/local_community/community.hpp"

namespace quid::test {
namespace {

/// At the standard price, a MiB costs a credit.
constexpr std::size_t a_credit = 1 << 20;

struct SmallMarket {
    LocalCommunity bank;
    MemberDaemon& seller = bank.add_member(0);
    MemberDaemon& buyer = bank.add_member(100);

    std::filesystem::path offer(std::string const& name, std::size_t bytes, CommandLine const& options = {}) {
        return seller.create(write_noise(seller / name, bytes), options);
    }
    void require_bought(int id, std::string const& name, int credits) {
        buyer.await(id, "state", "seeding");
        REQUIRE(contents_of(buyer.downloads() / name) == contents_of(seller / name));
        REQUIRE(payments_settle({&seller, &buyer}));
        buyer.await(id, "spent", credits);
    }
};

} // namespace

TEST_CASE("Bought pieces are forced to the disk, also in a file that was renamed") {
    SmallMarket market;
    auto& buyer = market.buyer;
    auto const flushes = buyer / "flushes";
    buyer.stop();
    buyer.start({"env", std::string("LD_PRELOAD=") + QUID_FAULTS, "ASAN_OPTIONS=verify_asan_link_order=0",
                 "QUID_FLUSHES=" + flushes.string()});
    buyer.add(market.offer("film", 2 * a_credit), market.seller, {"--paused"});
    buyer.quid({"rename", "1", "movie"});
    buyer.quid({"resume", "1"});
    buyer.await(1, "state", "seeding");
    CHECK(eventually([&] { return read_text(flushes).find(buyer.downloads() / "movie") != std::string::npos; }));
}

TEST_CASE("quid show tells what a torrent has bought") {
    SmallMarket market;
    auto& buyer = market.buyer;
    buyer.add(market.offer("film", 2 * a_credit), market.seller);
    market.require_bought(1, "film", 2);
    auto const events = buyer.quid_json({"show", "1"})["events"];
    REQUIRE_FALSE(events.empty());
    CHECK(events == buyer.field(1, "events"));
    CHECK(events.back()["isWarning"] == false);
    CHECK(std::abs(events.back()["time"].get<std::time_t>() - std::time(nullptr)) < 600);
    CHECK_THAT(buyer.quid({"show", "1"}), Contains("Bought 2.0 MiB from") && Contains("for 2 credits."));
}

TEST_CASE("The cost that the daemon quotes is what is paid, and its budget is the one that it allows") {
    SmallMarket market;
    auto& buyer = market.buyer;
    write_noise(market.seller / "album" / "1.flac", 3 * a_credit);
    write_noise(market.seller / "album" / "2.flac", 5 * a_credit);
    auto const torrent = market.seller.create(market.seller / "album");
    CHECK(inspected(torrent)["cost"] == 8);

    Json const choices{{"filename", torrent}, {"files-unwanted", {1}}, {"maxPrice", 2048}};
    auto const quote = buyer.call("torrent-cost", choices);
    CHECK(quote["bytes"] == 3 * a_credit);
    CHECK(quote["price"] == 1024);
    CHECK(quote["cost"] == 3);
    buyer.call("torrent-add", choices);
    buyer.await(1, "budget", quote["budget"]);
    buyer.call("torrent-set", {{"ids", 1}, {"peers", {market.seller.peer()}}});
    buyer.await(1, "state", "seeding");
    buyer.await(1, "spent", 3);

    CHECK(buyer.call("torrent-cost", {{"id", 1}})["cost"] == 0);
    CHECK(buyer.call("torrent-cost", {{"id", 1}, {"files-wanted", "all"}})["cost"] == 5);
    CHECK(buyer.field(1, "wanted") == Json{1, 0});
    buyer.call("session-set", {{"default-budget", 2}});
    CHECK(buyer.call("torrent-cost", choices)["budget"] == 2);
    CHECK(buyer.call("torrent-cost", choices)["uncappedBudget"] == quote["budget"]);
    CHECK(buyer.call("torrent-cost", {{"filename", market.offer("gift", a_credit, {"--free"})}}) ==
          Json{{"bytes", a_credit}, {"price", nullptr}, {"cost", 0}, {"budget", 0}});
}

TEST_CASE("Prices change while seeding, and each limit on spending says that it is the one") {
    SmallMarket market;
    auto& buyer = market.buyer;
    buyer.call("session-set", {{"default-budget", 2}, {"label-caps", {{"tv", 4}}}, {"daily-cap", 6}});
    buyer.add(market.offer("film", 8 * a_credit, {"--price", "2048"}), market.seller, {"--label", "tv"});
    auto const stops = [&](char const* reason, int spent) {
        buyer.await(1, "spent", spent);
        buyer.await(1, "waitReason", reason);
        CHECK(buyer.field(1, "boughtBytes") <= spent * a_credit);
        CHECK_THAT(buyer.quid({"list"}), Contains(buyer.field(1, "waitMessage")));
    };
    stops("price-above-limit", 0);
    require_one_line(market.seller.try_quid({"set", "1", "--free-rate", "50"}), "only for ordinary");
    CHECK(buyer.field(1, "peers").at(0)["price"] == 2048);
    market.seller.quid({"set", "1", "--price", "1024"});
    stops("budget-used", 2);
    buyer.quid({"set", "1", "--budget", "20"});
    stops("spending-cap", 4);
    buyer.quid({"set", "1", "--label", "none"});
    stops("spending-cap", 6);
    CHECK(buyer.call("session-stats")["spentToday"] == 6);
    buyer.quid({"settings", "daily-cap", "none"});
    market.require_bought(1, "film", 8);

    CHECK(buyer.field(1, "downloadedEver") == 8 * a_credit);
    CHECK(buyer.field(1, "pieceOrigins") == std::string(buyer.field(1, "pieceCount"), '$'));
    market.seller.restart(SIGKILL);
    CHECK(market.seller.field(1, "earned") == 8);
    CHECK(market.seller.field(1, "uploadRatio") == 1);
    market.seller.quid({"set", "1", "--ratio", "1"});
    market.seller.await(1, "state", "finished");
    market.seller.quid({"remove", "1"});
    CHECK(market.seller.call("session-stats")["cumulative-stats"]["earned"] == 8);
}

TEST_CASE("Paid bytes count in rates, speed limits and each peer's figures") {
    SmallMarket market;
    market.seller.call("session-set", {{"speed-limit-up", 1000}, {"speed-limit-up-enabled", true}});
    auto const began = wall_clock();
    market.buyer.add(market.offer("film", 40 * a_credit), market.seller);
    REQUIRE(
        eventually([&] { return market.buyer.field(1, "rateDownload") > 0 && market.seller.field(1, "earned") > 0; }));
    auto const peer = market.seller.field(1, "peers").at(0);
    CHECK(peer["trade"] == "selling");
    CHECK(peer["earned"] > 0);
    CHECK(market.buyer.field(1, "peers").at(0)["trade"] == "buying");
    REQUIRE(eventually([&] { return market.buyer.field(1, "boughtBytes") > 2 * a_credit; }));
    // The limit allows a burst of three seconds' worth.
    CHECK(market.buyer.field(1, "boughtBytes") < 1000 * (wall_clock() - began + std::chrono::seconds(4)).count());
}

TEST_CASE("Priority mode serves everyone slowly, and sells speed to a member with a budget") {
    SmallMarket market;
    auto const torrent = market.offer("film", 20 * a_credit, {"--free"});
    market.seller.quid({"set", "1", "--free-rate", "50"});
    CHECK(market.seller.field(1, "mode") == "priority");
    Daemon const stranger;
    auto const began = wall_clock();
    stranger.quid({"add", torrent, "--peer", market.seller.peer()});
    market.buyer.add(torrent, market.seller);
    REQUIRE(eventually([&] { return stranger.field(1, "freeBytes") > 0 && market.buyer.field(1, "freeBytes") > 0; }));
    CHECK(market.buyer.field(1, "spent") == 0);

    market.buyer.quid({"set", "1", "--budget", "30"});
    market.buyer.await(1, "state", "seeding");
    CHECK(contents_of(market.buyer.downloads() / "film") == contents_of(market.seller / "film"));
    CHECK(market.buyer.field(1, "boughtBytes") > 10 * a_credit);
    CHECK(market.seller.field(1, "givenBytes") < 50 * (wall_clock() - began + std::chrono::seconds(8)).count());
}

TEST_CASE("With its data drive missing the daemon buys nothing, and goes on when it returns") {
    SmallMarket market;
    auto& buyer = market.buyer;
    buyer.add(market.offer("film", 8 * a_credit), market.seller, {"--budget", "3"});
    buyer.await(1, "spent", 3);
    buyer.await(1, "waitReason", "budget-used");
    buyer.stop();
    rename(buyer.downloads(), buyer / "unplugged");
    create_directory(buyer.downloads()); // as the bare mount point

    buyer.start();
    buyer.quid({"set", "1", "--budget", "50"});
    CHECK(buyer.field(1, "waitReason") == "data-missing");
    buyer.quid({"add", market.offer("other", a_credit), "--save", buyer / "elsewhere", "--peer", market.seller.peer(),
                "--wait"});
    CHECK(buyer.field(1, "spent") == 3);
    CHECK(std::filesystem::is_empty(buyer.downloads()));

    rename(buyer / "unplugged", buyer.downloads());
    market.require_bought(1, "film", 8);
}

TEST_CASE("The v1 and v2 links of a hybrid give one torrent, paid once") {
    SmallMarket market;
    auto& buyer = market.buyer;
    auto const facts = inspected(market.offer("film", 4 * a_credit, {"--hybrid"}));
    CommandLine links{"magnet:?xt=urn:btih:" + facts["hash"].get<std::string>(),
                      "magnet:?xt=urn:btmh:1220" + facts["hash_v2"].get<std::string>()};
    if (GENERATE(false, true)) {
        std::swap(links[0], links[1]);
    }
    buyer.quid({"add", links[0]});
    buyer.quid({"add", links[1], "--save", buyer / "second copy"});
    CHECK(buyer.torrent_count() == 2);
    buyer.quid({"set", "all", "--peer", market.seller.peer()});
    REQUIRE(eventually([&] { return buyer.torrent_count() == 1; }));
    market.require_bought(1, "film", 4);

    buyer.restart();
    for (auto const& link : links) {
        CHECK_THAT(buyer.quid({"add", link}), Contains("already torrent 1"));
    }
    CHECK(buyer.field(1, "hashString") == facts["hash"]);
    CHECK(buyer.credits("spent") == 4);
    CHECK(std::filesystem::is_empty(buyer / "second copy"));
}

} // namespace quid::test
