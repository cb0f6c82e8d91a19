// Records as Transmission 4 writes them, with what can be wrong with them and with the data.
#include "common.hpp"

namespace quid::test {
namespace {

constexpr std::int64_t long_ago = 1'600'000'000;

void set_date(Path const& file, std::int64_t seconds) {
    last_write_time(file, std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::seconds(seconds))));
}

/// The record of a single file that it has checked.
lt::entry seeding_record(Path const& folder) {
    lt::entry record;
    record["destination"] = folder.string();
    record["added-date"] = long_ago - 100;
    record["done-date"] = long_ago + 100;
    record["progress"]["blocks"] = "all";
    record["progress"]["pieces"] = "all";
    record["progress"]["mtimes"] = lt::entry::list_type{lt::entry(long_ago)};
    return record;
}

void store_record(Path const& config, Sample const& sample, lt::entry const& record) {
    write_text(config / "torrents" / (sample.hash + ".torrent"), read_text(sample.torrent));
    auto const resume = write_text(config / "resume" / (sample.hash + ".resume"), bencoded(record));
    // The file system's clock is too coarse to order this after the data.
    last_write_time(resume, last_write_time(resume) + std::chrono::milliseconds(1));
}

Sample old_file(Path const& file) {
    auto sample = make_sample(write_noise(file, 10 * std::size_t{sample_piece_size}));
    set_date(file, long_ago);
    return sample;
}

} // namespace

TEST_CASE("A record is believed only of files that are as it knew them") {
    Daemon daemon;
    auto const config = daemon / "config";
    auto const data = daemon / "data";
    std::map<std::string, Sample> samples;
    for (auto const* const name : {"same", "newer", "older", "unchecked", "short", "touched"}) {
        samples[name] = old_file(data / name);
        spoil_unseen(data / name, 5);
    }
    set_date(data / "newer", long_ago + 1);
    set_date(data / "older", long_ago - 50);
    resize_file(data / "short", 9 * std::size_t{sample_piece_size});
    set_date(data / "short", long_ago);
    for (auto const& [name, sample] : samples) {
        auto record = seeding_record(data);
        record["uploaded"] = 123'456'789'012;
        record["downloaded"] = 777;
        record["seeding_time_seconds"] = 86'400;
        record["paused"] = 1;
        if (name == "unchecked") { // it has noticed the edit, and taken on the new date
            record["progress"]["pieces"] = "none";
            record["done-date"] = long_ago - 1;
        }
        store_record(config, sample, record);
    }
    set_date(config / "resume" / (samples["touched"].hash + ".resume"), long_ago + 200);

    daemon.quid({"import", "transmission", config});
    for (int start = 0; start < 2; ++start) {
        require_fields(settled(daemon, samples["same"]), {{"leftUntilDone", 0},
                                                          {"uploadedEver", 123'456'789'012},
                                                          {"downloadedEver", 777},
                                                          {"secondsSeeding", 86'400},
                                                          {"addedDate", long_ago - 100},
                                                          {"doneDate", long_ago + 100}});
        for (auto const* const name : {"newer", "older", "unchecked", "short", "touched"}) {
            CAPTURE(name);
            CHECK(settled(daemon, samples[name])["leftUntilDone"] >= sample_piece_size);
        }
        CHECK(daemon.call("session-stats")["current-stats"]["uploadedBytes"] == 0);
        daemon.restart(SIGKILL);
    }
}

TEST_CASE("What cannot be imported is named, and stops nothing else") {
    Daemon daemon;
    auto const config = daemon / ".config/transmission";
    auto const data = daemon / "data";
    auto const good = old_file(data / "good");
    auto odd = seeding_record(data);
    odd["labels"] = lt::entry::list_type{lt::entry("a,b"), lt::entry(7), lt::entry(" ")};
    odd["added-date"] = std::numeric_limits<std::int64_t>::max();
    odd["uploaded"] = -5;
    odd["dnd"] = "no list";
    store_record(config, good, odd);
    auto escaping = seeding_record(data / "inner");
    escaping["files"] = lt::entry::list_type{lt::entry("../escaping")};
    store_record(config, old_file(data / "escaping"), escaping);
    store_record(config, old_file(data / "windows"), seeding_record("C:\\Downloads"));
    auto const damaged = old_file(data / "damaged");
    store_record(config, damaged, seeding_record(data));
    write_text(config / "resume" / (damaged.hash + ".resume"), "d11:destinat");
    write_text(config / "torrents/empty.torrent", "");
    Sample const link{.hash = std::string(40, 'a')};
    write_text(config / "torrents" / (link.hash + ".magnet"), "magnet:?xt=urn:btih:" + link.hash + "&dn=link");
    write_text(config / "settings.json", Json{{"download_dir", data}}.dump());
    write_text(config / "queue.json", Json{good.hash + ".torrent", link.hash + ".magnet"}.dump());

    auto const outcome = daemon.try_quid({"import", "transmission", config});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, Contains("Imported 2 torrents") && Contains("outside its folder") &&
                                Contains("C:\\Downloads is no folder") && Contains(".resume is damaged") &&
                                Contains("Left out empty.torrent"));
    CHECK_THAT(outcome.err, Contains("4 torrents"));
    require_fields(settled(daemon, good),
                   {{"state", "seeding"}, {"labels", {"a;b"}}, {"uploadedEver", 0}, {"queuePosition", 0}});
    require_fields(settled(daemon, link), {{"name", "link"}, {"downloadDir", data}});

    CHECK_THAT(daemon.try_quid({"import", "qbittorrent", config}).err, Contains("a folder of Transmission"));
    CHECK_THAT(daemon.try_quid({"import", "transmission", data}).err, Contains("name the folder that holds"));
    CHECK(daemon.try_quid({"import", "deluge", config}).status == 2);
    write_text(daemon / "other/torrents.db", std::string(2000, 'x'));
    CHECK_THAT(daemon.try_quid({"import", "qbittorrent", daemon / "other"}).err, Contains("cannot read"));

    daemon.stop();
    daemon.start({"env", "-u", "XDG_CONFIG_HOME", "-u", "TRANSMISSION_HOME"});
    CHECK(daemon.call("import-find")["sources"].at(0) == Json{{"client", "transmission"}, {"folder", config}});
}

TEST_CASE("Missing data is waited for, and a second import can say where it is") {
    Daemon daemon;
    auto const config = daemon / "config";
    auto const away = old_file(daemon / "drive/films/away");
    auto const mapped = old_file(daemon / "host/films/mapped");
    auto const unbegun = make_sample(write_noise(daemon / "seeder/unbegun", 1000));
    spoil_unseen(daemon / "host/films/mapped", 5);
    store_record(config, away, seeding_record(daemon / "mount/films"));
    store_record(config, mapped, seeding_record(daemon / "container/films"));
    auto record = seeding_record(daemon / "mount/films");
    record["progress"]["blocks"] = "none";
    store_record(config, unbegun, record);
    create_directory(daemon / "mount");

    auto const report = daemon.quid_json({"import", "transmission", config});
    for (auto const& sample : {away, mapped, unbegun}) {
        CHECK_THAT(line_of(report, sample)["note"].get<std::string>(), Contains("missing"));
        require_fields(settled(daemon, sample), {{"waitReason", "data-missing"}});
    }
    CHECK(is_empty(daemon / "mount"));

    rename(daemon / "drive/films", daemon / "mount/films");
    auto const map = fmt::format("{}={}", (daemon / "container").string(), (daemon / "host").string());
    auto const is_found = [&] {
        return line_of(daemon.quid_json({"import", "transmission", config, "--map", map}), mapped)["outcome"] ==
               "added";
    };
    REQUIRE(eventually(is_found));
    daemon.await(away.hash, "state", "seeding");
    daemon.await(mapped.hash, "state", "seeding"); // so it was not hashed
    CHECK(daemon.torrent_count() == 3);
}

TEST_CASE(
    "A second import also finds a copy that has lost its dates, and the folder of a download that has not begun") {
    Daemon daemon;
    auto const copied = make_sample(write_noise(daemon / "host/films/copied", 100'000));
    auto const unbegun = make_sample(write_noise(daemon / "seeder/unbegun", 1000));
    auto record = seeding_record(daemon / "old/machine/films");
    store_record(daemon / "config", copied, record);
    record["progress"]["blocks"] = "none";
    store_record(daemon / "config", unbegun, record);
    daemon.quid({"import", "transmission", daemon / "config"});
    for (auto const& sample : {copied, unbegun}) {
        require_fields(settled(daemon, sample), {{"waitReason", "data-missing"}});
    }

    auto const map = fmt::format("{}={}", (daemon / "old/machine").string(), (daemon / "host").string());
    REQUIRE(eventually([&] {
        daemon.quid({"import", "transmission", daemon / "config", "--map", map});
        return daemon.field(copied.hash, "state") == "seeding" &&
               daemon.field(unbegun.hash, "downloadDir") == (daemon / "host/films").string();
    }));
    finish_download(daemon, unbegun, daemon / "seeder");
    CHECK(read_text(daemon / "host/films/unbegun") == read_text(daemon / "seeder/unbegun"));
}

TEST_CASE("The stub of a skipped file keeps the mark of an unfinished one") {
    Daemon daemon;
    auto const album = write_album(daemon / "seeder/album");
    auto const sample = make_sample(album);
    write_text(daemon / "data/album/a.part", read_text(album / "a").substr(0, sample_piece_size));
    write_text(daemon / "data/album/b.part", read_text(album / "b").substr(0, sample_piece_size));
    auto record = seeding_record(daemon / "data");
    record["progress"]["blocks"] = "none";
    record["dnd"] = lt::entry::list_type{lt::entry(0), lt::entry(1), lt::entry(1)};
    store_record(daemon / "config", sample, record);
    daemon.call("import-start", {{"client", "transmission"}, {"folder", "~/config"}});
    REQUIRE(eventually([&] { return daemon.torrent_count() == 1; }));
    finish_download(daemon, sample, daemon / "seeder");
    CHECK(read_text(daemon / "data/album/a") == read_text(album / "a"));
    CHECK(exists(daemon / "data/album/b.part"));
    CHECK_FALSE(exists(daemon / "data/album/b"));

    daemon.call("torrent-set", {{"files-wanted", "all"}});
    REQUIRE(eventually([&] { return daemon.field(sample.hash, "leftUntilDone") > 0; }));
    finish_download(daemon, sample, daemon / "seeder");
    CHECK(read_text(daemon / "data/album/b") == read_text(album / "b"));
}

TEST_CASE("An import that is killed is finished by the next") {
    constexpr std::size_t count = 210;
    Daemon daemon;
    for (std::size_t number = 0; number < count; ++number) {
        auto const file = write_text(daemon / "data" / std::to_string(number), std::to_string(number));
        set_date(file, long_ago);
        store_record(daemon / "config", make_sample(file), seeding_record(daemon / "data"));
    }
    auto const job =
        daemon.call("import-start", {{"client", "transmission"}, {"folder", daemon / "config"}, {"paused", true}});
    REQUIRE(eventually([&] { return daemon.call("import-status", job)["progress"] > 0.5; }));
    daemon.restart(SIGKILL);
    daemon.quid({"import", "transmission", daemon / "config", "--paused"});
    auto const all_are_whole = [&] {
        auto const torrents = daemon.call("torrent-get", {{"fields", {"percentDone", "state"}}})["torrents"];
        return std::ranges::count(torrents, Json{{"percentDone", 1}, {"state", "paused"}}) == count;
    };
    CHECK(eventually(all_are_whole));
    CHECK(daemon.torrent_count() == count);
}

} // namespace quid::test
