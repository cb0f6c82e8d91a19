// Torrents and settings that would take too long to read, and running out of file descriptors.
#include "common.hpp"

#include "quid/base/toml_limits.hpp"
#include "quid/daemon/node/names/list_limits.hpp"
#include "quid/daemon/node/port_rest.hpp"
#include "quid/daemon/node/settings/file.hpp"
#include "quid/daemon/node/source.hpp"
#include "quid/daemon/services/quiet_log.hpp"

#include <spdlog/sinks/ostream_sink.h>
#include <sys/resource.h>

#include <sstream>

namespace quid::test {
namespace {

std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    while (times-- > 0) {
        all += text;
    }
    return all;
}

/// Each file has one byte, and the path that `path_of` gives for its number.
Bytes torrent_of_many(int count, std::function<std::vector<std::string>(int)> const& path_of) {
    std::vector<HandMadeFile> files;
    files.reserve(count);
    for (int number = 0; number < count; ++number) {
        files.push_back({path_of(number), "x"});
    }
    return to_bytes(as_bytes(hand_made_torrent("many", files)));
}

Result<node::Source> with_info(std::string const& entries) {
    return node::parse_metainfo(to_bytes(as_bytes("d4:infod" + entries + "4:name1:n12:piece lengthi16384eee")));
}

std::optional<std::size_t> line_too_deep(std::string_view toml) {
    auto const excess = first_toml_excess(toml);
    return excess ? std::optional(excess->line) : std::nullopt;
}

void allow_descriptors(Process const& process, rlim_t count) {
    rlimit limit{};
    REQUIRE(prlimit(process.id(), RLIMIT_NOFILE, nullptr, &limit) == 0);
    limit.rlim_cur = count;
    REQUIRE(prlimit(process.id(), RLIMIT_NOFILE, &limit, nullptr) == 0);
}

std::ptrdiff_t lines_with(std::string const& log, std::string_view part) {
    return std::ranges::count_if(split(log, '\n'), [&](auto const& line) { return line.find(part) != line.npos; });
}

} // namespace

TEST_CASE("A torrent can have 2,000 files of one name, however that name comes about") {
    using Path = std::vector<std::string>;
    auto const same = [](int) { return Path{"a"}; };
    CHECK(must(node::parse_metainfo(torrent_of_many(2000, same))).record.placement.renamed.empty());
    require_refused(node::parse_metainfo(torrent_of_many(2001, same)), "one name, such as many/a");
    // What was added before there was a limit still opens.
    CHECK(node::parse_stored_metainfo(torrent_of_many(2001, same)));

    auto const same_once_cleaned = [](int number) {
        return Path{std::string(number % 90, '\\') + 'a', std::string(number / 90, '/') + 'b'};
    };
    require_refused(node::parse_metainfo(torrent_of_many(5000, same_once_cleaned)), "one name");
    auto const numbers_taken = [](int number) { return Path{number < 9000 ? fmt::format("a.{}", number) : "a"}; };
    require_refused(node::parse_metainfo(torrent_of_many(9600, numbers_taken)), "one name");
}

TEST_CASE("Padding files of one name do not count as repeats") {
    auto const files = repeated("d4:attr1:p6:lengthi1e4:pathl4:.pad1:1ee", 5000);
    CHECK(node::parse_metainfo(
        to_bytes(as_bytes("d4:infod5:filesld6:lengthi1e4:pathl1:aee" + files +
                          "e4:name1:n12:piece lengthi16384e6:pieces20:" + repeated("h", 20) + "ee"))));
}

TEST_CASE("A list of files past the limits is refused before libtorrent reads it") {
    auto const own_folder = [](int number) { return std::vector{std::to_string(number), std::string("a")}; };
    CHECK(node::parse_metainfo(torrent_of_many(3000, own_folder)));
    require_refused(node::parse_metainfo(torrent_of_many(32'000, own_folder)), "31623 files in 31623 folders");

    auto const deep = [](int levels) { return [=](int) { return std::vector<std::string>(levels, "d"); }; };
    CHECK(node::parse_metainfo(torrent_of_many(1, deep(2048))));
    require_refused(node::parse_metainfo(torrent_of_many(1, deep(2049))), "a path of more than 4096 bytes");

    require_refused(with_info("5:filesl" + repeated("d4:attr1:l4:pathl1:ae12:symlink pathl1:bee", 1001) + 'e'),
                    "more than 1000 symbolic links");

    std::string leaves;
    for (int number = 100'000; number < 140'000; ++number) {
        leaves += fmt::format("6:{}d0:d6:lengthi0eee", number);
    }
    auto const tree = repeated("d250:" + repeated("f", 250), 15) + 'd' + leaves + repeated("e", 16);
    require_refused(with_info("9:file tree" + tree + "12:meta versioni2e"), "its paths have more than 128");
}

TEST_CASE("A list of files that is malformed is refused, whatever its shape") {
    auto const* const list = GENERATE("5:filesli1ee", "5:filesld4:pathli1eeee", "5:filesld4:pathi1eee", "5:filesi1e",
                                      "5:filesld4:pathl1:ae12:symlink pathli1eeee", "9:file treed1:ai1ee",
                                      "9:file treed1:ad0:i1eee12:meta versioni2e");
    CHECK_FALSE(with_info(list));
}

TEST_CASE("The depth of TOML counts keys and brackets, but no text or comment") {
    auto const key = [](std::size_t parts) { return "a" + repeated(".a", parts - 1); };
    auto const noise = repeated("a.[{", 40);
    CHECK_FALSE(line_too_deep(fmt::format("[{0}]\n{0} = {1}{2}", key(16), repeated("[", 16), repeated("]", 16))));
    CHECK_FALSE(line_too_deep("a = [" + repeated("[1.5],", 40) + ']'));
    CHECK(line_too_deep("\n[" + key(17) + ']') == 2);
    CHECK(line_too_deep("a = " + repeated("[\n", 17)) == 17);
    CHECK(line_too_deep(repeated("\"a\" . ", 16) + "'a' = 1") == 1);

    // Each ends exactly where TOML says, so that it neither counts nor hides what follows.
    auto const* const form = GENERATE("# ' {}", R"(a = "\"{}\\")", R"(a = '{}\')", R"(a = """{}"" \""" """")",
                                      "a = '''{}'''''", R"(a = ["", '', "{}"])", R"(a = ["""""", "#{}"])");
    auto const line = fmt::format(fmt::runtime(form), noise) + '\n';
    CHECK_FALSE(line_too_deep(line + key(16) + " = 1"));
    CHECK(line_too_deep(line + key(17) + " = 1") == 2);
}

TEST_CASE("Settings with countless parts in their keys are refused with the line") {
    TempFolder const folder;
    write_text(folder / "settings.toml", "# first\na" + repeated(".a", 200'000) + " = 1\n");
    require_refused(node::load_settings(folder.path()), "line 2: keys and lists can be 16 levels deep at most");
    write_text(folder / "settings.toml", repeated("a.a = 1\n", 60'000));
    require_refused(node::load_settings(folder.path()), "line 50001: keys and numbers can have 50000 dots in all");
}

TEST_CASE("A number in quotes is refused as such") {
    TempFolder const folder;
    write_text(folder / "settings.toml", "daily-cap = \"12000\"");
    require_refused(node::load_settings(folder.path()), ", without quotes");
}

TEST_CASE("A warning that repeats itself is logged once a minute, with its count") {
    std::ostringstream printed;
    auto const log = services::without_repeats(std::make_shared<spdlog::sinks::ostream_sink_st>(printed));
    log->set_pattern("%v");
    auto const say = [&](int second, spdlog::level::level_enum level, char const* text) {
        log->log({spdlog::log_clock::time_point(std::chrono::seconds(second)), {}, "", level, text});
    };
    for (int const second : {0, 1, 59, 60, 61}) {
        say(second, spdlog::level::warn, "one");
        say(second, spdlog::level::err, "other");
    }
    say(62, spdlog::level::info, "news");
    say(62, spdlog::level::info, "news");
    CHECK(printed.str() == "one\nother\none (2 more times since it was last logged)\n"
                           "other (2 more times since it was last logged)\nnews\nnews\n");
}

TEST_CASE("The peer port rests longer while a shortage lasts") {
    using std::chrono::seconds;
    node::PortRest rest;
    node::PortRest::Clock::time_point now;
    auto const length_of_rest = [&] {
        REQUIRE(rest.begin(now));
        REQUIRE_FALSE(rest.begin(now));
        auto const start = now;
        while (!rest.end_if_due(now)) {
            now += seconds(1);
        }
        return (now - start) / seconds(1);
    };
    for (int const expected : {2, 4, 8, 16, 32, 60, 60}) {
        CHECK(length_of_rest() == expected);
    }
    now += seconds(60);
    CHECK_FALSE(rest.end_if_due(now));
    CHECK(length_of_rest() == 2);
}

TEST_CASE("A daemon without descriptors says so once, and serves again when it has some") {
    Daemon seeder;
    auto const data = write_sample_folder(seeder / "data");
    auto const torrent = seeder.create(data);
    auto const logged = [&](std::string_view part) { return lines_with(seeder.process().err(), part); };

    allow_descriptors(seeder.process(), 3);
    std::array const waiting{connect_to(seeder.peer_port()), connect_to(seeder.rpc_port())};
    REQUIRE(eventually([&] { return logged("takes no connections") == 2; }));
    // An open port would have libtorrent try to accept without pause.
    REQUIRE(eventually([&] { return !connect_to(seeder.peer_port()); }));

    allow_descriptors(seeder.process(), 1024);
    REQUIRE(eventually([&] { return bool(connect_to(seeder.peer_port())); }));
    CHECK(seeder.torrent_count() == 1);
    Daemon const leecher;
    leecher.quid({"add", torrent, "--peer", seeder.peer(), "--wait"});
    CHECK(contents_of(leecher.downloads() / "data") == contents_of(data));
    CHECK(logged("Too many open files") < 10);
}

} // namespace quid::test
