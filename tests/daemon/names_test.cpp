// The names of a torrent's files, and which files a link or a new torrent takes.
#include "common.hpp"

#include "quid/daemon/node/names/link_selection.hpp"
#include "quid/daemon/node/names/unicode.hpp"
#include "quid/daemon/node/shared_files.hpp"
#include "quid/daemon/node/source.hpp"

#include <libtorrent/torrent_info.hpp>
#include <sys/stat.h>

namespace quid::test {
namespace {

using Paths = std::vector<std::string>;

std::string declaring(std::string_view encoding) {
    return fmt::format("8:encoding{}:{}", encoding.size(), encoding);
}

Paths paths_meant_by(std::string const& metainfo) {
    auto const source = must(node::parse_metainfo(to_bytes(as_bytes(metainfo))));
    for (auto const& [index, path] : source.record.placement.renamed) {
        source.info->rename_file(lt::file_index_t(index), path);
    }
    Paths paths;
    for (lt::file_index_t const file : node::real_files(*source.info)) {
        paths.push_back(source.info->files().file_path(file));
    }
    return paths;
}

Result<std::vector<std::int32_t>> selected_by(std::string const& parameters) {
    return node::parse_magnet("magnet:?xt=urn:btih:" + std::string(40, 'a') + parameters).map([](auto const& source) {
        return source.record.link_files;
    });
}

constexpr auto winter_in_1251 = "\xc7\xe8\xec\xe0";
constexpr auto summer_in_1251 = "\xcb\xe5\xf2\xee";

} // namespace

TEST_CASE("Names are read in the encoding that an old torrent declares") {
    using Sample = std::tuple<char const*, char const*, char const*>;
    auto const [encoding, bytes, meant] = GENERATE(
        Sample{"windows-1251", winter_in_1251, "Зима"}, Sample{" CP1251", winter_in_1251, "Зима"},
        // The second byte of the first character is a backslash in ASCII.
        Sample{"Shift_JIS", "\x95\x5c\x8e\x86", "表紙"},
        // Only the larger encodings of Windows have these characters.
        Sample{"GB2312", "\xe9\x46", "镕"}, Sample{"EUC-KR", "\x8c\x63", "똠"}, Sample{"ISO-8859-1", "\x80\xe9", "€é"},
        // The label is wrong, or of no use.
        Sample{"windows-1251", "Зима", "Зима"}, Sample{"UTF-8", "a\xff", "a_"}, Sample{"", "a\xff", "a_"},
        Sample{"../../etc/passwd", "a\xff", "a_"});
    CHECK(paths_meant_by(hand_made_torrent(bytes, {{{bytes, bytes}, "1"}}, declaring(encoding))) ==
          Paths{fmt::format("{0}/{0}/{0}", meant)});
}

TEST_CASE("A name that is repeated in UTF-8 is not decoded again") {
    auto metainfo = hand_made_torrent(winter_in_1251, {{{summer_in_1251}, "1"}}, declaring("windows-1251"));
    metainfo.insert(metainfo.find("12:piece length"), "10:name.utf-86:Год");
    CHECK(paths_meant_by(metainfo) == Paths{"Год/Лето"});
}

TEST_CASE("A decoded name cannot leave the torrent's folder") {
    // In this EBCDIC, K is a dot, a is a slash, \x27 is an escape and \x81 is an a.
    CHECK(paths_meant_by(hand_made_torrent("\x81", {{{"KK", "KK", "\x81\x27"}, "1"}, {{"KKaKKa\x81"}, "2"}},
                                           declaring("ibm-37"))) == Paths{"a/a_", "a/....a"});
}

TEST_CASE("Only files of exactly one path are numbered") {
    CHECK(paths_meant_by(hand_made_torrent("t", {{{"Makefile"}, "1"},
                                                 {{"makefile"}, "2"},
                                                 {{"a.txt"}, "3"},
                                                 {{"a.txt"}, "4"},
                                                 {{"a.1.txt"}, "5"},
                                                 {{"DOC"}, "6"},
                                                 {{"doc"}, "7"},
                                                 {{"doc", "deep", "x"}, "8"}})) ==
          Paths{"t/Makefile", "t/makefile", "t/a.txt", "t/a.2.txt", "t/a.1.txt", "t/DOC", "t/doc.1", "t/doc/deep/x"});
}

TEST_CASE("A stored torrent keeps the names that libtorrent gives it") {
    auto const metainfo =
        hand_made_torrent(winter_in_1251, {{{"Makefile"}, "1"}, {{"makefile"}, "2"}}, declaring("windows-1251"));
    auto const stored = must(node::parse_stored_metainfo(to_bytes(as_bytes(metainfo))));
    CHECK(stored.record.placement.renamed.empty());
    CHECK(stored.info->files().file_path(lt::file_index_t(1)) == "__/makefile.1");
}

TEST_CASE("A download has the names that its author meant, also after a restart") {
    std::vector<HandMadeFile> const files{{{winter_in_1251}, std::string(20'000, 'a')},
                                          {{summer_in_1251}, std::string(20'000, 'b')},
                                          {{"Makefile"}, "c"},
                                          {{"makefile"}, "d"}};
    Daemon const seeder;
    Paths const meant{"Зима/Зима", "Зима/Лето", "Зима/Makefile", "Зима/makefile"};
    for (std::size_t file = 0; file < files.size(); ++file) {
        write_text(seeder.downloads() / meant[file], files[file].contents);
    }
    auto const torrent =
        write_text(seeder / "old.torrent", hand_made_torrent(winter_in_1251, files, declaring("windows-1251")));
    CHECK(inspected(torrent)["name"] == "Зима");
    CHECK(inspected(torrent)["files"][3]["path"] == "Зима/makefile");
    seeder.quid({"add", torrent, "--wait"});

    Daemon leecher;
    leecher.quid({"add", torrent, "--peer", seeder.peer(), "--wait"});
    leecher.restart();
    leecher.await(1, "state", "seeding");
    CHECK(leecher.field(1, "name") == "Зима");
    CHECK(contents_of(leecher.downloads()) == contents_of(seeder.downloads()));
}

TEST_CASE("A name has other spellings only if Unicode has other forms of it") {
    std::string const composed = "caf\u00e9/\uD55C";
    std::string const decomposed = "cafe\u0301/\u1112\u1161\u11AB";
    CHECK(node::other_spellings(composed) == Paths{decomposed});
    CHECK(node::other_spellings(decomposed) == Paths{composed});
    CHECK(node::other_spellings("\u00e9e\u0301") == Paths{"\u00e9\u00e9", "e\u0301e\u0301"});
    CHECK(node::other_spellings("plain 表紙").empty());
    CHECK(node::other_spellings("caf\u00e9\xff").empty());
}

TEST_CASE("A magnet link selects the same files however it is escaped") {
    auto const* const parameters =
        GENERATE("&so=0,2,4-6", "&so=0%2C2%2c4%2D6", "&so=0%252C2%252C4-6&dn=a", "&amp;SO=0, 2,+4%20-%206,",
                 "&so=4-6&so=2,0", "&so=5-6,4-5,0,2,2", "&so=%30,2,4-6&so=");
    CHECK(must(selected_by(parameters)) == std::vector<std::int32_t>{0, 2, 4, 5, 6});
}

TEST_CASE("A selection that cannot be read is refused, and never means all files") {
    auto const* const wrong = GENERATE("a", "1;2", "3-1", "1-", "-1", "1-2-3", "99999999999999999999", "1%2");
    require_refused(selected_by(std::string("&so=") + wrong), "it needs numbers");
}

TEST_CASE("A selection reaches any file, and has a limit") {
    CHECK(must(selected_by("&so=20000")) == std::vector<std::int32_t>{20000});
    CHECK(must(selected_by("&so=0-65535")).size() == 65536);
    require_refused(selected_by("&so=0-65536"), "65536 files at most");
    CHECK(node::choices_of_link({}, 3).empty());
    CHECK(node::choices_of_link(std::array{1, 7}, 2) == std::vector<node::FileChoice>{{false}, {true}});
}

TEST_CASE("A magnet link's selection passes over padding, and its files keep their case") {
    Daemon seeder;
    Daemon const leecher;
    for (auto const* const name : {"A", "B", "a"}) {
        write_noise(seeder / "set" / name, 100'000);
    }
    auto const torrent = seeder.create(seeder / "set", {"--hybrid"});
    leecher.quid({"add", inspected(torrent)["magnet"].get<std::string>() + "&so=1", "--peer", seeder.peer(), "--wait"});
    CHECK(leecher.field(1, "wanted") == Json{0, 1, 0});
    CHECK(contents_of(leecher.downloads() / "set/B") == contents_of(seeder / "set/B"));
    CHECK_FALSE(exists(leecher.downloads() / "set/A"));
}

TEST_CASE("What a new torrent cannot hold is listed with the reason") {
    TempFolder const folder;
    TempFolder const own;
    auto const top = folder / "top";
    write_text(top / "sub/kept", "1");
    write_text(folder / "outside/linked", "2");
    write_text(top / "_____padding_file_0", "3");
    create_directory(top / "empty");
    create_symlink(folder / "outside", top / "elsewhere");
    create_symlink(folder / "unplugged/film", top / "film");
    create_symlink(top / "circle", top / "circle");
    create_symlink(top, top / "sub/up");
    REQUIRE(mkfifo((top / "pipe").c_str(), 0600) == 0);

    auto const shared = must(node::list_shared_files(top, own.path()));
    Paths kept;
    std::ranges::transform(shared.files, std::back_inserter(kept), &node::SharedFile::path);
    CHECK(kept == Paths{"top/elsewhere/linked", "top/sub/kept"});
    using Expected = std::pair<char const*, char const*>;
    std::vector<Expected> const expected{{"top/_____padding_file_0", "padding"},
                                         {"top/circle", "cannot be reached"},
                                         {"top/empty", "empty folder"},
                                         {"top/film", "unplugged/film, which cannot be reached"},
                                         {"top/pipe", "a pipe"},
                                         {"top/sub/up", "a folder that contains it"}};
    REQUIRE(shared.left_out.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        CHECK(shared.left_out[i].path == expected[i].first);
        CHECK_THAT(shared.left_out[i].reason, Contains(expected[i].second));
    }
}

TEST_CASE("Creating a torrent says what it left out") {
    Daemon const seeder;
    write_noise(seeder / "release/info", 1000);
    create_symlink(seeder / "unplugged", seeder / "release/film\x1b[2J\xff");
    auto const said = seeder.quid({"create", seeder / "release", "-o", seeder / "made.torrent"});
    CHECK_THAT(said, Contains("Left out release/film") && Contains("unplugged, which cannot be reached."));
    require_harmless(said);

    remove(seeder / "release/info");
    require_one_line(seeder.try_quid({"create", seeder / "release", "-o", seeder / "none.torrent"}),
                     "holds no data to share; release/film");
}

} // namespace quid::test
