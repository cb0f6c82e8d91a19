#include "common.hpp"

#include "quid/daemon/http/server.hpp"

namespace quid::test {

TEST_CASE("An ordinary torrent of any format arrives whole, by file or magnet link") {
    auto const* const format = GENERATE("--v1", "--v2", "--hybrid");
    INFO(format);
    Daemon seeder;
    Daemon by_file;
    Daemon by_link;
    auto const data = write_sample_folder(seeder / "data");
    auto const torrent = seeder.create(data, {format});

    by_file.quid({"add", torrent, "--peer", seeder.peer(), "--wait"});
    CHECK(contents_of(by_file.downloads() / "data") == contents_of(data));
    auto const listed = by_file.quid_json({"list"}).at(0);
    CHECK(listed["progress"] == 1);
    CHECK(listed["free_bytes"] == sample_folder_size);
    CHECK(listed["spent"] == 0);
    CHECK(by_file.field(1, "files").size() == 4);
    CHECK(by_file.field(1, "pieceOrigins") == std::string(by_file.field(1, "pieceCount"), 'f'));

    seeder.stop();
    by_file.restart(SIGKILL);
    by_link.quid({"add", inspected(torrent)["magnet"], "--peer", by_file.peer(), "--wait"});
    CHECK(contents_of(by_link.downloads() / "data") == contents_of(data));
    by_file.stop();
    by_link.restart(SIGKILL);
    by_link.await(1, "state", "seeding");
}

TEST_CASE("A download goes on after both sides restart, from a peer that a tracker named once") {
    Daemon seeder;
    Daemon leecher;
    auto const data = write_noise(seeder / "film", 3'000'000);
    auto tracker = must(http::Server::start({}, [&](http::Request const&) {
        return http::Response{
            200, {}, fmt::format("d8:intervali1800e5:peersld2:ip9:127.0.0.14:porti{}eeee", seeder.peer_port())};
    }));
    leecher.quid({"add", seeder.create(data), "--down", "200", "--tracker",
                  fmt::format("http://127.0.0.1:{}/announce", tracker->port())});
    REQUIRE(eventually([&] { return leecher.field(1, "haveValid") > 180'000; }));
    tracker.reset();
    leecher.stop();
    seeder.stop();

    leecher.start();
    leecher.await(1, "waitReason", "no-peers");
    CHECK(leecher.field(1, "haveValid") > 0);
    leecher.quid({"set", "1", "--down", "none"});
    leecher.restart();
    seeder.start();
    leecher.await(1, "state", "seeding");
    CHECK(contents_of(leecher.downloads() / "film") == contents_of(data));
}

TEST_CASE("Only the chosen files are fetched, until more are chosen") {
    Daemon seeder;
    Daemon leecher;
    auto const data = write_sample_folder(seeder / "data");
    auto const torrent = seeder.create(data, {"--hybrid"});
    SECTION("by option") {
        leecher.quid({"add", torrent, "--only", "2-4", "--high", "4", "--peer", seeder.peer(), "--wait"});
        CHECK(leecher.field(1, "priorities") == Json{0, 0, 0, 1});
    }
    SECTION("by the magnet link") {
        leecher.quid(
            {"add", inspected(torrent)["magnet"].get<std::string>() + "&so=1-9", "--peer", seeder.peer(), "--wait"});
    }
    CHECK_FALSE(exists(leecher.downloads() / "data/a.bin"));
    leecher.restart(SIGKILL);
    leecher.await(1, "state", "seeding");
    CHECK(leecher.field(1, "wanted") == Json{0, 1, 1, 1});
    CHECK(leecher.field(1, "sizeWhenDone") == sample_folder_size - 600'001);

    leecher.quid({"set", "1", "--get", "all"});
    CHECK(leecher.field(1, "sizeWhenDone") == sample_folder_size);
    leecher.await(1, "state", "seeding");
    CHECK(contents_of(leecher.downloads() / "data") == contents_of(data));
}

TEST_CASE("Sequential download fetches the pieces in order, within its speed limit") {
    Daemon seeder;
    Daemon const leecher;
    auto const torrent = seeder.create(write_noise(seeder / "film", 30'000'000), {"--piece-size", "64K"});
    leecher.call("session-set", {{"speed-limit-down", 1000}, {"speed-limit-down-enabled", true}});
    auto const began = wall_clock();
    leecher.quid({"add", torrent, "--sequential", "--peer", seeder.peer()});
    REQUIRE(eventually([&] { return leecher.field(1, "haveValid") > 1'500'000; }));
    leecher.quid({"pause", "1"});
    auto const pieces = leecher.field(1, "pieceOrigins").get<std::string>();
    CHECK(pieces.starts_with("ffffffff"));
    CHECK(pieces.rfind('f') < pieces.size() / 2);
    // The limit allows a burst of three seconds' worth.
    CHECK(leecher.field(1, "downloadedEver") < 1000 * (wall_clock() - began + std::chrono::seconds(4)).count());
}

TEST_CASE("Existing data is checked and seeded, and is repaired on the user's say") {
    Daemon seeder;
    Daemon const daemon;
    auto const data = write_sample_folder(seeder / "data");
    auto const torrent = seeder.create(data);
    auto const copy = write_sample_folder(daemon / "old/data");
    daemon.quid({"add", torrent, "--save", daemon / "old", "--paused"});
    daemon.await(1, "percentDone", 1);
    daemon.await(1, "state", "paused");
    CHECK(daemon.field(1, "downloadedEver") == 0);

    write_text(copy / "sub/c.txt", "spoiled");
    daemon.quid({"set", "1", "--peer", seeder.peer()});
    daemon.quid({"recheck", "1"});
    REQUIRE(eventually([&] { return daemon.field(1, "state") == "paused" && daemon.field(1, "percentDone") < 1; }));
    CHECK(daemon.field(1, "downloadedEver") == 0);
    daemon.quid({"resume", "1"});
    daemon.await(1, "waitReason", "file-conflict");
    CHECK(read_text(copy / "sub/c.txt") == "spoiled");
    daemon.quid({"replace", "1"});
    daemon.await(1, "state", "seeding");
    CHECK(contents_of(copy) == contents_of(data));
    CHECK(daemon.field(1, "downloadedEver") <= daemon.field(1, "pieceSize"));
}

TEST_CASE("Moved and renamed data is still seeded, and replaces nothing") {
    Daemon seeder;
    auto const torrent = seeder.create(write_sample_folder(seeder / "from/data"));
    auto const original = contents_of(seeder / "from/data");

    write_text(seeder / "taken/data/b.bin", "mine");
    require_one_line(seeder.try_quid({"move", "1", seeder / "taken"}), "already exists");
    CHECK(read_text(seeder / "taken/data/b.bin") == "mine");
    for (auto const* const name : {"..", "a/b", "b.bin", "sub", "\x1b"}) {
        CHECK(seeder.try_quid({"rename", "1", name, "--path", "data/a.bin"}).status == 1);
    }
    seeder.quid({"move", "1", seeder / "to"});
    CHECK(std::filesystem::is_empty(seeder / "from"));
    seeder.quid({"rename", "1", "deeper", "--path", "data/sub"});
    seeder.quid({"rename", "1", "new name"});
    CHECK(exists(seeder / "to/new name/deeper/c.txt"));
    CHECK_FALSE(exists(seeder / "to/data"));

    seeder.stop();
    rename(seeder / "to", seeder / "by hand");
    seeder.start();
    CHECK(seeder.field(1, "waitReason") == "data-missing");
    seeder.quid({"move", "new name", seeder / "by hand", "--already-there"});
    Daemon const leecher;
    leecher.quid({"add", torrent, "--peer", seeder.peer(), "--wait"});
    CHECK(contents_of(leecher.downloads() / "data") == original);

    leecher.quid({"remove", "1"});
    CHECK(contents_of(leecher.downloads() / "data") == original);
    write_text(seeder / "by hand/new name/notes", "not the torrent's");
    seeder.quid({"remove", "1", "--data"});
    CHECK(contents_of(seeder / "by hand").size() == 1);
    CHECK(leecher.call("session-stats")["cumulative-stats"]["downloadedBytes"] == sample_folder_size);
}

TEST_CASE("Hostile names complete, reseed, stay inside the folder and print harmlessly") {
    std::string long_name;
    for (int letter = 0; letter < 199; ++letter) {
        long_name += "я";
    }
    std::string const name =
        GENERATE_COPY(long_name + "ж", std::string(".."), std::string("../up\x1b]0;title\a<b>\u009b\xff"));
    std::vector<HandMadeFile> const files{{{long_name + "а"}, std::string(20'000, 'a')},
                                          {{long_name + "б"}, std::string(20'000, 'b')},
                                          {{"..", "..", "escaped"}, "c"},
                                          {{"../../also escaped"}, "d"},
                                          {{"/absolute"}, "e"},
                                          {{"empty"}, ""},
                                          {{"\x1b[2J\r\n<img src=x>", "$(touch x)'\""}, "f"}};
    Daemon seeder;
    auto const torrent = write_text(seeder / "hostile.torrent", hand_made_torrent(name, files, "7:comment4:\x1b[2J"));
    seeder.quid({"add", torrent});
    auto const names = seeder.field(1, "files");
    for (std::size_t file = 0; file < files.size(); ++file) {
        write_text(seeder.downloads() / names[file]["name"].get<std::string>(), files[file].contents);
    }
    seeder.quid({"recheck", "1"});
    seeder.await(1, "state", "seeding");
    REQUIRE(contents_of(seeder.downloads()).size() == files.size());

    Daemon by_link;
    auto const link = inspected(torrent)["magnet"].get<std::string>() + "%1b%5b2J";
    auto const added = by_link.try_quid({"add", link, "--save", by_link / "a/b/c", "--peer", seeder.peer(), "--wait"});
    REQUIRE(added.status == 0);
    CHECK(contents_of(by_link / "a/b/c") == contents_of(seeder.downloads()));
    CHECK(contents_of(by_link / "a").size() == files.size());
    for (auto const& printed :
         {added.out, added.err, by_link.quid({"list"}), by_link.quid({"list", "--json"}), by_link.quid({"show", "1"}),
          by_link.process().err(), output_of({quid_program(), "inspect", torrent})}) {
        require_harmless(printed);
    }

    seeder.stop();
    by_link.restart();
    Daemon const by_file;
    by_file.quid({"add", torrent, "--peer", by_link.peer(), "--wait"});
    CHECK(contents_of(by_file.downloads()) == contents_of(seeder.downloads()));
}

TEST_CASE("Files whose names a torrent cannot hold are seeded from where they lie") {
    auto const* const format = GENERATE("--v1", "--v2", "--hybrid");
    Daemon seeder;
    Daemon const leecher;
    auto const data = seeder / "odd\x1b folder";
    write_noise(data / "back\\slash", 20'000);
    write_noise(data / (std::string(250, 'n') + ".bin"), 30'000);
    write_noise(data / "latin-1 \xe9", 5);
    auto const before = contents_of(data);
    leecher.quid({"add", seeder.create(data, {format}), "--peer", seeder.peer(), "--wait"});
    CHECK(contents_of(leecher.downloads()).size() == 3);
    CHECK(contents_of(data) == before);
}

} // namespace quid::test
