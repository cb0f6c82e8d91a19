#include "common.hpp"

#include "quid/daemon/http/server.hpp"

namespace quid::test {

TEST_CASE("Sizes, times and strangers' text are read and shown safely") {
    CHECK(must(parse_size(" 4 MiB ")) == 4 << 20);
    CHECK(must(parse_duration("90m")) == std::chrono::minutes(90));
    require_refused(parse_size("99999999999G"), "not a size");
    require_refused(parse_duration("5"), "not a length of time");
    require_refused(parse_integer("1,024", 0, 9999), "whole number");
    require_refused(from_base64("a*b="), "base64");
    CHECK(as_text(must(from_base64("aGVs\r\nbG8=\r\n"))) == "hello");
    CHECK(format_size(1536) == "1.5 KiB");
    CHECK(printable("é\x1b[2J\n\u009b\xc3z") == "é\uFFFD[2J\uFFFD\uFFFD\uFFFDz");
}

TEST_CASE("Wrong usage has status 2, and names the help") {
    Daemon const daemon(Daemon::Start::later);
    require_one_line(run({quid_program()}), "quid --help", 2);
    require_one_line(run({quid_program(), "lsit", "--json"}), "'lsit'", 2);
    require_one_line(daemon.try_quid({"add"}), "quid add --help", 2);
    require_one_line(daemon.try_quid({"add", "x", "--budget", "many"}), "--budget", 2);
    require_one_line(daemon.try_quid({"add", "x", "--peer", "nowhere"}), "HOST:PORT", 2);
    require_one_line(daemon.try_quid({"create", "x", "--v1", "--v2"}), "one of", 2);
    require_one_line(daemon.try_quid({"set", "1"}), "at least one", 2);
    require_one_line(daemon.try_quid({"daemon", "--isolated", "--peer-port", "99999"}), "--peer-port", 2);
}

TEST_CASE("A daemon that cannot start says why in one line") {
    Daemon const first;
    Daemon second(Daemon::Start::later);
    auto const start = [&](std::uint16_t peer_port, std::uint16_t rpc_port) {
        return second.try_quid(
            {"daemon", "--isolated", "--peer-port", std::to_string(peer_port), "--rpc-port", std::to_string(rpc_port)});
    };
    require_one_line(second.try_quid({"list"}), "no daemon is running");
    require_one_line(run(first.command_line()), "another daemon is already running");
    require_one_line(start(first.peer_port(), 0), fmt::format("port {} is in use", first.peer_port()));
    require_one_line(start(0, first.rpc_port()), fmt::format("port {} is in use", first.rpc_port()));
    write_text(second.dir() / "torrents.db", std::string(5000, 'x'));
    require_one_line(start(0, 0), "torrents.db");
    second.write_settings("\nlog-level = 'loud'");
    require_one_line(start(0, 0), "settings.toml, line 2");

    first.quid({"shutdown"});
    require_one_line(first.try_quid({"list"}), "no daemon is running");
}

TEST_CASE("A broken .torrent or link gives one line, and adds nothing") {
    Daemon const daemon;
    auto const good = hand_made_torrent("good", {{{"a"}, "a"}});
    for (auto const& [contents, cause] :
         std::vector<std::pair<std::string, std::string>>{{"", "empty"},
                                                          {good.substr(0, 40), "not a valid .torrent"},
                                                          {"\n<!DOCTYPE html>", "web page"},
                                                          {"i5e", "not a valid .torrent"},
                                                          {"d4:infodee", "not a valid .torrent"},
                                                          {std::string(100'000, 'l'), "not a valid .torrent"}}) {
        auto const file = write_text(daemon / "broken.torrent", contents);
        require_one_line(daemon.try_quid({"add", file}), cause);
        require_one_line(run({quid_program(), "inspect", file}), cause);
        require_refused(daemon.try_call("torrent-add", {{"metainfo", to_base64(as_bytes(contents))}}), cause);
    }
    std::filesystem::resize_file(daemon / "broken.torrent", std::uintmax_t{1} << 32);
    require_one_line(daemon.try_quid({"add", daemon / "broken.torrent"}), "larger than");
    require_one_line(daemon.try_quid({"add", daemon / "absent.torrent"}), "No such file");
    require_one_line(daemon.try_quid({"add", "magnet:?xt=urn:btih:" + std::string(40, 'g')}), "mistyped");
    require_one_line(daemon.try_quid({"add", "magnet:?dn=nothing"}), "names no torrent");
    require_one_line(
        daemon.try_quid({"add", write_text(daemon / "good.torrent", good), "--save", daemon / "good.torrent/x"}),
        "cannot use the folder");
    CHECK(daemon.torrent_count() == 0);
}

TEST_CASE("Every spelling of a magnet link gives the same torrent") {
    Daemon const daemon;
    std::string const hex = "00443214c74254b635cf84653a56d7c675be77df";
    for (std::string const& link :
         {"magnet:?xt=urn:btih:" + hex, std::string("MAGNET:?XT=URN:BTIH:00443214C74254B635CF84653A56D7C675BE77DF"),
          std::string(" \tmagnet:?xt=urn:btih:ABCDEFGHIJKLMNOPQRSTUVWXYZ234567 \r\n"),
          std::string("magnet:?dn=x&amp;xt=urn%3Abtih%3Aabcdefghijklmnopqrstuvwxyz234567&"), ' ' + hex}) {
        INFO(link);
        CHECK(inspected(link)["hash"] == hex);
        CHECK(daemon.call("torrent-add", {{"filename", link}}).front()["hashString"] == hex);
        daemon.quid({"add", write_text(daemon / "saved.magnet", "\uFEFF" + link + "\r\n")});
    }
    CHECK(daemon.torrent_count() == 1);
}

TEST_CASE("A torrent is added by URL, with cookies and redirects") {
    Daemon const daemon;
    auto const site = must(http::Server::start({}, [](http::Request const& request) -> http::Response {
        if (request.target == "/get/1") {
            return {302, {{"Location", "file.torrent"}}};
        }
        if (request.target == "/link") {
            return {301, {{"Location", "magnet:?xt=urn:btih:" + std::string(40, 'a') + "&dn=linked"}}};
        }
        bool const allowed =
            request.target == "/get/file.torrent" && http::header(request.headers, "Cookie") == "user=me";
        return {allowed ? 200 : 403, {}, hand_made_torrent("fetched", {{{"a"}, "a"}})};
    }));
    auto const base = fmt::format("http://127.0.0.1:{}", site->port());
    require_one_line(daemon.try_quid({"add", base + "/get/1"}), "status 403");
    CHECK(daemon.call("torrent-add",
                      {{"filename", base + "/get/1"}, {"cookies", "user=me"}})["torrent-added"]["name"] == "fetched");
    CHECK_THAT(daemon.quid({"add", base + "/link"}), Contains("Added linked"));
}

TEST_CASE("Creating a torrent takes its options, and destroys and leaks nothing") {
    Daemon daemon;
    auto const data = write_sample_folder(daemon / "data");
    auto const facts =
        inspected(daemon.create(data.string() + "/", {"--piece-size", "64K", "--private", "--comment", "hello",
                                                      "--tracker", "http://127.0.0.1:1/announce"}));
    CHECK(facts["name"] == "data");
    CHECK(facts["size"] == sample_folder_size);
    CHECK(facts["piece_size"] == 65536);
    CHECK(facts["private"] == true);
    CHECK(facts["comment"] == "hello");
    CHECK(facts["trackers"] == Json{"http://127.0.0.1:1/announce"});
    CHECK(facts["files"][3] == Json{{"path", "data/sub/c.txt"}, {"size", 7}});
    daemon.await(1, "state", "seeding");
    CHECK(daemon.field(1, "isPrivate") == true);

    auto const before = contents_of(data);
    auto const create = [&](std::filesystem::path const& path, std::filesystem::path const& output) {
        return daemon.try_quid({"create", path, "-o", output});
    };
    require_one_line(create(data, data / "a.bin"), "choose another name");
    require_one_line(create(data, data / "empty"), "choose another name");
    require_one_line(create(data, daemon / "absent/t.torrent"), "No such file");
    CHECK(contents_of(data) == before);
    require_one_line(create(daemon / "absent", daemon / "t.torrent"), "No such file");
    require_one_line(create(data / "empty", daemon / "t.torrent"), "no data");
    require_one_line(daemon.try_quid({"create", data, "-o", daemon / "t.torrent", "--piece-size", "50000"}),
                     "power of two");
    create_directory_symlink(daemon.dir(), data / "link");
    require_one_line(create(data, daemon / "t.torrent"), "daemon's own folder");
    CHECK(daemon.torrent_count() == 1);
}

TEST_CASE("Commands name a torrent by id, name or hash, and never by a guess") {
    Daemon const daemon;
    add_unseeded(daemon, "first", {{"labels", {"tv"}}});
    add_unseeded(daemon, "second");
    auto const hash = daemon.field(2, "hashString").get<std::string>();
    daemon.quid({"pause", "first", hash.substr(0, 6)});
    CHECK(daemon.quid_json({"list", "--state", "paused"}).size() == 2);
    CHECK(daemon.quid_json({"list", "--label", "tv"}).size() == 1);
    require_one_line(daemon.try_quid({"remove", "1", hash.substr(0, 3)}), "no torrent goes by");
    daemon.quid({"resume", "all"});
    daemon.await(2, "state", "waiting");
    CHECK_THAT(daemon.quid({"list"}), Contains("second\n") && Contains("1, 2: no peers"));

    daemon.quid({"set", "2", "--tracker", "udp://127.0.0.1:1", "--tracker", "http://127.0.0.1:1/announce", "--ratio",
                 "1.5", "--seed-time", "2h", "--up", "20"});
    daemon.quid({"set", "2", "--remove-tracker", "0"});
    CHECK(daemon.field(2, "trackerList") == "http://127.0.0.1:1/announce\n");
    CHECK(daemon.field(2, "seedRatioLimit") == 1.5);
    CHECK(daemon.field(2, "seedTimeLimit") == 120);
    CHECK(daemon.field(2, "uploadLimited") == true);
    CHECK_THAT(daemon.quid({"show", "second"}), Contains(hash) && Contains("second/two") && Contains("/announce"));
}

TEST_CASE("The man page and the completion know the commands") {
    CHECK_THAT(output_of({quid_program(), "man"}),
               Contains(".SS \\&quid queue top TORRENT...") && Contains("\\-\\-max\\-price"));
    TempFolder const folder;
    auto const script = write_text(folder / "quid.bash", output_of({quid_program(), "completion", "bash"}));
    auto const completed = [&](CommandLine const& words) {
        CommandLine command{"bash", "-c",
                            R"(source "$0"; COMP_WORDS=(quid "$@") COMP_CWORD=$#; _quid; echo "${COMPREPLY[@]}")",
                            script};
        command.insert(command.end(), words.begin(), words.end());
        return output_of(command);
    };
    CHECK(completed({"ins"}) == "inspect\n");
    CHECK(completed({"queue", "t"}) == "top\n");
    CHECK(completed({"add", "file", "--bu"}) == "--budget\n");
}

} // namespace quid::test
