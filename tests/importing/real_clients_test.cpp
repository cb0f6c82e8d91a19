// The real programs write the records here. Each is kept to loopback, and looks for nobody.
#include "common.hpp"

#include "quid/daemon/http/client.hpp"
#include "quid/daemon/http/url.hpp"

namespace quid::test {
namespace {

class Transmission {
public:
    Transmission(Path const& config, Json settings) {
        settings.update({{"dht-enabled", false},
                         {"lpd-enabled", false},
                         {"pex-enabled", false},
                         {"utp-enabled", false},
                         {"port-forwarding-enabled", false},
                         {"bind-address-ipv4", "127.0.0.1"},
                         {"bind-address-ipv6", "::1"},
                         {"rpc-bind-address", "127.0.0.1"},
                         {"rpc-port", port_},
                         {"peer-port", free_port()}});
        write_text(config / "settings.json", settings.dump());
        process_.emplace(CommandLine{"transmission-daemon", "--foreground", "--no-dht", "--no-lpd", "--no-portmap",
                                     "--config-dir", config});
        REQUIRE(eventually([&] { return send("").has_value(); }));
        session_ = http::header(must(send("")).headers, "X-Transmission-Session-Id");
    }

    Json call(std::string const& method, Json const& arguments) {
        auto const reply = Json::parse(must(send(Json{{"method", method}, {"arguments", arguments}}.dump())).body);
        REQUIRE(reply.at("result") == "success");
        return reply.at("arguments");
    }
    Json field(Sample const& sample, std::string const& name) {
        return call("torrent-get", {{"ids", {sample.hash}}, {"fields", {name}}})["torrents"].at(0).at(name);
    }
    /// Returns once it has checked the data, and found that many bytes.
    void add(Sample const& sample, std::int64_t bytes) {
        call("torrent-add", {{"filename", sample.torrent}, {"paused", true}});
        call("torrent-verify", {{"ids", {sample.hash}}});
        REQUIRE(eventually([&] { return field(sample, "haveValid") == bytes && field(sample, "status") == 0; }));
    }
    void stop() { process_->stop(); }

private:
    Result<http::Response> send(std::string body) {
        return client_.send(
            must(http::Url::parse(fmt::format("http://127.0.0.1:{}/transmission/rpc", port_))),
            {.method = "POST", .headers = {{"X-Transmission-Session-Id", session_}}, .body = std::move(body)});
    }

    std::uint16_t port_ = free_port();
    http::Client client_;
    std::string session_ = "none";
    std::optional<Process> process_;
};

class Qbittorrent {
public:
    /// `settings` are further lines of the section [BitTorrent].
    Qbittorrent(Path const& profile, std::string const& settings) {
        write_text(profile / "qBittorrent/config/qBittorrent.conf", fmt::format(R"([LegalNotice]
Accepted=true
[Meta]
MigrationVersion=4
[Network]
PortForwardingEnabled=false
[Preferences]
Advanced\updateCheck=false
Connection\ResolvePeerCountries=false
WebUI\Address=127.0.0.1
WebUI\LocalHostAuth=false
WebUI\Port={}
WebUI\UseUPnP=false
[BitTorrent]
Session\DHTEnabled=false
Session\LSDEnabled=false
Session\PeXEnabled=false
Session\InterfaceAddress=127.0.0.1
Session\Port={}
Session\QueueingSystemEnabled=false
{}
)",
                                                                                port_, peer_port_, settings));
        process_.emplace(CommandLine{"env", "LC_ALL=C.UTF-8", "qbittorrent-nox", "--profile=" + profile.string()});
        REQUIRE(eventually([&] { return send("app/version", "").has_value(); }));
    }

    std::string call(std::string const& method, std::string const& form) {
        auto const reply = must(send(method, form));
        INFO(method << ": " << reply.body);
        REQUIRE(reply.status / 100 == 2);
        return reply.body;
    }
    /// Null until it has the torrent. It names a hybrid by the other hash, so this goes by the name.
    Json torrent(std::string const& name) {
        auto const all = Json::parse(call("torrents/info", ""));
        auto const found = std::ranges::find_if(all, [&](Json const& each) { return each["name"] == name; });
        return found == all.end() ? Json() : *found;
    }
    /// Returns the start of a form that names it, once it has checked the data and found that many bytes.
    std::string add(Sample const& sample, std::int64_t bytes, std::string const& options) {
        call("torrents/add", fmt::format("urls={}&{}", sample.torrent.string(), options));
        Json added;
        auto const is_checked = [&] {
            added = torrent(sample.torrent.stem());
            return !added.is_null() && added["completed"] >= bytes &&
                   (added["state"] == "stalledUP" || added["state"] == "stalledDL");
        };
        REQUIRE(eventually(is_checked));
        return fmt::format("hash={0}&hashes={0}&", added["hash"].get<std::string>());
    }
    void stop() { process_->stop(); }

private:
    Result<http::Response> send(std::string const& method, std::string const& form) {
        // It closes idle connections without a word.
        return http::Client().send(
            must(http::Url::parse(fmt::format("http://127.0.0.1:{}/api/v2/{}", port_, method))),
            {.method = "POST", .headers = {{"Content-Type", "application/x-www-form-urlencoded"}}, .body = form});
    }

    std::uint16_t port_ = free_port();
    std::uint16_t peer_port_ = free_port();
    std::optional<Process> process_;
};

/// Their clocks lag behind the file system's by up to a second.
void backdate(Path const& folder) {
    for (auto const& entry : std::filesystem::recursive_directory_iterator(folder)) {
        last_write_time(entry.path(), entry.last_write_time() - std::chrono::minutes(1));
    }
}

constexpr std::int64_t album_size = 17 * sample_piece_size / 2 + 70'000;
constexpr std::size_t film_size = 400'000;
constexpr std::size_t film_begun = 4 * std::size_t{sample_piece_size};
constexpr auto a_link = "magnet:?xt=urn:btih:0123456789abcdef0123456789abcdef01234567";

} // namespace

TEST_CASE("Torrents come over from Transmission") {
    Daemon daemon;
    auto const config = daemon / ".config/transmission-daemon";
    auto const done = daemon / "data/done";
    auto const temp = daemon / "data/temp";
    auto const album = make_sample(write_album(done / "album"));
    auto const rotten = make_sample(write_noise(done / "rotten", 200'000));
    auto const edited = make_sample(write_noise(done / "edited", 210'000));
    auto const film = make_sample(write_noise(daemon / "seeder/film.mkv", film_size));
    write_text(temp / "film.mkv.part", read_text(daemon / "seeder/film.mkv").substr(0, film_begun));
    backdate(daemon / "data");

    Transmission transmission(config,
                              {{"download-dir", done}, {"incomplete-dir", temp}, {"incomplete-dir-enabled", true}});
    transmission.add(album, album_size);
    transmission.add(rotten, 200'000);
    transmission.add(edited, 210'000);
    transmission.add(film, film_begun);
    transmission.call("torrent-add", {{"filename", std::string(a_link) + "&dn=link&tr=http://127.0.0.1:1/m"}});
    transmission.call("torrent-rename-path", {{"ids", {album.hash}}, {"path", "album"}, {"name", "Älbum"}});
    transmission.call("torrent-set", {{"ids", {album.hash}},
                                      {"labels", {"music", "télé"}},
                                      {"files-unwanted", {2}},
                                      {"priority-high", {0}},
                                      {"trackerAdd", {"http://127.0.0.1:1/a"}},
                                      {"uploadLimit", 22},
                                      {"uploadLimited", true},
                                      {"seedRatioLimit", 1.25},
                                      {"seedRatioMode", 1},
                                      {"bandwidthPriority", 1}});
    transmission.call("torrent-start", {{"ids", {album.hash, film.hash}}});
    REQUIRE(eventually(
        [&] { return transmission.field(album, "status") == 6 && transmission.field(film, "status") == 4; }));
    spoil_unseen(done / "rotten", 5);
    transmission.call("torrent-set", {{"ids", {rotten.hash}}, {"labels", {"saved after it rotted"}}});
    auto const added = transmission.field(album, "addedDate");
    CHECK_THAT(daemon.quid({"import", "transmission", config, "--preview"}), Contains("is still running"));
    CHECK(daemon.torrent_count() == 0);
    transmission.stop();

    write_text(done / "edited", 'x' + read_text(done / "edited").substr(1));
    auto const before = std::pair(state_of(config), state_of(daemon / "data"));
    auto const report = daemon.quid_json({"import", "transmission", config});
    CHECK(report["notices"].empty());
    CHECK(line_of(report, album)["note"].get<std::string>().empty());
    require_fields(settled(daemon, album), {{"name", "Älbum"},
                                            {"state", "seeding"},
                                            {"downloadDir", done},
                                            {"labels", {"music", "télé"}},
                                            {"wanted", {1, 1, 0}},
                                            {"priorities", {1, 0, 0}},
                                            {"trackerList", "http://127.0.0.1:1/a\n"},
                                            {"uploadLimit", 22},
                                            {"uploadLimited", true},
                                            {"seedRatioLimit", 1.25},
                                            {"seedRatioMode", 1},
                                            {"bandwidthPriority", 1},
                                            {"addedDate", added}});
    require_fields(settled(daemon, rotten), {{"state", "paused"}, {"leftUntilDone", 0}}); // so it was not hashed
    require_fields(settled(daemon, edited), {{"leftUntilDone", sample_piece_size}});
    require_fields(settled(daemon, film), {{"name", "film.mkv"}, {"leftUntilDone", film_size - film_begun}});
    require_fields(settled(daemon, {.hash = std::string(a_link).substr(20)}),
                   {{"name", "link"}, {"trackerList", "http://127.0.0.1:1/m\n"}, {"ownBudget", 0}});
    CHECK_THAT(daemon.quid({"import", "transmission", config}), Contains("already has 5 torrents"));
    CHECK(std::pair(state_of(config), state_of(daemon / "data")) == before);

    finish_download(daemon, film, daemon / "seeder");
    CHECK(contents_of(done / "film.mkv") == contents_of(daemon / "seeder/film.mkv"));
    CHECK_FALSE(exists(temp / "film.mkv.part"));
}

TEST_CASE("While the old client runs, its unfinished and private torrents come over paused") {
    Daemon daemon;
    auto const config = daemon / ".config/transmission-daemon";
    auto const done = daemon / "data";
    auto const open = make_sample(write_noise(done / "open", 200'000));
    auto const closed = make_sample(write_noise(done / "closed", 210'000), SampleKind::of_private_tracker);
    auto const film = make_sample(write_noise(daemon / "seeder/film.mkv", film_size));
    write_text(done / "film.mkv.part", read_text(daemon / "seeder/film.mkv").substr(0, film_begun));
    backdate(done);
    {
        Transmission transmission(config, {{"download-dir", done}});
        transmission.add(open, 200'000);
        transmission.add(closed, 210'000);
        transmission.add(film, film_begun);
        transmission.call("torrent-start", Json::object());
        REQUIRE(eventually([&] {
            return transmission.field(open, "status") == 6 && transmission.field(closed, "status") == 6 &&
                   transmission.field(film, "status") == 4;
        }));
        transmission.stop(); // only then are its records sure to be saved
    }
    Transmission const running(config, {{"download-dir", done}});
    daemon.quid({"import", "transmission", config});
    require_fields(settled(daemon, open), {{"state", "seeding"}, {"hasMedia", false}});
    require_fields(settled(daemon, closed), {{"state", "paused"}});
    require_fields(settled(daemon, film), {{"state", "paused"}, {"hasMedia", true}});
    CHECK(daemon.call("torrent-file-link", {{"ids", {film.hash}}})["type"] == "video/x-matroska");
}

TEST_CASE("Torrents come over from qBittorrent") {
    std::string const storage = GENERATE("Legacy", "SQLite");
    CAPTURE(storage);
    Daemon daemon;
    auto const profile = daemon / "profile";
    auto const done = daemon / "data/done";
    auto const temp = daemon / "data/temp";
    auto const album = make_sample(write_album(daemon / "seeder/album"), SampleKind::hybrid);
    auto const modern = make_sample(write_noise(done / "modern", 220'000), SampleKind::v2);
    auto const rotten = make_sample(write_noise(done / "rotten", 200'000));
    auto const unchecked = make_sample(write_noise(done / "unchecked", 210'000));
    auto const film = make_sample(write_noise(daemon / "seeder/film.mkv", film_size));
    write_album(done / "flat");
    write_text(temp / "tv/film.mkv.!qB", read_text(daemon / "seeder/film.mkv").substr(0, film_begun));
    spoil_unseen(done / "unchecked", 5);
    backdate(daemon / "data");

    Qbittorrent qbittorrent(profile, fmt::format("Session\\ResumeDataStorageType={}\nSession\\DefaultSavePath={}\n"
                                                 "Session\\TempPath={}\nSession\\TempPathEnabled=true\n"
                                                 "Session\\AddExtensionToIncompleteFiles=true",
                                                 storage, done.string(), temp.string()));
    qbittorrent.call("torrents/createCategory", "category=tv&savePath=shows&downloadPathEnabled=true&downloadPath=tv");
    auto const of_album = qbittorrent.add(album, album_size,
                                          "contentLayout=NoSubfolder&tags=music,old&upLimit=22000&ratioLimit=1.25&"
                                          "useDownloadPath=false&savepath=" +
                                              (done / "flat").string());
    qbittorrent.add(modern, 220'000, "");
    auto const of_rotten = qbittorrent.add(rotten, 200'000, "");
    qbittorrent.add(unchecked, 210'000, "skip_checking=true");
    qbittorrent.add(film, film_begun, "category=tv&autoTMM=true");
    qbittorrent.call("torrents/add", fmt::format("urls={}%26dn=link", a_link));
    qbittorrent.call("torrents/renameFile", of_album + "oldPath=a&newPath=first");
    qbittorrent.call("torrents/filePrio", of_album + "id=2&priority=0");
    qbittorrent.call("torrents/addTrackers", of_album + "urls=http://127.0.0.1:1/a");
    REQUIRE(eventually([&] { return exists(done / "flat/first") && !qbittorrent.torrent("link").is_null(); }));
    spoil_unseen(done / "rotten", 5);
    qbittorrent.call(qbittorrent.call("app/version", "") < "v5" ? "torrents/pause" : "torrents/stop", of_rotten);
    auto const added = qbittorrent.torrent("album")["added_on"];
    CHECK_THAT(daemon.quid({"import", "qbittorrent", profile, "--preview"}), Contains("is still running"));
    qbittorrent.stop();
    REQUIRE(exists(profile / "qBittorrent/data/torrents.db") == (storage == "SQLite"));

    auto const before = std::pair(state_of(profile), state_of(daemon / "data"));
    auto const report = daemon.quid_json({"import", "qbittorrent", profile / "qBittorrent/config"});
    CHECK(report["torrents"].size() == 6);
    CHECK(line_of(report, album)["note"].get<std::string>().empty());
    CHECK(line_of(report, modern)["note"].get<std::string>().empty());
    require_fields(settled(daemon, album), {{"state", "seeding"},
                                            {"downloadDir", done / "flat"},
                                            {"labels", {"music", "old"}},
                                            {"wanted", {1, 1, 0}},
                                            {"trackerList", "http://127.0.0.1:1/a\n"},
                                            {"uploadLimit", 22},
                                            {"seedRatioLimit", 1.25},
                                            {"seedRatioMode", 1},
                                            {"addedDate", added}});
    CHECK(daemon.field(album.hash, "files")[0]["name"] == "first");
    require_fields(settled(daemon, modern), {{"state", "seeding"}, {"seedRatioMode", 0}});
    require_fields(settled(daemon, rotten), {{"state", "paused"}, {"leftUntilDone", 0}}); // so it was not hashed
    require_fields(settled(daemon, unchecked), {{"leftUntilDone", sample_piece_size}});
    require_fields(settled(daemon, film),
                   {{"name", "film.mkv"}, {"labels", {"tv"}}, {"leftUntilDone", film_size - film_begun}});
    CHECK(std::pair(state_of(profile), state_of(daemon / "data")) == before);

    finish_download(daemon, film, daemon / "seeder");
    CHECK(contents_of(done / "shows/film.mkv") == contents_of(daemon / "seeder/film.mkv"));
    CHECK_FALSE(exists(temp / "tv/film.mkv.!qB"));
}

} // namespace quid::test
