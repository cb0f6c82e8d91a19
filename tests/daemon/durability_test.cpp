#include "common.hpp"

namespace quid::test {
namespace {

/// A request, and how to see that it took effect.
struct DurableStep {
    char const* method;
    Json arguments;
    std::function<bool()> holds;
};

/// Each round has a torrent of its own, whose data is there.
std::vector<DurableStep> steps_of_round(Daemon const& daemon, int round) {
    auto const name = fmt::format("round {}", round);
    write_text(daemon / "here" / name / "one", "1");
    write_text(daemon / "here" / name / "two", "2");
    auto const metainfo = to_base64(as_bytes(hand_made_torrent(name, {{{"one"}, "1"}, {{"two"}, "2"}})));
    auto const hash = daemon.call("torrent-inspect", {{"metainfo", metainfo}})["hash"];
    auto const has = [&daemon, hash](char const* field, Json const& value) {
        return [=, &daemon] { return daemon.field(hash, field) == value; };
    };
    return {{"torrent-add", {{"metainfo", metainfo}, {"download-dir", daemon / "here"}}, has("totalSize", 2)},
            {"torrent-set", {{"ids", hash}, {"budget", round}}, has("ownBudget", round)},
            {"session-set",
             {{"daily-cap", round}},
             [&daemon, round] { return daemon.call("session-get")["daily-cap"] == round; }},
            {"torrent-set-location",
             {{"ids", hash}, {"location", daemon / "there"}, {"move", true}},
             has("downloadDir", daemon / "there")},
            {"torrent-set", {{"ids", hash}, {"labels", {"last"}}}, has("labels", Json{"last"})}};
}

} // namespace

TEST_CASE("A kill or a full disk at any write loses no torrent, setting or data") {
    std::string const kind = GENERATE("kill", "full");
    Daemon daemon(Daemon::Start::later);
    auto const plan = daemon / "fault";
    auto const fired = daemon / "fault.fired";
    CommandLine const with_faults{"env", "LD_PRELOAD=" QUID_FAULTS, "ASAN_OPTIONS=verify_asan_link_order=0",
                                  "QUID_FAULT=" + plan.string()};
    daemon.start(with_faults);
    daemon.create(write_noise(daemon / "old", 1000), {"--label", "kept"});

    int write = 0;
    do {
        INFO(kind << " at write " << ++write);
        auto steps = steps_of_round(daemon, write);
        write_text(plan, fmt::format("{} {}", kind, write));
        steps.erase(std::ranges::find_if(
                        steps, [&](auto const& step) { return !daemon.try_call(step.method, step.arguments); }),
                    steps.end());
        if (kind == "full") {
            REQUIRE(daemon.field(1, "labels") == Json{"kept"});
        }
        daemon.stop(SIGKILL);
        remove(plan);

        daemon.start(with_faults);
        for (auto const& step : steps) {
            INFO(step.method);
            REQUIRE(eventually(step.holds));
        }
        auto const listed = daemon.call("torrent-get", {{"fields", {"id"}}})["torrents"];
        for (auto const& torrent : listed) {
            daemon.await(torrent["id"], "state", "seeding");
        }
        REQUIRE(daemon.field(1, "labels") == Json{"kept"});
        if (listed.size() > 1) {
            auto const folder = std::filesystem::path(daemon.field(listed[1]["id"], "downloadDir").get<std::string>());
            REQUIRE(contents_of(folder / fmt::format("round {}", write)).size() == 2);
            daemon.call("torrent-remove", {{"ids", listed[1]["id"]}});
        }
    } while (remove(fired));
    CHECK(write > 15);
}

TEST_CASE("Totals that have been shown survive a kill in mid-transfer") {
    Daemon seeder;
    Daemon leecher;
    auto const data = write_noise(seeder / "film", 5'000'000);
    leecher.quid({"add", seeder.create(data), "--peer", seeder.peer(), "--down", "300"});
    REQUIRE(eventually([&] { return leecher.field(1, "downloadedEver") > 200'000; }));
    auto const downloaded = leecher.field(1, "downloadedEver");
    leecher.stop(SIGKILL);
    auto const uploaded = seeder.call("session-stats")["cumulative-stats"]["uploadedBytes"];
    seeder.restart(SIGKILL);
    CHECK(uploaded > 0);
    CHECK(seeder.field(1, "uploadedEver") >= uploaded);
    CHECK(seeder.call("session-stats")["cumulative-stats"]["sessionCount"] == 2);
    seeder.stop();

    leecher.start();
    CHECK(leecher.field(1, "downloadedEver") >= downloaded);
    seeder.start();
    leecher.quid({"set", "1", "--down", "none"});
    leecher.await(1, "state", "seeding");
    CHECK(contents_of(leecher.downloads() / "film") == contents_of(data));
}

} // namespace quid::test
