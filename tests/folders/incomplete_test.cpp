// The folder for incomplete files, and the folders of labels.
#include "../files/scenes.hpp"

#include "quid/daemon/node/torrents/store.hpp"

namespace quid::test {
namespace {

using Names = std::vector<std::string>;

Path as_path(Json const& text) {
    return text.get<std::string>();
}

struct Staged : Pair {
    explicit Staged(Path const& folder = {}) : incomplete(folder.empty() ? user / "incomplete" : folder) {
        user.quid({"settings", "incomplete-dir", incomplete});
    }

    /// It gets the first half of the file, and the rest only from `finish`.
    void fetch_half(int id, std::string const& name, std::string const& bytes, CommandLine const& options = {}) {
        auto const torrent = offer({{name, bytes}});
        auto const source = std::to_string(offers);
        seeder.quid({"remove", source});
        auto const part = write_text(seeder / "half" / source / name, bytes.substr(0, bytes.size() / 2));
        seeder.quid({"add", torrent, "--save", part.parent_path()});
        ++offers;
        halves[id] = {torrent, seeder / source};
        fetch(torrent, options);
        user.await(id, "haveValid", bytes.size() / 2);
    }
    void finish(int id) {
        seeder.quid({"move", user.field(id, "hashString"), halves.at(id).second, "--already-there"});
        REQUIRE(eventually([&] {
            user.call("torrent-set", {{"ids", id}, {"peers", {seeder.peer()}}});
            return user.field(id, "haveValid") == user.field(id, "totalSize");
        }));
    }
    void edit_record(int id, std::function<void(node::Record&)> const& edit) {
        user.stop();
        {
            auto store = must(node::TorrentStore::open(user.dir()));
            auto record = store.load().at(id - 1).record;
            edit(record);
            store.durably([&] { store.save(id, record); });
        }
        user.start();
    }

    Path incomplete;
    std::map<int, std::pair<Path, Path>> halves;
};

} // namespace

TEST_CASE("A download lies in the folder for incomplete files, and is complete only in its final one") {
    Staged pair;
    auto& user = pair.user;
    auto const script = write_text(
        user / "done", fmt::format("#!/bin/sh\nls \"$TR_TORRENT_DIR\" >> '{}'\n", (user / "seen by hook").string()));
    permissions(script, std::filesystem::perms::owner_all);
    user.call("session-set", {{"script-torrent-done-filename", script}, {"script-torrent-done-enabled", true}});
    auto const film = noise(1, 8 * piece);
    pair.fetch_half(1, "film.mkv", film);
    CHECK(files_in(pair.incomplete) == Names{"film.mkv"});
    CHECK(files_in(user.downloads()).empty());
    CHECK(as_path(user.field(1, "downloadDir")) == user.downloads());
    CHECK(as_path(user.field(1, "currentDir")) == pair.incomplete);
    CHECK_THAT(user.quid({"show", "1"}), Contains(pair.incomplete.string()));

    // A second one of that name, for another folder, has a number only while it is in the first one's way.
    pair.fetch(pair.offer({{"film.mkv", noise(2, 3 * piece)}}), {"--save", user / "other", "--wait"});
    CHECK(read_text(user / "other/film.mkv") == noise(2, 3 * piece));
    REQUIRE(eventually([&] { return exists(user / "seen by hook") && !read_text(user / "seen by hook").empty(); }));

    user.quid({"rename", "1", "movie.mkv"});
    user.quid({"settings", "incomplete-dir", "none"});
    user.restart();
    write_text(pair / "movie.mkv", "mine");
    pair.finish(1);
    user.await(1, "leftUntilDone", 0);
    CHECK(read_text(pair / "movie (1).mkv") == film);
    CHECK(read_text(pair / "movie.mkv") == "mine");
    CHECK(user.field(1, "name") == "movie (1).mkv");
    CHECK(as_path(user.field(1, "currentDir")) == user.downloads());
    CHECK(files_in(pair.incomplete).empty());
    pair.await_seeding(1);
    REQUIRE(eventually([&] { return std::ranges::count(read_text(user / "seen by hook"), '\n') >= 3; }));
    CHECK_THAT(read_text(user / "seen by hook"), Contains("film.mkv\n") && Contains("movie (1).mkv\n"));

    pair.fetch(pair.offer({{"direct", "direct"}}), {"--paused"});
    CHECK(as_path(user.field(3, "currentDir")) == user.downloads());
}

TEST_CASE("A question about a file among the incomplete ones is dropped when the final folder changes") {
    Staged pair;
    auto& user = pair.user;
    auto const edited = noise(1, 4 * piece).replace(5, 6, "edited");
    write_text(pair.incomplete / "song", edited);
    write_text(user / "music/song", edited);
    pair.fetch(pair.offer({{"song", noise(1, 4 * piece)}}));
    auto const is_asked_about = [&](Path const& file) {
        return eventually([&] { return user.field(1, "waitMessage").dump().find(file.string()) != std::string::npos; });
    };
    REQUIRE(is_asked_about(pair.incomplete / "song"));
    user.call("torrent-set-location", {{"location", user / "music"}, {"move", false}});
    CHECK(is_asked_about(user / "music/song"));
}

TEST_CASE("Data in the final folder is used there, and what the user moves or chooses later is followed") {
    Staged pair;
    auto& user = pair.user;
    auto const there = pair.offer({{"there", noise(1, 4 * piece)}});
    write_text(pair / "there", noise(1, 2 * piece));
    pair.fetch(there, {"--wait"});
    CHECK(user.field(1, "downloadedEver") == 2 * piece);
    CHECK(files_in(user.downloads()) == Names{"there"});

    // With no file chosen, its download is still to come.
    auto const album = pair.offer({{"album/a", noise(2, 3 * piece + 5)}, {"album/b", noise(3, 3 * piece)}});
    user.call("torrent-add", {{"filename", album}, {"files-unwanted", {0, 1}}, {"peers", {pair.seeder.peer()}}});
    pair.await_seeding(2);
    CHECK(as_path(user.field(2, "currentDir")) == pair.incomplete);
    for (int const file : {0, 1}) {
        user.call("torrent-set", {{"ids", 2}, {"files-wanted", {file}}});
        REQUIRE(eventually([&] {
            return user.field(2, "files")[file]["bytesCompleted"] >= 3 * piece && user.field(2, "state") == "seeding";
        }));
        CHECK(as_path(user.field(2, "currentDir")) == user.downloads());
    }
    CHECK(contents_of(pair / "album") == contents_of(pair.seeder / "2/album"));

    pair.fetch_half(3, "moved", noise(4, 4 * piece));
    user.quid({"move", "3", user / "later", "--already-there"});
    CHECK(as_path(user.field(3, "downloadDir")) == user / "later");
    CHECK(as_path(user.field(3, "currentDir")) == pair.incomplete);
    user.quid({"move", "3", user / "now"});
    CHECK(as_path(user.field(3, "downloadDir")) == user / "now");
    CHECK(files_in(user / "now") == Names{"moved"});

    pair.offer({{"linked", noise(5, 2 * piece)}});
    write_text(pair / "linked", noise(5, 2 * piece));
    pair.fetch(pair.seeder.field(pair.offers, "magnetLink").get<std::string>(), {"--wait"});
    CHECK(user.field(4, "downloadedEver") == 0);
    CHECK(files_in(pair.incomplete).empty());
}

TEST_CASE("A download waits for the drive of its final folder, and then sheds another client's mark") {
    Staged pair;
    auto& user = pair.user;
    auto const film = noise(1, 4 * piece);
    pair.fetch_half(1, "film", film, {"--save", user / "films"});
    user.quid({"rename", "1", "film.part"});
    pair.edit_record(1, [&](node::Record& record) { record.final_mount_point = user / "usb"; });
    pair.finish(1);
    user.await(1, "error", 3);
    CHECK_THAT(user.field(1, "errorString"), Contains("the drive at " + (user / "usb").string()));
    CHECK(user.field(1, "leftUntilDone") > 0);
    CHECK(user.field(1, "doneDate") == 0);
    CHECK(read_text(pair.incomplete / "film.part") == film);

    create_directory_symlink("/proc", user / "usb");
    pair.await_seeding(1);
    CHECK(user.field(1, "error") == 0);
    CHECK(user.field(1, "name") == "film");
    CHECK(read_text(user / "films/film") == film);
}

TEST_CASE("The move to the final folder outlasts a kill or a full disk at any step") {
    FolderInMemory const other_drive;
    Staged pair(other_drive.path());
    auto& user = pair.user;
    auto const plan = user / "fault";
    auto const fired = user / "fault.fired";
    std::map<std::string, std::string> const files{{"show/a", noise(1, 2 * piece + 1)}, {"show/b", noise(2, piece)}};
    auto const torrent = pair.offer(files);
    auto const folder = user / "shows";
    int id = 0;
    for (int step = 1; step == 1 || remove(fired); step += 1 + step / 3) {
        bool const kills = ++id % 3 != 0;
        CAPTURE(step, kills);
        user.stop();
        user.start(with_faults("QUID_FAULT", plan));
        pair.fetch(torrent, {"--save", folder, "--paused"});
        user.await(id, "state", "paused");
        remove(folder);
        write_text(folder, "in the way");
        user.quid({"resume", std::to_string(id)});
        user.await(id, "error", 3);

        remove(folder);
        write_text(plan, fmt::format("{} {}", kills ? "kill" : "full", step));
        std::ignore = user.try_call("torrent-start");
        REQUIRE(eventually([&] {
            auto const got = user.try_call("torrent-get", {{"fields", {"doneDate"}}});
            return exists(fired) || (got && got->at("torrents").at(0).at("doneDate") != 0);
        }));
        remove(plan);
        if (kills) {
            user.restart(SIGKILL);
        }
        REQUIRE(eventually([&] { return user.try_call("torrent-start") && user.field(id, "state") == "seeding"; }));
        REQUIRE(contents_of(folder) == contents_of(pair.seeder / "1"));
        REQUIRE(files_in(pair.incomplete).empty());
        REQUIRE(user.field(id, "downloadedEver") <= 3 * piece + 1);
        user.quid({"remove", std::to_string(id), "--data"});
    }
    CHECK(id > 4);
}

TEST_CASE("A label's folder takes the new torrents that have none of their own") {
    Pair pair;
    auto& user = pair.user;
    auto const tv = user / "tv, a=b";
    require_refusal(user.try_quid({"settings", "label-dirs", "tv=shows"}), "absolute path");
    require_refusal(user.try_quid({"settings", "label-dirs", "=/srv"}), "not empty");
    user.quid({"settings", "label-dirs", fmt::format("films=~/films, tv={}", (user / "tv, ab").string())});
    CHECK(as_path(user.call("session-get")["label-dirs"]["tv"]) == user / "tv, ab");
    user.call("session-set", {{"label-dirs", {{"tv", tv}}}});
    user.restart();

    auto const add = [&](std::string const& name, Json arguments) {
        arguments["filename"] = pair.offer({{name, name}});
        arguments["peers"] = {pair.seeder.peer()};
        pair.await_seeding(user.call("torrent-add", arguments)["torrent-added"]["id"]);
    };
    add("episode", {{"labels", {"new", "tv"}}});
    add("own", {{"labels", {"tv"}}, {"download-dir", user / "own"}});
    add("plain", {{"labels", {"new"}}});
    user.call("torrent-set", {{"ids", 3}, {"labels", {"tv"}}});
    CHECK(files_in(tv) == Names{"episode"});
    CHECK(files_in(user / "own") == Names{"own"});
    CHECK(files_in(user.downloads()) == Names{"plain"});
    CHECK(as_path(user.field(3, "downloadDir")) == user.downloads());
}

} // namespace quid::test
