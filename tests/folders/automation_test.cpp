// What programs such as Sonarr are shown.
#include "../files/scenes.hpp"

#include "quid/daemon/http/server.hpp"
#include "quid/daemon/node/torrents/shown_error.hpp"

namespace quid::test {
namespace {

/// Where Sonarr looks for a download.
Path import_path(Daemon const& daemon, int id) {
    std::string name = daemon.field(id, "name");
    std::ranges::replace(name, ':', '_');
    return Path(daemon.field(id, "downloadDir").get<std::string>()) / name;
}

} // namespace

TEST_CASE("A download with a colon in its name is where Sonarr looks, and data under its own name stays there") {
    Pair pair;
    auto& user = pair.user;
    pair.fetch(pair.offer({{"Show: One/e: 1.mkv", noise(1, 2 * piece)}, {"Show: One/nfo", "nfo"}}), {"--wait"});
    CHECK(read_text(import_path(user, 1) / "e: 1.mkv") == noise(1, 2 * piece));
    CHECK(exists(pair.seeder / "1/Show: One/nfo"));

    pair.offer({{"Film: Two.mkv", noise(2, 2 * piece)}});
    write_text(pair / "Film: Two.mkv", "mine");
    write_text(pair / "Film_ Two.mkv", "mine too");
    pair.fetch(pair.seeder.field(2, "magnetLink").get<std::string>(), {"--wait"});
    CHECK(import_path(user, 2) == pair / "Film_ Two (1).mkv");
    CHECK(read_text(import_path(user, 2)) == noise(2, 2 * piece));

    write_text(pair / "Old: Three", noise(3, 2 * piece));
    pair.fetch(pair.offer({{"Old: Three", noise(3, 2 * piece)}}), {"--wait"});
    user.quid({"recheck", "3"});
    user.restart();
    pair.await_seeding(3);
    CHECK(user.field(3, "name") == "Old: Three");
    CHECK(user.field(3, "downloadedEver") == 0);

    user.quid({"remove", "1"});
    pair.fetch(pair.seeder / "created-1.torrent", {"--wait"});
    CHECK(user.field(4, "name") == "Show_ One");
    CHECK(user.field(4, "downloadedEver") == 0);
}

TEST_CASE("Data that is brought after the add is found under the torrent's own name, and in the final folder") {
    Pair pair;
    auto& user = pair.user;
    if (GENERATE(false, true)) {
        user.quid({"settings", "incomplete-dir", user / "incomplete"});
    }
    auto const add_paused = [&](std::string const& name, int id) {
        user.quid({"add", pair.offer({{name + "/e1", noise(id, 2 * piece)}, {name + "/e2", "two"}}), "--paused"});
        user.await(id, "name", "Show_ " + std::to_string(id));
    };
    auto const bring = [&](int id, Path const& folder) {
        auto const name = "Show: " + std::to_string(id);
        create_directories(folder);
        copy(pair.seeder / std::to_string(id) / name, folder / name);
    };
    add_paused("Show: 1", 1);
    bring(1, user / "data");
    user.quid({"move", "1", user / "data", "--already-there"});
    add_paused("Show: 2", 2);
    bring(2, user.downloads());
    user.quid({"recheck", "2"});
    for (int const id : {1, 2}) {
        user.await(id, "leftUntilDone", 0);
        CHECK(user.field(id, "name") == "Show: " + std::to_string(id));
    }

    add_paused("Show: 3", 3);
    write_text(pair / "Show: 3/e1", noise(9, 2 * piece));
    user.quid({"recheck", "3"});
    user.call("torrent-set", {{"ids", 3}, {"peers", {pair.seeder.peer()}}});
    user.quid({"resume", "3"});
    pair.await_seeding(3);
    CHECK(read_text(import_path(user, 3) / "e1") == noise(3, 2 * piece));
    CHECK(read_text(pair / "Show: 3/e1") == noise(9, 2 * piece));
}

TEST_CASE("A tracker's refusal is an error only if no tracker works, and not once the download is complete") {
    std::atomic<bool> good_works = true;
    auto const tracker = must(http::Server::start({}, [&](http::Request const& request) {
        return http::plain_text(200, good_works && request.target.starts_with("/announce/good")
                                         ? "d8:intervali1800e5:peers0:e"
                                         : "d14:failure reason8:not heree");
    }));
    auto const url = [&](std::string_view kind) {
        return fmt::format("http://127.0.0.1:{}/announce/{}", tracker->port(), kind);
    };
    Pair pair;
    auto& user = pair.user;
    user.quid({"add", pair.offer({{"film", noise(1, piece)}})});
    auto const use = [&](std::string const& list) {
        user.call("torrent-set", {{"trackerList", list}});
        user.call("torrent-reannounce");
    };
    use(url("good"));
    REQUIRE(eventually([&] { return user.field(1, "trackerStats")[0]["lastAnnounceSucceeded"] == true; }));
    use(url("good") + "\n\n" + url("bad"));
    REQUIRE(eventually([&] { return user.field(1, "trackerStats")[1]["lastAnnounceTime"] > 0; }));
    CHECK(user.field(1, "errorString").get<std::string>().empty());

    good_works = false;
    REQUIRE(eventually([&] {
        user.call("torrent-reannounce");
        return user.field(1, "error") == 2;
    }));
    CHECK(user.field(1, "errorString") == "not here");
    user.call("torrent-set", {{"peers", {pair.seeder.peer()}}});
    pair.await_seeding(1);
    CHECK(user.field(1, "errorString").get<std::string>().empty());
}

TEST_CASE("A wait for money is an error, and a default budget is close to the cost and follows the files") {
    LocalCommunity bank;
    auto& seller = bank.add_member(0);
    auto& buyer = bank.add_member(100);
    write_noise(seller / "album/a", 5 << 20);
    write_noise(seller / "album/b", 3 << 20);
    auto const torrent = seller.seed(seller / "album");
    CHECK(buyer.call("torrent-cost", {{"filename", torrent}})["budget"] == 10);
    buyer.quid({"settings", "incomplete-dir", buyer / "incomplete"});
    buyer.call("torrent-add",
               {{"filename", torrent}, {"budget", 0}, {"files-unwanted", {1}}, {"peers", {seller.peer()}}});
    buyer.await(1, "error", 3);
    CHECK_THAT(buyer.field(1, "errorString"), Contains("budget is used"));
    buyer.quid({"move", "1", buyer / "incomplete"});
    buyer.quid({"move", "1", buyer / "music"});
    buyer.call("torrent-set", {{"budget", nullptr}});
    buyer.await(1, "state", "seeding");
    CHECK(buyer.field(1, "errorString").get<std::string>().empty());

    buyer.call("torrent-set", {{"files-unwanted", {0}}, {"files-wanted", {1}}});
    REQUIRE(eventually([&] { return buyer.field(1, "haveValid") == 8 << 20; }));
    buyer.await(1, "state", "seeding");
    CHECK(contents_of(buyer / "music/album") == contents_of(seller / "album"));

    // What is bought arrives in its final folder too, and is paid for once.
    buyer.add(seller.seed(write_noise(seller / "film", 2 << 20)), seller, {"--wait"});
    CHECK(contents_of(buyer.downloads() / "film") == contents_of(seller / "film"));
    REQUIRE(payments_settle({&seller, &buyer}));
    CHECK(buyer.field(2, "spent") == 2);
}

TEST_CASE("A wait that usually passes is an error only once it has lasted") {
    node::Torrent torrent;
    torrent.activity = node::Activity::downloading;
    torrent.trade.waiting = p2p::WaitReason::bank_unreachable;
    CHECK(shown_error(torrent).source == api::ErrorSource::none);
    torrent.trade_wait.has_lasted = true;
    CHECK(shown_error(torrent).source == api::ErrorSource::this_machine);
    torrent.trade.waiting = p2p::WaitReason::sellers_busy;
    CHECK(shown_error(torrent).message.empty());
}

TEST_CASE("A seed's idle time outlasts a restart, and begins anew with a pause or an upload") {
    Pair pair;
    auto& seeder = pair.seeder;
    auto const torrent = pair.offer({{"film", noise(1, piece)}});
    seeder.quid({"set", "1", "--idle-time", "60m"});
    auto const idle_until = [&](int seconds) {
        REQUIRE(eventually([&] {
            auto const left = seeder.field(1, "etaIdle");
            return left > 0 && left <= 3600 - seconds;
        }));
    };
    auto const stored = [&] {
        seeder.stop();
        auto const totals = must(node::TorrentStore::open(seeder.dir())).load().at(0).totals;
        seeder.start();
        return totals;
    };
    idle_until(3);
    seeder.restart();
    seeder.await(1, "state", "seeding");
    CHECK(seeder.field(1, "etaIdle") <= 3597);

    pair.fetch(torrent, {"--wait"});
    seeder.await(1, "uploadedEver", piece);
    auto const totals = stored();
    CHECK(totals.idle + std::chrono::seconds(2) <= totals.seeding);
    idle_until(2);
    seeder.quid({"pause", "1"});
    CHECK(stored().idle == Duration());
}

} // namespace quid::test
