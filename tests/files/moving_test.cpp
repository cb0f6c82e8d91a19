// Moving, renaming and deleting.
#include "scenes.hpp"

#include "quid/daemon/node/torrents/store.hpp"

namespace quid::test {
namespace {

using std::filesystem::perms;

} // namespace

TEST_CASE("Moves are planned together, and none begins if one would replace a file") {
    Daemon daemon;
    daemon.create(write_text(daemon / "a/first", noise(1, 1000)));
    daemon.create(write_text(daemon / "a/film.mkv", noise(2, 1000)));
    daemon.create(write_text(daemon / "b/film.mkv", noise(3, 1000)));
    require_refusal(daemon.try_quid({"move", "all", daemon / "archive"}), "would both become");
    CHECK(std::filesystem::is_empty(daemon / "archive"));

    daemon.quid({"rename", "3", "other.mkv"});
    daemon.quid({"move", "all", daemon / "archive"});
    CHECK(read_text(daemon / "archive/film.mkv") == noise(2, 1000));
    CHECK(read_text(daemon / "archive/other.mkv") == noise(3, 1000));
    require_refusal(daemon.try_quid({"rename", "3", "film.mkv"}), "already exists");
}

TEST_CASE("A move keeps dates, modes and working links, and leaves other files behind") {
    Daemon daemon;
    FolderInMemory const other_drive;
    auto const to = GENERATE(true, false) ? other_drive.path() : daemon / "deep/er";
    auto const album = daemon / "from/album";
    auto const long_ago =
        last_write_time(write_text(album / "private/song", noise(1, 50'000))) - std::chrono::hours(90'000);
    write_text(daemon / "outside/cover", noise(2, 1000));
    write_text(daemon / "outside/extras/notes", noise(3, 1000));
    create_symlink("../../outside/cover", album / "relative");
    create_symlink("private/song", album / "inner");
    create_symlink(album / "private/song", album / "absolute");
    create_directory_symlink("../../outside/extras", album / "extras");
    permissions(album / "private/song", perms(0664));
    permissions(album / "private", perms(0700));
    last_write_time(album / "private/song", long_ago);
    last_write_time(album / "private", long_ago);
    auto const contents = contents_of(album);
    auto const outside = contents_of(daemon / "outside");
    daemon.create(album);
    write_text(album / "subtitles", "mine");

    daemon.quid({"move", "1", to});
    daemon.await(1, "state", "seeding");
    CHECK(contents_of(to / "album") == contents);
    CHECK(read_text(to / "album/extras/notes") == noise(3, 1000));
    CHECK(read_symlink(to / "album/inner") == "private/song");
    CHECK(is_symlink(to / "album/relative"));
    CHECK(last_write_time(to / "album/private/song") == long_ago);
    CHECK(last_write_time(to / "album/private") == long_ago);
    CHECK(status(to / "album/private/song").permissions() == perms(0664));
    CHECK(status(to / "album/private").permissions() == perms(0700));
    CHECK(files_in(daemon / "from") == std::vector<std::string>{"album/subtitles"});

    require_refusal(daemon.try_quid({"rename", "1", "other", "--path", "album/extras/notes"}), "through a link");
    daemon.quid({"remove", "1", "--data"});
    CHECK(contents_of(daemon / "outside") == outside);
    CHECK(files_in(to).empty());
}

TEST_CASE("A move to another drive that is killed at any step goes on, and loses nothing") {
    Daemon daemon(Daemon::Start::later);
    FolderInMemory const other_drive;
    auto const plan = daemon / "fault";
    daemon.start(with_faults("QUID_FAULT", plan));
    std::array const places{daemon / "here", other_drive.path()};
    auto const contents = contents_of(write_sample_folder(places[0] / "data"));
    daemon.create(places[0] / "data");
    int step = 0;
    do {
        INFO("killed at step " << ++step);
        auto const from = daemon.field(1, "downloadDir") == places[0].string() ? 0 : 1;
        write_text(plan, fmt::format("kill {}", step));
        std::ignore = daemon.try_quid({"move", "1", places[1 - from].string()});
        daemon.stop(SIGKILL);
        remove(plan);
        daemon.start(with_faults("QUID_FAULT", plan));
        daemon.await(1, "state", "seeding");
        auto const now = daemon.field(1, "downloadDir") == places[0].string() ? 0 : 1;
        REQUIRE(contents_of(places[now] / "data") == contents);
        REQUIRE(files_in(places[1 - now]).empty());
    } while (remove(daemon / "fault.fired"));
    CHECK(step > 8);
}

TEST_CASE("A move whose drive is gone after a crash names the drive, and can be given up") {
    Daemon daemon;
    daemon.create(write_text(daemon / "here/film", "film"));
    daemon.await(1, "state", "seeding");
    daemon.stop();
    {
        auto store = must(node::TorrentStore::open(daemon.dir()));
        auto record = store.load().at(0).record;
        record.destination = {daemon / "usb/films", daemon / "usb"};
        store.durably([&] { store.save(1, record); });
    }
    daemon.start();
    daemon.await(1, "waitReason", "data-missing");
    CHECK_THAT(daemon.field(1, "waitMessage"), Contains("the drive at " + (daemon / "usb").string()));
    SECTION("by naming the place") {
        daemon.quid({"move", "1", daemon / "here", "--already-there"});
        daemon.await(1, "state", "seeding");
    }
    SECTION("by removing the torrent") {
        daemon.quid({"remove", "1"});
    }
    CHECK(read_text(daemon / "here/film") == "film");
}

TEST_CASE("A file that two torrents share is moved only with both, and deleted only with the last") {
    Daemon daemon;
    auto const film = write_text(daemon / "a/film.mkv", noise(1, 100'000));
    daemon.create(film, {"--v1"});
    daemon.create(film, {"--v2"});
    daemon.restart();
    require_refusal(daemon.try_quid({"move", "1", daemon / "b"}), "torrent 2 uses");
    require_refusal(daemon.try_quid({"rename", "2", "other"}), "torrent 1 uses");
    daemon.quid({"move", "all", daemon / "b"});
    daemon.await(1, "state", "seeding");
    daemon.await(2, "state", "seeding");

    CHECK_THAT(daemon.quid({"remove", "1", "--data"}), Contains(daemon / "b/film.mkv"));
    CHECK(read_text(daemon / "b/film.mkv") == noise(1, 100'000));
    daemon.quid({"remove", "2", "--data"});
    CHECK(std::filesystem::is_empty(daemon / "b"));
}

TEST_CASE(
    "A torrent that reaches a file through a symbolic link keeps it from deletion, and one with a hard link does not") {
    Daemon daemon;
    auto const film = write_text(daemon / "a/film.mkv", noise(1, 100'000));
    bool const is_symbolic = GENERATE(true, false);
    is_symbolic ? create_symlink(film, daemon / "a/alias") : create_hard_link(film, daemon / "a/alias");
    daemon.create(film);
    daemon.create(daemon / "a/alias");
    daemon.quid({"remove", "1", "--data"});
    CHECK(exists(film) == is_symbolic);
    CHECK(read_text(daemon / "a/alias") == noise(1, 100'000));
}

TEST_CASE("A file that has taken the place of a download is neither moved nor deleted") {
    Daemon daemon;
    auto const film = write_text(daemon / "a/film.mkv", noise(1, 100'000));
    daemon.create(film);
    daemon.await(1, "state", "seeding");
    rename(write_text(daemon / "mine", noise(2, 100'000)), film);
    CHECK(daemon.try_quid({"move", "1", daemon / "b"}).status == 1);
    daemon.quid({"remove", "1", "--data"});
    CHECK(read_text(film) == noise(2, 100'000));
}

TEST_CASE("An unfinished download is still the torrent's to delete after a move and a recheck") {
    Pair pair;
    pair.fetch(pair.seeder.create(write_text(pair.seeder / "film", noise(1, 400 * piece)), {"--piece-size", "128K"}),
               {"--down", "200"});
    REQUIRE(eventually(
        [&] { return pair.user.field(1, "pieceOrigins").get<std::string>().find('f') != std::string::npos; }));
    pair.user.quid({"pause", "1"});
    pair.user.quid({"move", "1", pair.user / "moved"});
    pair.user.quid({"recheck", "1"});
    pair.user.await(1, "state", "paused");
    CHECK(pair.user.field(1, "percentDone") > 0);
    pair.user.quid({"remove", "1", "--data"});
    CHECK(std::filesystem::is_empty(pair.user / "moved"));
}

TEST_CASE("A new place is checked, even if its file has the right size and date") {
    Daemon daemon;
    auto const film = write_text(daemon / "a/film.mkv", noise(1, 100'000));
    last_write_time(write_text(daemon / "b/film.mkv", noise(2, 100'000)), last_write_time(film));
    daemon.create(film);
    require_refusal(daemon.try_quid({"move", "1", daemon / "b", "--already-there"}),
                    "is not the file that the torrent had");
    CHECK(daemon.field(1, "percentDone") == 0);
    require_refusal(daemon.try_quid({"move", "1", daemon / "c", "--already-there"}), "missing");
    daemon.quid({"move", "1", daemon / "a", "--already-there"});
    daemon.await(1, "state", "seeding");
    CHECK(read_text(daemon / "b/film.mkv") == noise(2, 100'000));
}

TEST_CASE("Creating the torrent of a folder that was moved by hand seeds it from there") {
    Daemon daemon;
    daemon.create(write_sample_folder(daemon / "old/talk"));
    rename(daemon / "old", daemon / "new");
    daemon.create(daemon / "new/talk");
    daemon.await(1, "downloadDir", daemon / "new");
    daemon.await(1, "state", "seeding");
    CHECK(daemon.torrent_count() == 1);
}

} // namespace quid::test
