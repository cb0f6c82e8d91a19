#include "quid/simnet/live/live.hpp"
#include "quid/tests/support/catch.hpp"

#include "crowd.hpp"

namespace quid::test {
namespace {

std::string crowd_where(std::string_view old_text, std::string_view new_text) {
    std::string text(small_crowd);
    return text.replace(text.find(old_text), old_text.size(), new_text);
}

TEST_CASE("a wrong scenario names the key and the line") {
    using Mistake = std::tuple<char const*, char const*, char const*>;
    auto const [right, wrong, start] = GENERATE(
        Mistake{"count = 6", "cuont = 6", "s.toml:16: class.many.cuont: there is no such key"},
        Mistake{"count = 6", "count = -6", "s.toml:16: class.many.count: '-6' is not a whole number"},
        Mistake{"count = 6", "count = [6]", "s.toml:16: class.many.count: write one number"},
        Mistake{"count = 6", "count = 100000", "s.toml:16: class.many.count: that makes more than 100000"},
        Mistake{"count = 6", "strategy = \"sly\"", "s.toml:16: class.many.strategy: 'sly' is none of honest, "},
        Mistake{"count = 6", "upload = \"1 MB/s\"", "s.toml:16: class.many.upload: '1 MB/s' is not a rate"},
        Mistake{"count = 6", "upload = 0", "s.toml:16: class.many.upload: '0' is not a rate"},
        Mistake{"\"10m\"", "600", "s.toml:1: duration: '600' is not a length of time"},
        Mistake{"\"10m\"", "\"forever\"", "s.toml:1: duration: 'forever' is longer than"},
        Mistake{"\"10m\"", "10m", "s.toml:1: "},
        Mistake{"pieces = 16", "zipf = nan", "s.toml:5: torrent.file.zipf: 'nan' is not a number"},
        Mistake{"pieces = 16", "publishers = 2", "s.toml:5: torrent.file.publishers: '2' is not"},
        Mistake{"publisher = \"seed\"", "publisher = \"sead\"", "s.toml:7: torrent.file.publisher: 'sead' is none"},
        Mistake{"publisher = \"seed\"", "", "s.toml:3: torrent.file.publisher: this key is missing"},
        Mistake{"[[torrent]]", "[torrent]", "s.toml:3: torrent: start each one with [[torrent]]"},
        Mistake{"\"few\"", "\"Many\"", "s.toml:21: class.Many.name: this name is used twice"},
        Mistake{"\"few\"", "\"=1+1\"", "s.toml:21: class.name: use up to 40"});
    auto const parsed = sim::parse_scenario(crowd_where(right, wrong), "s.toml");
    REQUIRE_FALSE(parsed);
    CHECK(parsed.error().message.substr(0, std::string_view(start).size()) == start);
}

TEST_CASE("a key of countless parts is refused, in the file or from outside") {
    std::string key = "a";
    while (key.size() < 400'000) {
        key += ".a";
    }
    require_refused(sim::parse_scenario("\n" + key + " = 1", "s.toml", {}),
                    "s.toml:2: keys and lists can be 16 levels");
    require_refused(sim::parse_scenario(small_crowd, "s.toml", {{key, "1"}}), "a key has 16 parts at most");
}

TEST_CASE("a scenario means the same however it was saved") {
    std::string windows = "\xEF\xBB\xBF# A comment\r\n";
    for (char const letter : small_crowd) {
        windows += letter == '\n' ? " \t\r\n" : std::string(1, letter);
    }
    CHECK(or_throw(sim::parse_scenario(windows, "s.toml")).fingerprint == crowd_with({}).fingerprint);
    CHECK(crowd_with({{"regime", " Tit for_TAT"}}).regime == sim::Regime::tit_for_tat);
    CHECK(crowd_with({{"class.few.upload", "8 Mbit/s"}}).classes[2].traits[0].upload.is_always(1'000'000));
    CHECK(crowd_with({{"class.few.upload", "64kib/S"}}).classes[2].traits[0].upload.is_always(65'536));
}

TEST_CASE("values can be set from outside, and are checked like the others") {
    auto const changed = crowd_with({{"community.grant", "7"}, {"class.few.credit", "9"}});
    CHECK(changed.classes[1].credit == Credits{7});
    CHECK(changed.classes[2].credit == Credits{9});
    CHECK(changed.fingerprint != crowd_with({}).fingerprint);
    for (std::string const key :
         {"class.nobody.count", "class.count", "network.latncy", "duration.x", "class.few.count"}) {
        auto const refused = sim::parse_scenario(small_crowd, "s.toml", {{key, "x"}});
        REQUIRE_FALSE(refused);
        CHECK(refused.error().message.find(key) != std::string::npos);
    }
}

TEST_CASE("the shipped scenarios are valid for every value that they vary") {
    int files = 0;
    for (auto const& entry : std::filesystem::directory_iterator(QUID_SCENARIOS)) {
        auto const scenario = or_throw(sim::load_scenario(entry.path()));
        for (auto const& axis : scenario.sweep.axes) {
            for (auto const& value : axis.values) {
                CHECK_NOTHROW(or_throw(sim::load_scenario(entry.path(), {{axis.key, value}})));
            }
        }
        ++files;
    }
    CHECK(files > 5);
}

TEST_CASE("a live run refuses what real daemons cannot play") {
    CHECK(sim::check_playable(crowd_with({})));
    auto const change = GENERATE(sim::Override{"regime", "buy-only"}, sim::Override{"class.few.strategy", "tyrant"},
                                 sim::Override{"class.many.count", "500"}, sim::Override{"class.few.online_for", "1m"},
                                 sim::Override{"torrent.file.piece_size", "100K"});
    auto const verdict = sim::check_playable(crowd_with({change}));
    REQUIRE_FALSE(verdict);
    CHECK(verdict.error().message.starts_with(change.key));
}

} // namespace
} // namespace quid::test
