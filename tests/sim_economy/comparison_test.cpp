#include "quid/simnet/report/economy_report.hpp"
#include "quid/simnet/simulation.hpp"
#include "quid/simnet/sweep/sweep.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <nlohmann/json.hpp>

namespace quid::test {
namespace {

constexpr std::string_view village = R"(compare = "support"
warm_up = "10d"
duration = "40d"

[catalogue]
publish_every = "1d"
rush = 6
old_after = "15d"

[members]
count = 30
keep_for = "8d"
looks_back = "8d"
)";

Result<sim::Scenario> village_with(std::string const& changes) {
    return sim::parse_scenario(village, "village.toml", {{"case", changes}});
}

struct Played {
    explicit Played(std::string const& changes, std::uint64_t seed = 1) {
        auto const scenario = must(village_with(changes));
        summary = sim::summarise(scenario, must(sim::economy::compare(*scenario.economy, seed)));
    }

    /// By its path, as in "regime/wage/support".
    double operator[](std::string const& path) const {
        return summary.at(sim::Summary::json_pointer('/' + path)).get<double>();
    }
    [[nodiscard]] sim::Summary const& regime(std::string const& name) const { return summary.at("regime").at(name); }

    sim::Summary summary;
};

TEST_CASE("people are drawn as the scenario says") {
    auto const plan = *must(village_with("members.count=2000; members.mind_income=0.25; catalogue.yearly=0; "
                                         "duration=700d; catalogue.popularity_spread=0.5"))
                           .economy;
    auto const people = sim::economy::draw_people(plan, sim::Dice(1));
    auto const is_near = [](auto part, auto whole, double expected) {
        return std::abs(static_cast<double>(part) / static_cast<double>(whole) / expected - 1) < 0.12;
    };
    std::set<std::pair<std::size_t, std::size_t>> pairs;
    std::size_t early = 0;
    Duration kept{};
    for (auto const& want : people.wants) {
        auto const& release = people.releases[want.torrent];
        if (want.member != release.publisher) {
            pairs.emplace(want.member, want.torrent);
        }
        early += want.time - release.time < plan.catalogue.half_life ? 1 : 0;
        kept += want.kept_for;
    }
    auto const minding = std::ranges::count_if(people.members, [](auto const& one) { return one.rent.has_value(); });
    CHECK(pairs.size() == people.wants.size());
    CHECK(is_near(people.releases.size(), 710, 1));
    CHECK(is_near(people.wants.size(), people.releases.size(), 6));
    CHECK(is_near(early, people.wants.size(), 0.5));
    CHECK(is_near(kept / plan.members.keep_for, people.wants.size(), 1));
    CHECK(is_near(minding, 2000, 0.25));
}

TEST_CASE("regimes differ in nothing but what they are meant to") {
    Played const penniless("compare=seedboxes; seedbox.budget=0");
    CHECK(penniless["regime/earning/served_share"] > 0.3);
    CHECK(penniless.regime("earning") == penniless.regime("random"));
    CHECK(penniless.regime("earning") == penniless.regime("newest"));

    Played const unfunded("patron.budget=0; members.mind_income=1");
    CHECK(unfunded.regime("none") == unfunded.regime("wage"));
    CHECK(unfunded.regime("none") == unfunded.regime("allowance"));
    CHECK(unfunded["regime/none/wanted"] == penniless["regime/earning/wanted"]);
}

TEST_CASE("a seedbox keeps to its budget, space and credit") {
    Played const run(
        "compare=seedboxes; seedbox.budget=4000; seedbox.period=10d; seedbox.space=3GiB; seedbox.rivals=1");
    Played const poor("compare=seedboxes; seedbox.credit=0");
    for (auto const name : sim::pick_names) {
        auto const path = fmt::format("regime/{}/", name);
        INFO(path);
        CHECK(run[path + "spent"] <= 16'000);
        CHECK(run[path + "fullest_gib"] <= 3);
        CHECK(run[path + "held"] == 30 * 3072 + 2 * 16'384);
        CHECK(poor[path + "bought"] == 0);
    }
    CHECK(run["regime/random/bought"] > 3);
    CHECK(run["regime/newest/bought"] > 3);
    CHECK(run["earning_over_random/profit"] == run["regime/earning/profit"] - run["regime/random/profit"]);
}

TEST_CASE("without buyers no seedbox earns, and with a rush the earning one does") {
    Played const dead("compare=seedboxes; catalogue.rush=0; catalogue.yearly=0");
    CHECK(dead["regime/newest/spent"] > 0);
    CHECK(dead["regime/newest/profit"] == -dead["regime/newest/spent"]);

    // A random pick wastes credit only if most of the catalogue is past its rush.
    Played const busy("compare=seedboxes; catalogue.rush=25; members.count=100; members.grant=100000; "
                      "warm_up=100d; members.keep_for=100d; duration=20d");
    CHECK(busy["regime/earning/profit"] > 0);
    CHECK(busy["earning_over_random/profit"] > 0);
}

TEST_CASE("wages keep torrents only where people mind them, and the allowance is the same sum") {
    Played const indifferent("members.grant=1000000");
    CHECK(indifferent["regime/wage/support"] > 10'000);
    CHECK(indifferent["regime/none/old_whole_share"] < 0.8);
    CHECK(indifferent["wage_over_none/whole_points"] == 0);
    CHECK(indifferent["allowance_over_none/whole_points"] == 0);

    Played const minding("members.grant=1000000; members.mind_income=1; members.rent=1");
    CHECK(minding["wage_over_none/whole_points"] > 10);
    CHECK(minding["allowance_over_none/whole_points"] == 0);
    CHECK(minding["regime/allowance/support"] == minding["regime/wage/support"]);
    CHECK(minding["regime/allowance/held"] == 30'000'000 + minding["regime/wage/support"]);

    Played const dear("members.grant=1000000; members.mind_income=1; members.rent=100000000");
    CHECK(dear.regime("wage") == indifferent.regime("wage"));
}

TEST_CASE("members who are short of credit keep everything, and an allowance lets more of them buy") {
    Played const saving("members.mind_credit=1; members.credit_target=100000000; members.grant=500");
    CHECK(saving["regime/none/old_whole_share"] == 1);
    CHECK(saving["regime/none/unaffordable_share"] > 0.3);
    CHECK(saving["allowance_over_none/served_points"] > 5);
}

TEST_CASE("a wrong economy is refused with its key") {
    auto const [changes, reason] = GENERATE(table<std::string, std::string>(
        {{"compare=prices", "compare: 'prices' is none of seedboxes, support"},
         {"members.online=2", "members.online: '2' is not a number from 0 to 1"},
         {"members.rnet=2", "members.rnet: there is no such key"},
         {"regime=buy-only", "regime: there is no such key"},
         {"compare=seedboxes; patron.budget=5", "patron: there is no such key"},
         {"compare=seedboxes; seedbox.count=0", "seedbox.count"},
         {"catalogue.publish_every=1m", "more than 10000 torrents"},
         {"catalogue.publish_every=1h; catalogue.rush=5000", "more than 1000000 downloads"},
         {"duration=forever", "duration: 'forever' is longer"},
         {"members.count=5; seedbox", "is not KEY=VALUE"}}));
    require_refused(village_with(changes), reason);
    require_refused(sim::simulate(must(village_with("base")), 1), "no swarm");
}

TEST_CASE("a sweep of an economy has a row for each case") {
    TempFolder const folder;
    auto const swept = must(sim::sweep({.scenario = write_text(folder / "village.toml", village),
                                        .out = folder / "out",
                                        .axes = {{"case", {"base", "patron.budget=0; duration=5d"}}},
                                        .seeds = 2,
                                        .threads = 2}));
    REQUIRE(swept.table.size() == 3);
    CHECK(swept.table[0][2] == "regime.wage.support");
    CHECK(swept.table[1][2].find(" ± ") != std::string::npos);
    CHECK(swept.table[2][2] == "0");
}

TEST_CASE("quid sim run plays an economy, the same for the same seed") {
    TempFolder const folder;
    std::string const file = write_text(folder / "village.toml", village);
    auto const files_of = [&](std::string const& seed, std::string const& out) {
        auto const said = output_of({quid_program(), "sim", "run", file, "--seed", seed, "--out", folder / out});
        CHECK(said.find("old_whole_share") != std::string::npos);
        return contents_of(folder / out);
    };
    auto const first = files_of("3", "a");
    CHECK(first.size() == 5);
    CHECK(first == files_of("3", "b"));
    files_of("4", "c");
    CHECK(read_text(folder / "a/timeline.csv") != read_text(folder / "c/timeline.csv"));

    auto const refused = run({quid_program(), "sim", "run", file, "--live", "--out", folder / "d"});
    CHECK(refused.status == 1);
    CHECK(refused.err.find("a live run plays a swarm") != std::string::npos);
    CHECK_FALSE(exists(folder / "d"));
}

} // namespace
} // namespace quid::test
