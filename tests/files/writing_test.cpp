// What a download does with the files that lie in its way.
#include "scenes.hpp"

#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/torrents/store.hpp"
#include "quid/tests/plain_client/plain_client.hpp"

namespace quid::test {
namespace {

using Names = std::vector<std::string>;

std::string const& film() {
    static auto const bytes = noise(1, 20 * piece + 100);
    return bytes;
}

void start_with_read_only(Daemon& daemon, Path const& drive) {
    daemon.start(
        {"unshare", "--map-root-user", "--mount", "sh", "-c", R"(mount --bind -o ro "$0" "$0" && exec "$@")", drive});
}

} // namespace

TEST_CASE("A download takes another name when something else has its own, and reports it") {
    Pair pair;
    auto const torrent = pair.offer({{"film.mkv", film()}}, {GENERATE("--v1", "--v2", "--hybrid")});
    auto const mine = GENERATE(noise(2, 1000), noise(2, film().size()));
    write_text(pair / "film.mkv", mine);
    create_directory(pair / "film (1).mkv");
    create_symlink(pair.user / "unplugged", pair / "film (2).mkv");
    pair.fetch(torrent, {"--wait"});
    CHECK(read_text(pair / "film.mkv") == mine);
    CHECK(read_text(pair / "film (3).mkv") == film());
    CHECK_FALSE(exists(pair.user / "unplugged"));
    CHECK(pair.user.field(1, "name") == "film (3).mkv");
    CHECK(pair.user.field(1, "files")[0]["name"] == "film (3).mkv");

    pair.user.quid({"remove", "1"});
    pair.user.quid({"add", torrent, "--wait"});
    CHECK(pair.user.field(2, "name") == "film (3).mkv");
    pair.user.quid({"remove", "2", "--data"});
    CHECK(files_in(pair.user.downloads()) == Names{"film.mkv"});
}

TEST_CASE("A magnet link's download keeps away from a file of its name too") {
    Pair pair;
    pair.offer({{"film.mkv", film()}}, {GENERATE("--v1", "--v2", "--hybrid")});
    auto const is_mine = GENERATE(true, false);
    auto const present = is_mine ? noise(2, film().size()) : film();
    write_text(pair / "film.mkv", present);
    pair.fetch(pair.seeder.field(1, "magnetLink").get<std::string>(), {"--wait"});
    CHECK(read_text(pair / "film.mkv") == present);
    CHECK(read_text(pair / pair.user.field(1, "name").get<std::string>()) == film());
    CHECK((pair.user.field(1, "downloadedEver") > 0) == is_mine);
}

TEST_CASE("Two torrents of one name get a folder each, even before either has written") {
    Pair pair;
    pair.fetch(pair.offer({{"Season 1/e1", noise(1, 50'000)}, {"Season 1/a", noise(2, 50'000)}}), {"--paused"});
    pair.fetch(pair.offer({{"Season 1/e1", noise(3, 50'000)}, {"Season 1/b", noise(4, 50'000)}}), {"--paused"});
    pair.user.restart();
    pair.user.quid({"resume", "all"});
    pair.await_seeding(1);
    pair.await_seeding(2);
    CHECK(contents_of(pair / "Season 1") == contents_of(pair.seeder / "1/Season 1"));
    CHECK(contents_of(pair / "Season 1 (1)") == contents_of(pair.seeder / "2/Season 1"));
    CHECK(pair.user.field(2, "name") == "Season 1 (1)");
}

TEST_CASE("A file that appears after the torrent was added is not overwritten") {
    Pair pair;
    pair.fetch(pair.offer({{"film.mkv", film()}}), {"--paused"});
    pair.user.await(1, "state", "paused");
    write_text(pair / "film.mkv", "mine");
    pair.user.quid({"resume", "1"});
    pair.await_seeding(1);
    CHECK(read_text(pair / "film.mkv") == "mine");
    CHECK(read_text(pair / "film (1).mkv") == film());
}

TEST_CASE("A file that lacks its end or holds zeros is filled in") {
    Pair pair;
    auto const torrent = pair.offer({{"film.mkv", film()}}, {GENERATE("--v1", "--v2")});
    write_text(pair / "film.mkv", film().substr(0, 15 * piece + 77));
    overwrite(pair / "film.mkv", 3 * piece - 1000, std::string(piece, '\0'));
    pair.fetch(torrent, {"--wait"});
    CHECK(files_in(pair.user.downloads()) == Names{"film.mkv"});
    CHECK(read_text(pair / "film.mkv") == film());
    CHECK(pair.user.field(1, "downloadedEver") <= 8 * piece);
}

TEST_CASE("A file that partly matches, or has another name, waits for the user's say") {
    Pair pair;
    auto const torrent = pair.offer({{"film.mkv", film()}});
    std::string const kind = GENERATE("edited", "longer", "hard link", "symbolic link");
    INFO(kind);
    auto const mine = kind == "edited"   ? noise(2, piece) + film().substr(piece)
                      : kind == "longer" ? film().substr(0, 20 * piece) + noise(2, piece)
                                         : film().substr(0, 20 * piece);
    auto const library = write_text(pair.user / "library/film.mkv", mine);
    create_directories(pair.user.downloads());
    if (kind == "symbolic link") {
        create_symlink(library, pair / "film.mkv");
    } else {
        copy(library, pair / "film.mkv",
             kind == "hard link" ? std::filesystem::copy_options::create_hard_links
                                 : std::filesystem::copy_options::none);
    }
    pair.fetch(torrent);
    pair.user.await(1, "waitReason", "file-conflict");
    CHECK_THAT(pair.user.quid({"list"}), Contains(pair / "film.mkv") && Contains("quid keep-both 1"));
    pair.user.quid({"recheck", "1"});
    pair.user.quid({"resume", "1"});
    pair.user.await(1, "waitReason", "file-conflict");
    CHECK(read_text(pair / "film.mkv") == mine);

    SECTION("keep both") {
        pair.user.quid({"keep-both", "1"});
        pair.await_seeding(1);
        CHECK(read_text(pair / "film.mkv") == mine);
        CHECK(read_text(pair / "film (1).mkv") == film());
    }
    SECTION("replace") {
        pair.user.quid({"replace", "1"});
        pair.await_seeding(1);
        CHECK(files_in(pair.user.downloads()) == Names{"film.mkv"});
        CHECK(read_text(pair / "film.mkv") == film());
    }
    CHECK(read_text(library) == mine);
    CHECK(pair.user.field(1, "downloadedEver") <= piece);
    require_refusal(pair.user.try_quid({"replace", "1"}), "no file is in conflict");
}

TEST_CASE("Bytes that no check could judge are not overwritten when the real ones come") {
    Pair pair;
    auto const notes = noise(2, 300);
    auto const torrent = pair.offer({{"album/a", film()}, {"album/b.txt", notes}, {"album/c", noise(3, 3 * piece)}});
    write_text(pair / "album/a", film());
    SECTION("in a small file of the right size") {
        write_text(pair / "album/b.txt", noise(4, 300));
        pair.fetch(torrent, {"--wait"});
        CHECK(read_text(pair / "album/b.txt") == noise(4, 300));
        CHECK(read_text(pair / "album/b (1).txt") == notes);
    }
    SECTION("at the end of a file that seems cut short") {
        auto const mine = film().substr(0, 5 * piece) + "my own ending";
        write_text(pair / "album/a", mine);
        pair.fetch(torrent);
        pair.user.await(1, "waitReason", "file-conflict");
        CHECK(read_text(pair / "album/a").starts_with(mine));
    }
    SECTION("and a small file that proves right is the torrent's") {
        write_text(pair / "album/b.txt", notes);
        pair.fetch(torrent, {"--wait"});
        CHECK(contents_of(pair / "album") == contents_of(pair.seeder / "1/album"));
        pair.user.quid({"remove", "1", "--data"});
        CHECK(std::filesystem::is_empty(pair.user.downloads()));
    }
}

TEST_CASE("Nothing is written through a link to a folder") {
    Pair pair;
    auto const torrent = pair.offer({{"home/.ssh/keys", "theirs"}, {"home/more", "theirs too"}});
    create_directories(pair.user / "real home");
    create_directories(pair.user.downloads());
    create_directory_symlink(pair.user / "real home", pair / "home");
    pair.fetch(torrent, {"--wait"});
    CHECK(std::filesystem::is_empty(pair.user / "real home"));
    CHECK(read_text(pair / "home (1)/.ssh/keys") == "theirs");
}

TEST_CASE("A download that the user has edited is neither served, repaired nor deleted") {
    Pair pair;
    // As with the padding of tags.
    auto const song = "title" + std::string(GENERATE(2000, 40'000), '\0') + film();
    pair.fetch(pair.offer({{"song", song}}), {"--wait"});
    auto const date = last_write_time(pair / "song");
    overwrite(pair / "song", 0, "TITLE");
    last_write_time(pair / "song", date + std::chrono::seconds(1));
    pair.user.await(1, "waitReason", "file-conflict");
    CHECK(pair.user.field(1, "percentDone") < 1);
    CHECK_THAT(pair.user.quid({"remove", "1", "--data"}), Contains(pair / "song"));
    CHECK(read_text(pair / "song") == "TITLE" + song.substr(5));
}

TEST_CASE("A file whose wrong piece has zeros of its own is not deleted as an unfinished download") {
    Pair pair;
    auto const song = "title" + std::string(GENERATE(2000, 40'000), '\0') + film();
    auto const torrent = pair.offer({{"song", song}});
    write_text(pair / "song", "TITLE" + song.substr(5));
    pair.user.quid({"add", torrent});
    pair.user.await(1, "state", "waiting");
    pair.user.quid({"remove", "1", "--data"});
    CHECK(read_text(pair / "song") == "TITLE" + song.substr(5));
}

TEST_CASE("A recheck repairs a file that has rotted, but not one that was edited and kept its date") {
    Pair pair;
    pair.fetch(pair.offer({{"film.mkv", film()}}), {"--wait"});
    pair.user.stop();
    auto const date = last_write_time(pair / "film.mkv");
    overwrite(pair / "film.mkv", piece, "new tags");
    last_write_time(pair / "film.mkv", date);
    bool const has_rotted = GENERATE(true, false);
    if (has_rotted) {
        // Rot leaves no trace in the file's stamp.
        auto store = must(node::TorrentStore::open(pair.user.dir()));
        auto holdings = store.holdings(1);
        holdings.at(0).stamp = *node::stamp_at(pair / "film.mkv");
        store.durably([&] { store.save(1, holdings); });
    }
    pair.user.start();
    pair.await_seeding(1);
    pair.user.quid({"recheck", "1"});
    if (has_rotted) {
        CHECK(eventually([&] { return read_text(pair / "film.mkv") == film(); }));
    } else {
        pair.user.await(1, "waitReason", "file-conflict");
        CHECK_THAT(read_text(pair / "film.mkv"), Contains("new tags"));
    }
}

TEST_CASE("Zeros that no hash can judge yet do not make a whole file look unfinished") {
    Pair pair;
    auto const disc = std::string(2 * piece, '\0') + film();
    SECTION("for a v2 link") {
        pair.offer({{"disc.iso", disc}}, {"--v2"});
        write_text(pair / "disc.iso", disc);
        pair.fetch(pair.seeder.field(1, "magnetLink").get<std::string>(), {"--wait"});
        CHECK(files_in(pair.user.downloads()) == Names{"disc.iso"});
        CHECK(pair.user.field(1, "downloadedEver") == 0);
    }
    SECTION("and an unfinished one is filled in once the hashes have come") {
        pair.offer({{"disc.iso", disc}}, {"--v2"});
        write_text(pair / "disc.iso", disc.substr(0, 20 * piece) + std::string(disc.size() - 20 * piece, '\0'));
        pair.fetch(pair.seeder.field(1, "magnetLink").get<std::string>(), {"--wait"});
        CHECK(files_in(pair.user.downloads()) == Names{"disc.iso"});
        CHECK(read_text(pair / "disc.iso") == disc);
    }
    SECTION("beside a missing file, when another torrent or a hard link has it too") {
        auto const torrent = pair.offer({{"set/a.nfo", "notes"}, {"set/disc.iso", disc}});
        write_text(pair / "set/disc.iso", disc);
        if (GENERATE(true, false)) {
            pair.user.create(pair / "set");
        } else {
            create_hard_link(pair / "set/disc.iso", pair.user / "in the library");
        }
        pair.fetch(torrent, {"--wait"});
        CHECK(files_in(pair.user.downloads()) == Names{"set/a.nfo", "set/disc.iso"});
    }
}

TEST_CASE("A namesake of a skipped file does not take the place of what the part file keeps") {
    Pair pair;
    auto const torrent = pair.offer({{"set/a", film()}, {"set/note", "theirs"}, {"set/z", noise(3, 3 * piece)}});
    write_text(pair / "set/note", "my own");
    pair.fetch(torrent, {"--skip", "2", "--wait"});
    pair.seeder.stop();
    pair.user.restart();
    pair.await_seeding(1);
    pair.user.quid({"set", "1", "--get", "all"});
    CHECK(eventually([&] { return exists(pair / "set/note (1)"); }));
    pair.await_seeding(1);
    CHECK(read_text(pair / "set/note (1)") == "theirs");
    CHECK(read_text(pair / "set/note") == "my own");
}

TEST_CASE("A skipped file is left alone, and its share of a piece is kept until the file is wanted") {
    Pair pair;
    auto const cover = noise(2, 300);
    auto const torrent =
        pair.offer({{"album/a", film()}, {"album/cover.jpg", cover}, {"album/z", noise(3, 3 * piece)}});
    write_text(pair / "album/cover.jpg", "my own");
    pair.fetch(torrent, {"--only", "1,3", "--wait"});
    pair.seeder.stop();
    pair.user.restart(SIGKILL);
    pair.user.quid({"move", "1", pair.user / "moved"});
    pair.user.quid({"recheck", "1"});
    pair.await_seeding(1);
    CHECK(files_in(pair.user.downloads()) == Names{"album/cover.jpg"});

    pair.user.quid({"set", "1", "--get", "all"});
    CHECK(eventually([&] { return contents_of(pair.user / "moved") == contents_of(pair.seeder / "1"); }));
    CHECK(read_text(pair / "album/cover.jpg") == "my own");
}

TEST_CASE("A skipped file that was deleted is not fetched again") {
    Pair pair;
    pair.fetch(pair.offer({{"two/a", noise(1, 4 * piece)}, {"two/b", noise(2, 4 * piece)}}), {"--wait"});
    remove(pair / "two/b");
    pair.user.restart();
    pair.user.await(1, "waitReason", "data-missing");
    CHECK_THAT(pair.user.field(1, "waitMessage"), Contains(pair / "two/b"));
    CHECK(pair.user.field(1, "percentDone") == 0.5);
    pair.user.quid({"set", "1", "--skip", "2"});
    pair.await_seeding(1);
    pair.user.quid({"recheck", "1"});
    pair.await_seeding(1);
    CHECK(files_in(pair.user.downloads()) == Names{"two/a"});
}

TEST_CASE("A file is filled in and repaired although a peer first sends a bad block") {
    Pair pair;
    auto const torrent = pair.offer({{"film.mkv", film()}});
    write_text(pair / "film.mkv", film().substr(0, 10 * piece));
    auto const rotten = write_text(pair.seeder / "rotten/film.mkv", film());
    PlainClient liar(torrent, rotten.parent_path());
    overwrite(rotten, 10 * piece, noise(2, 10 * piece));
    pair.user.quid({"add", torrent, "--peer", fmt::format("127.0.0.1:{}", liar.port())});
    REQUIRE(eventually([&] { return pair.user.field(1, "corruptEver") > 0; }));
    pair.fetch(torrent, {"--wait"});
    CHECK(files_in(pair.user.downloads()) == Names{"film.mkv"});
    CHECK(read_text(pair / "film.mkv") == film());
}

TEST_CASE("A download that is killed goes on in its file, unless another program has written there meanwhile") {
    Pair pair;
    auto const data = noise(1, 200 * piece);
    pair.fetch(pair.offer({{"film.mkv", data}}), {"--down", "200"});
    REQUIRE(eventually([&] { return pair.user.field(1, "haveValid") > 4 * piece; }));
    pair.user.stop(SIGKILL);
    if (GENERATE(true, false)) {
        overwrite(pair / "film.mkv", 0, noise(2, data.size()));
        pair.user.start();
        pair.user.await(1, "waitReason", "file-conflict");
        CHECK(read_text(pair / "film.mkv") == noise(2, data.size()));
    } else {
        pair.user.start();
        pair.user.quid({"set", "1", "--down", "none"});
        pair.await_seeding(1);
        CHECK(files_in(pair.user.downloads()) == Names{"film.mkv"});
        CHECK(read_text(pair / "film.mkv") == data);
    }
}

TEST_CASE("Data is found under the other Unicode form of its names") {
    Pair pair;
    auto const torrent =
        pair.offer({{"cafe\u0301/cre\u0300me", film()}, {"cafe\u0301/new", noise(2, piece)}}, {"--v2"});
    write_text(pair / "caf\u00e9/cr\u00e8me", film());
    pair.fetch(torrent, {"--wait"});
    CHECK(files_in(pair.user.downloads()) == Names{"caf\u00e9/cr\u00e8me", "caf\u00e9/new"});
    CHECK(pair.user.field(1, "name") == "caf\u00e9");
    CHECK(pair.user.field(1, "downloadedEver") == piece);
}

TEST_CASE("Data on a read-only drive is seeded, though an empty file cannot be made there") {
    if (run({"unshare", "--map-root-user", "--mount", "true"}).status != 0) {
        WARN("skipped: this system lets no user make a mount namespace");
        return;
    }
    Pair pair;
    auto const torrent = pair.offer({{"set/empty", ""}, {"set/film.mkv", film()}});
    auto const drive = pair.user / "drive";
    write_text(drive / "set/film.mkv", film());
    pair.user.stop();
    start_with_read_only(pair.user, drive);
    pair.user.quid({"add", torrent, "--save", drive});
    pair.await_seeding(1);
    CHECK(files_in(drive) == Names{"set/film.mkv"});
}

TEST_CASE("Data on a read-only drive is seeded, though a leftover part file cannot be deleted there") {
    Pair pair;
    auto const torrent = pair.offer({{"set/a", film()}, {"set/note", "note"}, {"set/z", noise(3, 3 * piece)}});
    auto const drive = pair.user / "drive";
    pair.fetch(torrent, {"--save", drive, "--skip", "2", "--wait"});
    pair.user.quid({"remove", "1"});
    pair.seeder.stop();
    pair.user.stop();
    write_text(drive / "set/note", "note");
    auto const before = contents_of(drive);
    REQUIRE(before.begin()->first.ends_with("parts"));

    start_with_read_only(pair.user, drive);
    pair.user.quid({"add", torrent, "--save", drive});
    pair.await_seeding(2);
    Daemon const leecher;
    leecher.quid({"add", torrent, "--peer", pair.user.peer(), "--wait"});
    CHECK(contents_of(leecher.downloads()) == contents_of(pair.seeder / "1"));
    CHECK(contents_of(drive) == before);
    CHECK_THAT(pair.user.process().err(), !Contains("cannot use")); // it did not merely get through at a later try
}

} // namespace quid::test
