#include "quid/simnet/swarm/cast.hpp"
#include "quid/tests/support/catch.hpp"

#include "crowd.hpp"

namespace quid::test {
namespace {

std::string fault_table(std::string_view kind, std::string_view keys) {
    return fmt::format("[[fault]]\nkind = '{}'\n{}\n", kind, keys);
}

TEST_CASE("a download stands still for as long as its only seed is away") {
    auto const kind = GENERATE(from_range(sim::fault_names));
    std::string const regime = GENERATE("tit-for-tat", "buy-only");
    CAPTURE(kind, regime);
    auto const summary =
        summary_of(crowd_with({{"regime", regime}, {"class.many.count", "0"}, {"class.few.count", "1"}},
                              fault_table(kind, "class = 'seed'\nfrom = '10s'\nlasts = '40s'")));
    CHECK(figure(summary, "swarm/faults") == 1);
    CHECK(figure(summary, "downloads/slowest_s") > 16 + 39);
    CHECK(figure(summary, "downloads/slowest_s") < 16 + 50);
}

TEST_CASE("a download loses at most 20 seconds to a seller that fails for good") {
    auto const kind = GENERATE(from_range(sim::fault_names));
    auto const moment = GENERATE(2'130, 4'500, 7'400);
    CAPTURE(kind, moment);
    auto const summary = summary_of(
        crowd_with({{"class.many.count", "0"},
                    {"class.few.count", "1"},
                    {"class.few.arrive_over", "0"},
                    {"class.seed.count", "2"},
                    {"torrent.file.publishers", "2"}},
                   fault_table(kind, fmt::format("class = 'seed'\nfrom = '{}ms'\nlasts = 'forever'", moment))));
    CHECK(figure(summary, "swarm/faults") == 1);
    // Each seed sends a MiB a second.
    CHECK(figure(summary, "downloads/slowest_s") < 16 - moment / 1000.0 + 20);
    CHECK(figure(summary, "payment/paid_twice_mib") == 0);
}

TEST_CASE("among members who keep failing, all finish, nobody is banned and nothing is paid for twice") {
    auto const seed = GENERATE(range(1, 5));
    std::string const regime = GENERATE("tit-for-tat", "buy-only", "buy-and-barter");
    CAPTURE(seed, regime);
    std::string faults = "[[outage]]\nof = 'bank'\nfrom = '12s'\nuntil = '20s'\n";
    for (auto const kind : sim::fault_names) {
        faults += fault_table(kind, fmt::format("from = '{}ms'\nevery = '9s'\nuntil = '1m'\nlasts = '{}s'",
                                                2000 + 7 * faults.size(), seed % 2 == 0 ? 3 : 12));
    }
    // A long delay keeps contracts open for long enough to be cut short.
    auto const scenario = crowd_with(
        {{"regime", regime}, {"network.latency", "200ms"}, {"class.seed.upload", "2M"}, {"torrent.file.pieces", "24"}},
        faults);
    auto const summary = summary_of(scenario, seed);
    CHECK(figure(summary, "swarm/faults") >= 10);
    CHECK(figure(summary, "downloads/finished") == 8);
    CHECK(figure(summary, "downloads/slowest_s") < 180);
    CHECK(figure(summary, "swarm/bans") == 0);
    if (scenario.is_paid()) {
        CHECK(figure(summary, "money/claims") > 0);
        CHECK(figure(summary, "payment/paid_twice_mib") == 0);
        CHECK(figure(summary, "money/double_spends") == 0);
        CHECK(figure(summary, "money/held") == figure(summary, "money/granted"));
        CHECK(figure(summary, "money/on_hold_share") < 0.01);
        CHECK(figure(summary, "class/many/least_gain") == 0);
        CHECK(figure(summary, "class/few/least_gain") == 0);
    }
}

TEST_CASE("without the arbiter, pieces whose key is withheld are bought again") {
    auto const summary = summary_of(crowd_with({{"regime", "buy-only"},
                                                {"class.few.strategy", "withholds-keys"},
                                                {"class.few.count", "1"},
                                                {"class.many.max_price", "2048"}},
                                               "[[outage]]\nof = 'arbiter'\nfrom = '6s'\nuntil = '20m'\n"));
    CHECK(figure(summary, "class/many/finished") == 6);
    CHECK(figure(summary, "payment/paid_twice_mib") > 0);
}

TEST_CASE("a barter partner that stays frozen does not keep the trader busy") {
    // Its barters are given up after 30 s of silence, while purchases from it stay open.
    auto const summary = summary_of(
        crowd_with({{"class.seed.upload", "2M"}, {"torrent.file.pieces", "64"}},
                   fault_table("freeze", "class = 'many'\nfrom = '12s'\nevery = '2s'\nuntil = '16s'\nlasts = '100s'") +
                       fault_table("freeze", "class = 'seed'\nfrom = '17s'\nlasts = '100s'")));
    CHECK(figure(summary, "downloads/finished") == 8);
}

TEST_CASE("a stranger who undercuts, sends garbage and leaves is banned, and costs seconds") {
    std::string const regime = GENERATE("buy-only", "buy-and-barter");
    auto const without = summary_of(crowd_with({{"regime", regime}, {"class.few.count", "0"}}));
    auto const summary = summary_of(crowd_with({{"regime", regime}, {"class.few.strategy", "hit-and-run"}}));
    CHECK(figure(summary, "class/few/times_banned") > 0);
    CHECK(figure(summary, "class/few/most_gain") == 0);
    CHECK(figure(summary, "class/many/least_gain") == 0);
    CHECK(figure(summary, "downloads/slowest_s") < figure(without, "downloads/slowest_s") + 20);
}

TEST_CASE("buyers who never sign get nothing, and do not stop a seller") {
    auto const summary = summary_of(
        crowd_with({{"duration", "2m"}, {"class.many.strategy", "never-signs"}, {"class.few.arrive_from", "30s"}}));
    CHECK(figure(summary, "class/many/most_received_mib") == 0);
    CHECK(figure(summary, "class/seed/upload_utilisation") * 120 > figure(summary, "class/seed/given_mib") + 5);
    CHECK(figure(summary, "class/few/slowest_s") < 40);
    CHECK(figure(summary, "swarm/bans") == 0);
}

TEST_CASE("faults strike only peers of their class that have come and are well") {
    auto const scenario =
        crowd_with({}, fault_table("crash", "class = 'few'\nfrom = '0s'\nevery = '1s'\nuntil = '1m'"));
    sim::Dice dice(1);
    sim::Cast const cast(scenario, dice);
    REQUIRE(cast.strikes.size() == 4);
    std::map<std::size_t, Duration> over;
    for (auto const& strike : cast.strikes) {
        CHECK(cast.peers[strike.peer].peer_class == 2);
        CHECK(strike.time > std::max(cast.peers[strike.peer].arrived, over[strike.peer]));
        over[strike.peer] = strike.time + strike.lasts;
    }
}

TEST_CASE("a wrong fault names its key") {
    using Mistake = std::pair<sim::Override, char const*>;
    auto const [change, words] = GENERATE(
        Mistake{{"fault.1.kind", "flood"}, "is none of freeze, crash, power-cut"},
        Mistake{{"fault.1.class", "nobody"}, "is none of seed, many, few"},
        Mistake{{"fault.1.until", "5s"}, "shorter than the least"}, Mistake{{"fault.1.lasts", "0"}, "shorter than"},
        Mistake{{"fault.1.every", "0"}, "shorter than"}, Mistake{{"fault.1.every", "1ms"}, "more than 100000 faults"},
        Mistake{{"fault.1.length", "1m"}, "no such key"});
    auto const parsed =
        sim::parse_scenario(std::string(small_crowd) + fault_table("crash", "from = '10s'"), "s.toml", {change});
    require_refused(parsed, "fault" + change.key.substr(change.key.rfind('.')));
    require_refused(parsed, words);
    require_refused(sim::parse_scenario(std::string(small_crowd) + fault_table("crash", ""), "s.toml"),
                    "fault.from: this key is missing");
}

} // namespace
} // namespace quid::test
