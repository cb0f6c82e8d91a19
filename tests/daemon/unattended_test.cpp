#include "common.hpp"

namespace quid::test {
namespace {

/// A hook that appends its environment's details to a file, which this returns.
std::filesystem::path install_hook(Daemon const& daemon, std::string const& event) {
    auto const script = write_text(daemon / (event + " hook"),
                                   "#!/bin/sh\nprintf '%s|%s|%s\\n' \"$TR_TORRENT_NAME\" \"$TR_TORRENT_LABELS\" "
                                   "\"$(ls \"$TR_TORRENT_DIR\")\" >> \"$0.log\"\n");
    permissions(script, std::filesystem::perms::owner_all);
    daemon.quid({"settings", "script-torrent-" + event + "-filename", script});
    return write_text(script.string() + ".log", "");
}

std::string states_in(Daemon const& daemon) {
    std::string states;
    for (auto const& torrent : daemon.quid_json({"list"})) {
        states += torrent["state"].get<std::string>() + ' ';
    }
    return states;
}

} // namespace

TEST_CASE("The queue starts torrents in its order") {
    Daemon daemon;
    daemon.quid({"settings", "download-queue-size", "1"});
    for (auto const* const name : {"a", "b", "c"}) {
        add_unseeded(daemon, name);
    }
    auto const reaches = [&](char const* states) { return eventually([&] { return states_in(daemon) == states; }); };
    REQUIRE(reaches("waiting queued queued "));
    daemon.quid({"queue", "top", "c"});
    REQUIRE(reaches("queued queued waiting "));
    daemon.quid({"queue", "up", "b"});
    daemon.restart(SIGKILL);
    CHECK(daemon.field(1, "queuePosition") == 2);
    daemon.quid({"pause", "c"});
    REQUIRE(reaches("queued waiting paused "));
    daemon.quid({"resume", "--now", "a"});
    REQUIRE(reaches("waiting waiting paused "));
}

TEST_CASE("Seeding stops at its limit, and the hooks run once each") {
    Daemon seeder;
    Daemon leecher;
    auto const done_seeding = install_hook(seeder, "done-seeding");
    auto const done = install_hook(leecher, "done");
    auto const torrent = seeder.create(write_noise(seeder / "shared/$(rm x); a", 500'000));
    seeder.call("session-set", {{"seedRatioLimit", 1}, {"seedRatioLimited", true}});
    seeder.await(1, "state", "seeding");
    leecher.quid({"add", torrent, "--peer", seeder.peer(), "--label", "tv", "--label", "hd", "--wait"});
    seeder.await(1, "state", "finished");
    CHECK(seeder.field(1, "uploadRatio") == 1);
    CHECK(eventually([&] { return read_text(done_seeding) == "$(rm x); a||$(rm x); a\n"; }));

    seeder.quid({"resume", "1"});
    CHECK(seeder.field(1, "seedRatioMode") == 2);
    seeder.quid({"set", "1", "--idle-time", "0m"});
    seeder.await(1, "state", "finished");
    leecher.restart(SIGKILL);
    leecher.quid({"recheck", "1"});
    leecher.quid({"set", "1", "--seed-time", "0m"});
    leecher.await(1, "state", "finished");
    CHECK(read_text(done) == "$(rm x); a|tv,hd|$(rm x); a\n");
}

TEST_CASE("A watched file that starts empty, fills slowly or is renamed into place is added once") {
    Daemon daemon;
    auto const log = install_hook(daemon, "added");
    auto const folder = daemon / "watch";
    auto const torrent = [](char const* name) { return hand_made_torrent(name, {{{"file"}, name}}); };
    write_text(folder / "empty.torrent", "");
    write_text(folder / "slow.TORRENT", torrent("slow").substr(0, 30));
    write_text(folder / "renamed.torrent.part", torrent("renamed"));
    daemon.quid({"settings", "watch-dir", folder});
    REQUIRE(eventually([&] { return daemon.process().err().find("slow.TORRENT") != std::string::npos; }));
    CHECK(daemon.torrent_count() == 0);

    write_text(folder / "empty.torrent", torrent("empty"));
    write_text(folder / "slow.TORRENT", torrent("slow"));
    rename(folder / "renamed.torrent.part", folder / "renamed.torrent");
    REQUIRE(eventually([&] { return daemon.torrent_count() == 3; }));
    REQUIRE(eventually([&] {
        return exists(folder / "empty.torrent.added") && exists(folder / "slow.TORRENT.added") &&
               exists(folder / "renamed.torrent.added");
    }));

    daemon.quid({"remove", "all"});
    daemon.restart(SIGKILL);
    write_text(folder / "last.magnet", "magnet:?dn=last&xt=urn:btih:" + std::string(40, 'a') + "\r\n");
    REQUIRE(eventually([&] { return read_text(log).find("last") != std::string::npos; }));
    CHECK(daemon.torrent_count() == 1);
    CHECK(std::ranges::count(read_text(log), '\n') == 4);
}

TEST_CASE("Data that goes missing is not downloaded again until the user asks") {
    Daemon seeder;
    Daemon const daemon;
    auto const data = write_sample_folder(seeder / "data");
    daemon.quid({"add", seeder.create(data), "--peer", seeder.peer(), "--wait"});
    remove_all(daemon.downloads() / "data");
    daemon.quid({"pause", "1"});
    daemon.quid({"resume", "1"});
    daemon.await(1, "waitReason", "data-missing");
    CHECK(daemon.field(1, "error") == 3);
    CHECK(std::filesystem::is_empty(daemon.downloads()));
    daemon.quid({"recheck", "1"});
    daemon.await(1, "downloadedEver", 2 * sample_folder_size);
    daemon.await(1, "state", "seeding");
    CHECK(contents_of(daemon.downloads() / "data") == contents_of(data));
}

} // namespace quid::test
