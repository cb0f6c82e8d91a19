// Peers that differ within a class, and what a run leaves for repeating it.
#include "crowd.hpp"
#include "quid/simnet/report/statistics.hpp"
#include "quid/simnet/swarm/cast.hpp"
#include "quid/simnet/sweep/sweep.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// The lines are added to the class "few".
std::vector<sim::PeerResult> few_with(std::string const& lines, std::string const& count = "4000") {
    sim::Dice dice(1);
    auto const scenario = crowd_with({{"class.few.count", count}}, lines);
    auto const peers = sim::Cast(scenario, dice).peers;
    return {peers.begin() + 7, peers.end()};
}

Result<sim::Scenario> load_with_trace(TempFolder const& folder, std::string_view csv, Changes const& changes = {}) {
    write_text(folder / "peers.csv", csv);
    return sim::load_scenario(
        write_text(folder / "s.toml", std::string(small_crowd) + "[[class]]\nname = 'traced'\ntrace = 'peers.csv'"),
        changes);
}

TEST_CASE("a distribution has the median and the 90th percentile that it says") {
    auto const [line, median, p90] = GENERATE(table<std::string, double, double>({
        {"{ median = '100K', p90 = '400K' }", 100, 400},
        {"{ median = '100K', p90 = '400K', shape = 'Weibull' }", 100, 400},
        {"{ median = '100K', p90 = '400K', shape = 'pareto' }", 100, 400},
        {"{ from = '100K', to = '200K' }", 150, 190},
        {"{ mean = '100K' }", 69.3, 230},
        {"['10K', '20K', '70K']", 20, 70},
    }));
    INFO(line);
    std::vector<double> rates;
    for (auto const& peer : few_with("upload = " + line)) {
        REQUIRE(peer.upload >= 1000);
        rates.push_back(static_cast<double>(peer.upload) / 1024);
    }
    CHECK(sim::quantile(rates, 0.5).value() == Approx(median).epsilon(0.08));
    CHECK(sim::quantile(rates, 0.9).value() == Approx(p90).epsilon(0.1));
}

TEST_CASE("a wrong distribution names its key") {
    auto const [line, reason] = GENERATE(table<std::string, std::string>({
        {"upload = { median = '1M' }", "class.few.upload.p90: this key is missing"},
        {"upload = { median = '1M', p90 = '1M' }", "above the median"},
        {"latency = { from = '9ms', to = '1ms' }", "less than `from`"},
        {"latency = { from = '1ms', to = '1m' }", "longer than the most"},
        {"online_for = { average = '1h' }", "no such key"},
        {"online_for = {}", "needs `mean`"},
        {"download = ['1M', 'fast']", "crowd.toml:25: class.few.download: 'fast' is not a rate"},
    }));
    require_refused(sim::parse_scenario(std::string(small_crowd) + line, "crowd.toml"), reason);
}

TEST_CASE("a trace gives each peer its row, however it was saved") {
    TempFolder const folder;
    auto const scenario = must(load_with_trace(
        folder, GENERATE(as<std::string_view>(), "upload,arrive,latency\n64K,3s,\n2M,1m,80ms\n",
                         "\xEF\xBB\xBF Upload , ARRIVE,latency\r\n\"64 KiB/s\", 3s,\r\n\r\n2 MiB/s,1m,80ms\r\n,,",
                         "upload;arrive;latency;Seed for\r64K;3s;;\r2M;1m;80ms;0s",
                         "upload\tarrive\tlatency\n64K\t3s\t\n2M\t1m\t80ms")));
    auto const peers = must(sim::simulate(scenario, 1)).peers;
    REQUIRE(peers.size() == 11);
    CHECK(std::tuple(peers[9].upload, peers[9].arrived, peers[9].latency) == std::tuple(65'536, 3s, 25ms));
    CHECK(std::tuple(peers[10].upload, peers[10].arrived, peers[10].latency) == std::tuple(2 << 20, 1min, 80ms));
    CHECK(must(load_with_trace(folder, "upload\n65K")).fingerprint !=
          must(load_with_trace(folder, "upload\n66K")).fingerprint);
}

TEST_CASE("a wrong trace names its line") {
    TempFolder const folder;
    auto const [csv, reason] = GENERATE(table<std::string, std::string>({
        {"upload\n1M\nfast", "peers.csv:3: upload: 'fast' is not a rate"},
        {"uplaod\n1M", "peers.csv:2: uplaod: there is no such key; here you can set upload"},
        {"upload,arrive\n1M", "peers.csv:2: it has 1 cells"},
        {"upload,Upload\n1M,2M", "two columns"},
        {",upload\n1,1M", "peers.csv:1: the first row must name"},
        {"upload\n", "a row for each peer"},
        {std::string("\xFF\xFEu\0p\0", 6), "UTF-16"},
    }));
    require_refused(load_with_trace(folder, csv), reason);
    require_refused(load_with_trace(folder, csv, {{"class.traced.trace", "lost.csv"}}), "lost.csv");
}

TEST_CASE("a peer's latency and sessions show in its download") {
    auto const took = [](std::string const& lines) {
        return figure(summary_of(crowd_with(
                          {{"regime", "tit-for-tat"}, {"class.many.count", "0"}, {"class.few.count", "1"}}, lines)),
                      "downloads/median_s");
    };
    auto const usual = took("");
    // The handshakes alone take five trips of the two ends' mean.
    CHECK(took("latency = '2s'") > usual + 5);
    CHECK(took("online_for = ['10s']\noffline_for = ['1m']") == Approx(usual + 60).margin(1));
}

TEST_CASE("a resolved scenario means the same as its source") {
    for (auto const& entry : std::filesystem::directory_iterator(QUID_SCENARIOS)) {
        INFO(entry.path());
        auto const scenario = must(sim::load_scenario(entry.path()));
        CHECK(must(sim::parse_scenario(scenario.resolved, "other.toml")).resolved == scenario.resolved);
    }
    auto const resolved = crowd_with({{"network.latency", "40ms"}}).resolved;
    CHECK_THAT(resolved, Catch::Matchers::Contains("latency = \"40ms\"") && Catch::Matchers::Contains("slots = 4"));
    CHECK(must(sim::parse_scenario(resolved, "", {{"community.grant", "7"}})).classes[1].credit == Credits{7});
}

TEST_CASE("an output folder holds all that repeats its sweep") {
    TempFolder const folder;
    TempFolder const out;
    must(load_with_trace(folder, "upload\n64K\n2M"));
    auto const first = must(sim::sweep({folder / "s.toml",
                                        out / "first",
                                        {{"regime", "tit-for-tat"}},
                                        {{"network.latency", {"5ms", "1s"}}, {"choking.slots", {"2"}}},
                                        2,
                                        {"downloads.median_s"}}));
    remove(folder / "peers.csv");
    CHECK(must(sim::sweep({out / "first/resolved.toml", out / "second"})).table == first.table);
    CHECK(read_text(out / "first/sweep.csv") == read_text(out / "second/sweep.csv"));
    CHECK(exists(out / "first/figures/downloads-median_s.svg"));
}

TEST_CASE("a trace has every byte and each cause of waiting, and changes no result") {
    auto scenario = crowd_with({{"regime", std::string(GENERATE(from_range(sim::regime_names)))},
                                {"class.few.credit", "3"},
                                {"class.few.strategy", "free-rider"},
                                {"duration", "2m"}},
                               "[[fault]]\nkind = 'pause'\nclass = 'many'\nfrom = '8s'\nlasts = '5s'");
    auto const untraced = summary_of(scenario);
    scenario.is_traced = true;
    auto const results = must(sim::simulate(scenario, 1));
    CHECK(sim::summarise(scenario, results) == untraced);
    std::vector<std::int64_t> received(results.peers.size());
    Credits paid_by_riders{};
    for (auto const& trade : results.trace.value().trades) {
        received[trade.receiver] += trade.bytes;
        paid_by_riders += trade.receiver >= 7 ? trade.paid : Credits{};
        REQUIRE(trade.sender < 7);
    }
    for (std::size_t peer = 0; peer < received.size(); ++peer) {
        CHECK(received[peer] == results.peers[peer].received_bytes);
    }
    CHECK(paid_by_riders == Credits{scenario.is_paid() ? 6 : 0});
    std::map<sim::WaitCause, Duration> waited;
    for (auto const& wait : results.trace.value().waits) {
        waited[wait.cause] += wait.until - wait.from;
    }
    CHECK(std::chrono::abs(waited[sim::WaitCause::away] - 5s) < 1s);
    CHECK(waited[sim::WaitCause::no_source] > 0s);
    CHECK(waited[scenario.is_paid() ? sim::WaitCause::no_credit : sim::WaitCause::choked] >
          (scenario.is_paid() ? 2min : 0s));
}

} // namespace
} // namespace quid::test
