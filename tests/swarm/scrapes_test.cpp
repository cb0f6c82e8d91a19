#include "fake_trackers.hpp"

#include "quid/daemon/node/scrapes/agenda.hpp"
#include "quid/daemon/node/scrapes/book.hpp"
#include "quid/daemon/node/scrapes/messages.hpp"
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

/// Adds a link whose hash repeats the digit, and returns the hash.
std::string add_tracked(Daemon const& daemon, char digit, std::string const& tracker, bool paused = false) {
    std::string hash(40, digit);
    daemon.call("torrent-add",
                {{"filename", "magnet:?xt=urn:btih:" + hash}, {"trackerAdd", {tracker}}, {"paused", paused}});
    return hash;
}

Json await_scrape(Daemon const& daemon, Json const& id) {
    REQUIRE(eventually([&] { return daemon.field(id, "trackerStats").at(0).at("hasScraped") == true; }));
    return daemon.field(id, "trackerStats").at(0);
}

} // namespace

TEST_CASE("A tracker's URL for scrapes follows from its path alone") {
    CHECK(node::scrape_url("http://announce.example/announce") == "http://announce.example/scrape");
    CHECK(node::scrape_url("https://t.example/KEY/announce.php?a=/announce") ==
          "https://t.example/KEY/scrape.php?a=/announce");
    CHECK(node::scrape_url("https://t.example/announce/KEY") == "https://t.example/scrape/KEY");
    CHECK(node::scrape_url("http://announce.example/a").empty());
    CHECK(node::scrape_url("udp://t.example:1") == "udp://t.example:1");
    CHECK(node::tracker_host("https://me:secret@T.example:8/a@b") == "t.example");
    CHECK(node::tracker_host("udp://[::1]:80") == "::1");
    CHECK(node::has_usual_tracker_path("http://localhost/announce?key=%20"));
    CHECK_FALSE(node::has_usual_tracker_path("http://localhost/admin/announce"));
    CHECK_FALSE(node::has_usual_tracker_path("http://localhost/announce/../admin"));
    CHECK_FALSE(node::has_usual_tracker_path("http://localhost/announce/%2e%2e/admin"));
}

TEST_CASE("A scrape's answer is held within bounds") {
    auto const answer = must(node::parse_scrape_answer(
        "d5:filesd1:ad8:completei99999999999e10:incompletei-7ee1:bi1ee5:flagsd20:min_request_intervali999999999eee"));
    REQUIRE(answer.swarms.size() == 1);
    CHECK(answer.swarms.at("61").seeders == INT32_MAX);
    CHECK(answer.swarms.at("61").downloaders == -1);
    CHECK(answer.least_pause == std::chrono::hours(24));
    require_refused(node::parse_scrape_answer("<html>"), "not a tracker's");
    require_refused(node::parse_scrape_answer("d14:failure reason4:no\x1b!e"), "no\uFFFD!");
}

TEST_CASE("Five thousand torrents are scraped at a pace, and a dead tracker rests") {
    std::string const good = "http://good.example/announce";
    std::string const by_udp = "udp://udp.example:1";
    std::string const dead = "http://dead.example/announce";
    node::ScrapeAgenda agenda;
    for (int torrent = 0; torrent < 5000; ++torrent) {
        for (auto const& url : {good, by_udp, dead}) {
            agenda.add(url, torrent, false);
        }
    }
    std::map<std::string, int> requests;
    std::map<std::string, std::set<std::int64_t>> scraped;
    for (int second = 0; second < 1000; ++second) {
        node::ScrapeAgenda::Time const now(std::chrono::seconds{second});
        while (auto const batch = agenda.take(now)) {
            ++requests[batch->url];
            scraped[batch->url].insert(batch->torrents.begin(), batch->torrents.end());
            agenda.finish(batch->url, batch->url != dead, now);
        }
    }
    CHECK(scraped[good].size() == 5000);
    CHECK(requests[good] == 100);
    CHECK(requests[by_udp] == 109);
    CHECK(requests[dead] == 5);
}

TEST_CASE("A paused torrent is not scraped for the time that it ran in another client") {
    node::Torrent torrent;
    torrent.record.run = node::RunChoice::paused;
    torrent.totals.seeding = std::chrono::days(9);
    CHECK_FALSE(node::next_scrape(torrent, {}, "http://t.example/announce", {}));
    torrent.totals.has_run = true;
    CHECK(node::next_scrape(torrent, {}, "http://t.example/announce", {}));
}

TEST_CASE("Trackers are scraped, but not told of a torrent that was never started") {
    using Habit = FakeHttpTracker::Habit;
    FakeHttpTracker usual;
    FakeHttpTracker single(Habit::answers_first_hash);
    FakeHttpTracker refusing(Habit::refuses);
    FakeUdpTracker const by_udp;
    Daemon daemon;
    daemon.call("session-set", {{"download-queue-enabled", false}});
    auto const never_started = add_tracked(daemon, '1', usual.url(), true);
    std::vector const paused{add_tracked(daemon, '2', usual.url()), add_tracked(daemon, '3', usual.url()),
                             add_tracked(daemon, '4', single.url()), add_tracked(daemon, '5', single.url())};
    auto const over_udp = add_tracked(daemon, '6', by_udp.url());
    auto const refused = add_tracked(daemon, '7', refusing.url());
    auto const odd_path = add_tracked(daemon, '8', usual.url("/admin/announce?passkey=k"));
    REQUIRE(eventually([&] { return daemon.field(odd_path, "secondsDownloading") > 0; }));
    daemon.quid({"pause", "all"});
    daemon.restart();

    for (auto const& hash : paused) {
        auto const stats = await_scrape(daemon, hash);
        CHECK(stats.at("lastScrapeSucceeded") == true);
        CHECK(stats.at("seederCount") == 7);
        CHECK(stats.at("downloadCount") == 42);
        CHECK(stats.at("nextScrapeTime").get<std::int64_t>() - stats.at("lastScrapeTime").get<std::int64_t>() > 1700);
        CHECK(daemon.field(hash, "swarmSeeders") == 7);
        CHECK(daemon.field(hash, "swarmLeechers") == 3);
    }
    CHECK(usual.largest_scrape() == 2);
    CHECK(daemon.field(2, "trackerHost") == "127.0.0.1");
    CHECK(daemon.quid({"show", "2"}).find("0 connected, 7 in the swarm") != std::string::npos);

    auto const udp_stats = await_scrape(daemon, over_udp);
    CHECK(udp_stats.at("seederCount") == 11);
    CHECK(udp_stats.at("downloadCount") == 12);
    CHECK(udp_stats.at("leecherCount") == 13);

    CHECK(await_scrape(daemon, refused).at("lastScrapeResult") == "go away");
    CHECK(daemon.field(refused, "error") == 0);
    CHECK(await_scrape(daemon, odd_path).at("lastScrapeSucceeded") == false);
    CHECK_FALSE(usual.has_heard_of(odd_path));
    CHECK_FALSE(usual.has_heard_of(never_started));
    CHECK(daemon.field(never_started, "swarmSeeders").is_null());

    daemon.quid({"settings", "scrape-paused-torrents-enabled", "off"});
    daemon.restart();
    daemon.quid({"resume", "3"});
    await_scrape(daemon, 3);
    CHECK(daemon.field(2, "trackerStats").at(0).at("lastScrapeStartTime") == 0);
}

TEST_CASE("Availability counts our pieces and those of connected peers") {
    Daemon seeder;
    Daemon const partial;
    auto const data = write_noise(seeder / "data", 16 << 14);
    auto const torrent = seeder.create(data, {"--piece-size", "16K"});
    copy_part(data, partial.downloads(), 0, 4 << 14);
    partial.quid({"add", torrent, "--down", "1"});
    partial.await(1, "copies", 0.25);
    partial.quid({"set", "1", "--peer", seeder.peer()});
    partial.await(1, "seedsConnected", 1);
    CHECK(partial.field(1, "copies") >= 1.25);
    CHECK(seeder.field(1, "copies").is_null());
}

} // namespace quid::test
