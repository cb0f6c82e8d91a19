// What the daemon makes of requests as other programs send them.
#include "common.hpp"

namespace quid::test {
namespace {

std::vector<std::string> const torrent_changers =
    split("torrent-remove torrent-set torrent-start torrent-start-now torrent-stop torrent-verify torrent-reannounce "
          "torrent-set-location torrent-rename-path queue-move-top queue-move-up queue-move-down queue-move-bottom",
          ' ');

Json all_that_can_change(Daemon const& daemon) {
    return daemon.call("torrent-get",
                       {{"fields", {"id", "name", "editDate", "queuePosition", "downloadDir", "labels"}}});
}

} // namespace

TEST_CASE("A method that changes something refuses an unknown argument by its name") {
    Daemon daemon;
    daemon.create(write_noise(daemon / "a", 20'000));
    daemon.create(write_noise(daemon / "b", 20'000));
    auto const before = all_that_can_change(daemon);
    for (auto const& method : torrent_changers) {
        require_refused(daemon.try_call(method, {{"idz", 2}}),
                        "idz is not an argument of this method: did you mean id");
        require_refused(daemon.try_call(method, {{"ids", Json::array()}, {"arguments", {{"ids", 2}}}}), "arguments");
    }
    for (auto const* const method : {"session-set", "session-close", "torrent-add", "torrent-create",
                                     "torrent-create-cancel", "wallet-join", "wallet-restore"}) {
        require_refused(daemon.try_call(method, {{"unheard-of", 1}}), "unheard-of");
    }
    require_refused(daemon.try_call("torrent-remove", {{"ids", 2}, {"delete_local_data", true}}),
                    "did you mean delete-local-data?");
    CHECK(all_that_can_change(daemon) == before);
    CHECK(daemon.call("torrent-get", {{"fields", {"id"}}, {"unheard-of", 1}})["torrents"].size() == 2);
}

TEST_CASE("A selection that is malformed or empty removes nothing, and id removes one torrent") {
    Daemon daemon;
    for (auto const* const name : {"a", "b", "c"}) {
        daemon.create(write_noise(daemon / name, 20'000));
    }
    auto const remove = [&](Json arguments) {
        arguments["delete-local-data"] = true;
        return daemon.try_call("torrent-remove", arguments);
    };
    for (auto const& malformed : Json::parse(R"([{"ids": null}, {"ids": true}, {"ids": 1.5}, {"ids": {"id": 2}},
            {"ids": [1, null]}, {"ids": [1, [2]]}, {"ids": [{"id": 2}]}, {"id": null}, {"id": "2"}, {"id": [2]},
            {"id": 2, "ids": [1]}, {"id": 4294967298}])")) {
        INFO(malformed.dump());
        require_refused(remove(malformed), "id");
    }
    for (auto const& nobody :
         Json::parse(R"([{"ids": []}, {"ids": ""}, {"ids": "all"}, {"ids": [""]}, {"id": 9}, {"id": -1}])")) {
        must(remove(nobody));
    }
    require_refused(daemon.try_call("torrent-remove", {{"ids", 1}, {"delete-local-data", "false"}}), "true or false");
    REQUIRE(daemon.torrent_count() == 3);

    CHECK(daemon.call("torrent-get", {{"id", 2}, {"fields", {"name"}}})["torrents"].dump() == R"([{"name":"b"}])");
    must(remove({{"id", 2}}));
    CHECK(daemon.torrent_count() == 2);
    CHECK(eventually([&] { return !exists(daemon / "b"); }));
    CHECK((exists(daemon / "a") && exists(daemon / "c")));
}

TEST_CASE("Setting one of the daemon's limits switches it on, unless the request says otherwise") {
    Daemon daemon;
    std::map<std::string, std::string> const switches{{"speed-limit-down", "speed-limit-down-enabled"},
                                                      {"speed-limit-up", "speed-limit-up-enabled"},
                                                      {"seedRatioLimit", "seedRatioLimited"},
                                                      {"idle-seeding-limit", "idle-seeding-limit-enabled"},
                                                      {"download-queue-size", "download-queue-enabled"},
                                                      {"seed-queue-size", "seed-queue-enabled"},
                                                      {"queue-stalled-minutes", "queue-stalled-enabled"}};
    for (auto const& [limit, its_switch] : switches) {
        INFO(limit);
        daemon.call("session-set", {{limit, 5}, {its_switch, false}});
        CHECK(daemon.call("session-get")[its_switch] == false);
        daemon.call("session-set", {{limit, 5}});
        CHECK(daemon.call("session-get")[its_switch] == true);
    }
    daemon.call("session-set", {{"alt-speed-down", 5}, {"alt-speed-up", 5}});
    CHECK(daemon.call("session-get")["alt-speed-active"] == false);

    CHECK_THAT(daemon.quid({"settings", "speed-limit-up", "none"}), Contains("speed-limit-up-enabled  false"));
    daemon.restart(SIGKILL);
    auto const stored = daemon.call("session-get");
    CHECK(stored["speed-limit-up"] == 5);
    for (auto const& [limit, its_switch] : switches) {
        CHECK(stored[its_switch] == (limit != "speed-limit-up"));
    }
    CHECK_THAT(daemon.quid({"settings", "speed-limit-up", "70"}), Contains("speed-limit-up-enabled  true"));
    require_refused(daemon.try_call("session-set", {{"seedRatioLimit", 1}, {"seed-ratio-limit", 2}}), "twice");
}

TEST_CASE("Setting one of a torrent's limits switches it on, unless the request says otherwise") {
    Daemon const daemon;
    for (auto const& row : Json::parse(R"([["downloadLimit", "downloadLimited", true, false],
            ["uploadLimit", "uploadLimited", true, false], ["seedRatioLimit", "seedRatioMode", 1, 0],
            ["seedIdleLimit", "seedIdleMode", 1, 2], ["seedTimeLimit", "seedTimeMode", 1, 0]])")) {
        std::string const limit = row[0];
        std::string const its_switch = row[1];
        INFO(limit);
        auto const id = add_unseeded(daemon, limit, {{limit, 7}});
        CHECK(daemon.field(id, its_switch) == row[2]);
        daemon.call("torrent-set", {{"ids", id}, {limit, 8}, {its_switch, row[3]}});
        daemon.call("torrent-set", {{"ids", id}, {"labels", {"unrelated"}}});
        CHECK(daemon.field(id, its_switch) == row[3]);
        daemon.call("torrent-set", {{"ids", id}, {limit, 8}});
        CHECK(daemon.field(id, its_switch) == row[2]);
        CHECK(daemon.field(id, limit) == 8);
    }
}

TEST_CASE("A list that would cost more than its length is refused at a stated limit") {
    Daemon daemon;
    add_unseeded(daemon, "sample");
    std::vector<std::string> const urls(1001, "http://127.0.0.1:1/announce");
    require_refused(daemon.try_call("torrent-set", {{"trackerAdd", urls}}), "1000 items at most");
    require_refused(daemon.try_call("torrent-set", {{"trackerList", std::string(2001, '\n')}}), "2000 lines at most");
    // A daemon could not start with such a file.
    require_refused(daemon.try_call("session-set", {{"label-caps", {{std::string(2 << 20, 'x'), 1}}}}), "larger than");
    daemon.restart();
}

} // namespace quid::test
