#include "common.hpp"

#include "quid/daemon/http/client.hpp"

namespace quid::test {
namespace {

/// Speaks HTTP to a daemon, as other programs do.
struct PlainCaller {
    explicit PlainCaller(Daemon const& daemon)
        : access(must(rpc::read_access(daemon.dir()))), url(must(http::Url::parse(access.url))) {}

    http::Response send(std::string method, std::string body, http::Headers headers = {}) {
        headers.emplace_back("Authorization", "Basic " + to_base64(as_bytes(access.user + ':' + access.password)));
        headers.emplace_back("X-Transmission-Session-Id", session);
        return must(
            client.send(url, {.method = std::move(method), .headers = std::move(headers), .body = std::move(body)}));
    }
    void log_in() {
        auto const response = send("GET", "");
        REQUIRE(response.status == 409);
        session = http::header(response.headers, "X-Transmission-Session-Id");
    }
    Json post(std::string body) { return Json::parse(send("POST", std::move(body)).body); }

    rpc::Access access;
    http::Url url;
    http::Client client;
    std::string session;
};

} // namespace

TEST_CASE("The control API admits only its user, by an allowed name") {
    Daemon daemon(Daemon::Start::later);
    daemon.write_settings("rpc-hosts = ['SeedBox.example']");
    daemon.start();
    PlainCaller caller(daemon);
    std::string const close = R"({"method": "session-close"})";

    auto const anonymous = must(caller.client.post(caller.url, close));
    CHECK(anonymous.status == 401);
    CHECK(http::header(anonymous.headers, "WWW-Authenticate").starts_with("Basic"));
    CHECK(must(caller.client.get({false, caller.url.endpoint, "/metrics"})).status == 401);
    CHECK(caller.send("POST", close).status == 409);
    caller.log_in();
    CHECK(caller.send("POST", close, {{"Host", "rebound.example:9091"}}).status == 421);
    CHECK(caller.send("POST", "{}", {{"Host", "seedbox.example:9091"}}).status == 200);
    CHECK(caller.send("GET", "").status == 405);
    caller.access.password.pop_back();
    CHECK(caller.send("POST", close).status == 401);

    auto const before = daemon.quid_json({"remote"});
    CHECK(before["password"].get<std::string>().size() == 32);
    daemon.restart();
    CHECK(daemon.quid_json({"remote"}) == before);
    for (auto const* const file : {"rpc.json", "torrents.db"}) {
        CHECK((status(daemon.dir() / file).permissions() & ~std::filesystem::perms::owner_all) ==
              std::filesystem::perms::none);
    }
}

TEST_CASE("The envelope answers any request, and echoes its tag") {
    Daemon const daemon;
    PlainCaller caller(daemon);
    caller.log_in();
    CHECK(caller.post(R"({"method": "nothing", "tag": 0})") ==
          Json{{"result", "method name not recognized"}, {"arguments", Json::object()}, {"tag", 0}});
    for (std::string const& broken :
         {std::string(), std::string("[1]"), std::string("{\"method\": 5}"), std::string("\xff\xfe"),
          std::string(R"({"method": "torrent-get", "arguments": {"fields": 7}})"),
          R"({"method": "session-get", "tag": )" + std::string(100'000, '[') + std::string(100'000, ']') + '}'}) {
        CHECK(caller.post(broken)["result"] != "success");
    }
    CHECK(caller.post(R"({"method": "session-get"})")["arguments"]["rpc-version"] == 17);
}

TEST_CASE("Torrents are selected by id, hash or recent activity") {
    Daemon const daemon;
    add_unseeded(daemon, "first");
    add_unseeded(daemon, "second");
    auto const names = [&](Json const& ids) {
        return daemon
            .call("torrent-get", {{"ids", ids}, {"fields", {"name", "unheard-of"}}, {"format", "table"}})["torrents"]
            .dump();
    };
    CHECK(names({daemon.field(2, "hashString"), 1, 2, -1, "unknown"}) == R"([["name"],["second"],["first"]])");
    CHECK(names(Json::array()) == R"([["name"]])");
    daemon.call("torrent-remove", {{"ids", 2}});
    CHECK(daemon.call("torrent-get", {{"ids", "recently-active"}, {"fields", {"id"}}}) ==
          Json::parse(R"({"torrents": [{"id": 1}], "removed": [2]})"));
    CHECK(add_unseeded(daemon, "third") == 3);
}

TEST_CASE("What cannot be honoured is refused, and the rest of the request with it") {
    Daemon const daemon;
    add_unseeded(daemon, "sample", {{"files-unwanted", Json::array()}});
    CHECK(daemon.field(1, "wanted") == Json{1, 1});
    auto const refused_choices = Json::parse(R"({
        "bandwidthPriority": 2, "honorsSessionLimits": false, "group": "fast", "nonsense": 1, "files-wanted": [2],
        "price": -1, "budget": -1, "maxPrice": 1.5, "uploadLimit": "fast", "trackerAdd": ["file:///etc/passwd"],
        "trackerRemove": [7], "location": "relative", "seedRatioMode": 3})");
    for (auto const& choice : refused_choices.items()) {
        require_refused(daemon.try_call("torrent-set", {{"labels", {"changed"}}, {choice.key(), choice.value()}}),
                        choice.key());
    }
    require_refused(daemon.try_call("torrent-set", {{"labels", {"a,b"}}}), "commas");
    CHECK(daemon.field(1, "labels").empty());

    auto const refused_settings = Json::parse(R"({
        "rename-partial-files": true, "blocklist-url": "relative", "dht-enabled": true, "version": "5", "rpc-password": "x",
        "encryption": "never", "download-dir": "relative", "peer-port": 70000, "proxy": "gopher://x"})");
    for (auto const& setting : refused_settings.items()) {
        require_refused(daemon.try_call("session-set", {{"daily-cap", 5}, {setting.key(), setting.value()}}),
                        setting.key());
    }
    CHECK(daemon.call("session-get")["daily-cap"].is_null());
    daemon.call("session-set", {{"rename-partial-files", false}, {"dht-enabled", false}});
}

TEST_CASE("Sonarr's requests follow a download from its link to its removal") {
    Daemon seeder;
    Daemon const daemon;
    auto const facts = inspected(seeder.create(write_sample_folder(seeder / "Show.S01E01")));
    PlainCaller sonarr(daemon);
    sonarr.log_in();
    auto const call = [&](char const* method, Json const& arguments) {
        auto reply = sonarr.post(Json{{"method", method}, {"arguments", arguments}}.dump());
        REQUIRE(reply["result"] == "success");
        return reply["arguments"];
    };
    auto const listed = [&] {
        return call(
            "torrent-get",
            {{"fields", split("id hashString name downloadDir totalSize leftUntilDone isFinished eta status "
                              "secondsDownloading secondsSeeding errorString uploadedEver downloadedEver "
                              "seedRatioLimit seedRatioMode seedIdleLimit seedIdleMode fileCount file-count labels",
                              ' ')}})["torrents"];
    };

    auto const session = sonarr.post(R"({"method": "session-get"})")["arguments"];
    CHECK(session["version"].get<std::string>().starts_with("4.0"));
    for (auto const* const key :
         {"seedRatioLimit", "seedRatioLimited", "idle-seeding-limit", "idle-seeding-limit-enabled"}) {
        CHECK(session.contains(key));
    }
    auto const folder = session["download-dir"].get<std::string>() + "/tv-sonarr";
    call("torrent-add",
         {{"filename", facts["magnet"]}, {"paused", false}, {"download-dir", folder}, {"labels", {"tv-sonarr"}}});
    auto const ids = Json::array({facts["hash"]});
    call("torrent-set",
         {{"ids", ids}, {"seedRatioLimit", 0.0}, {"seedRatioMode", 1}, {"seedIdleLimit", 60}, {"seedIdleMode", 1}});
    call("queue-move-top", {{"ids", ids}});
    CHECK(listed()[0].size() == 20);
    CHECK(listed()[0]["totalSize"] == 0);
    CHECK(listed()[0]["errorString"].get<std::string>().empty());

    daemon.quid({"set", "1", "--peer", seeder.peer()});
    REQUIRE(eventually([&] { return listed()[0]["isFinished"] == true && listed()[0]["status"] == 0; }));
    auto const done = listed()[0];
    CHECK(done["leftUntilDone"] == 0);
    CHECK(done["totalSize"] == sample_folder_size);
    CHECK(done["file-count"] == 4);
    auto const content =
        std::filesystem::path(done["downloadDir"].get<std::string>()) / done["name"].get<std::string>();
    CHECK(contents_of(content) == contents_of(seeder / "Show.S01E01"));

    call("torrent-remove", {{"ids", ids}, {"delete-local-data", true}});
    CHECK(listed().empty());
    CHECK(std::filesystem::is_empty(folder));
}

TEST_CASE("Metrics count the torrents and their bytes") {
    Daemon seeder;
    Daemon const daemon;
    daemon.quid({"add", seeder.create(write_sample_folder(seeder / "data")), "--peer", seeder.peer(), "--wait"});
    add_unseeded(daemon, "lonely");
    daemon.await(2, "waitReason", "no-peers");
    PlainCaller scraper(daemon);
    scraper.url.target = "/metrics";
    auto const page = scraper.send("GET", "").body;
    CHECK_THAT(page,
               Contains("quid_torrents{state=\"seeding\"} 1\n") &&
                   Contains("quid_waiting_torrents{reason=\"no-peers\"} 1\n") &&
                   Contains("# TYPE quid_downloaded_bytes_total counter\nquid_downloaded_bytes_total 1000003\n") &&
                   Contains("quid_wallet_credits{part=\"account\"} 0\n"));
}

} // namespace quid::test
