#include "quid/base/text.hpp"
#include "quid/simnet/report/output.hpp"
#include "quid/simnet/report/statistics.hpp"
#include "quid/simnet/sweep/sweep.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include "crowd.hpp"

namespace quid::test {
namespace {

TEST_CASE("the statistics give their textbook values") {
    CHECK(sim::gini({5, 5, 5}) == 0);
    CHECK(sim::gini({0, 8, 0, 0}) == 0.75);
    CHECK(sim::jain_index(std::array{1.0, 0.0, 0.0, 0.0}) == 0.25);
    CHECK(sim::quantile({4, 1, 2, HUGE_VAL}, 0.5) == 3);
    CHECK_FALSE(sim::quantile({1, HUGE_VAL, HUGE_VAL}, 0.5));
    auto const [mean, margin] = sim::estimate_mean(std::array{1.0, 2.0, 3.0, 4.0, 5.0});
    CHECK(mean == 3);
    CHECK(std::abs(margin.value() - 1.9632) < 1e-3);
}

TEST_CASE("a scenario's text stays text in pages and spreadsheets") {
    auto const scenario = crowd_with({{"name", "<script>a</script>"}, {"description", "<img src=x>"}});
    auto const results = or_throw(sim::simulate(scenario, 1));
    auto const page = sim::run_report(scenario, results, sim::summarise(scenario, results)).html();
    for (auto const* const unwanted : {"<script", "<img", "<link", "http", "nan,", "inf,"}) {
        CHECK(page.find(unwanted) == std::string::npos);
    }
    for (auto const* const plot :
         {"Completion times", "Upload utilisation", "Fairness", "Gini", "overhead", "Bank load"}) {
        CHECK(page.find(plot) != std::string::npos);
    }
    CHECK(sim::csv_cell("=A1,\"b\"") == R"("'=A1,""b""")");
}

TEST_CASE("a sweep gives the same results whole, on threads, in shards and resumed") {
    TempFolder const folder;
    sim::SweepRequest request{.scenario = write_text(folder / "crowd.toml", small_crowd),
                              .out = folder / "whole",
                              .axes = {{"regime", {"tit-for-tat", "buy-only"}}, {"class.many.count", {"1", "3"}}},
                              .seeds = 3,
                              .threads = 3};
    auto const whole = or_throw(sim::sweep(request));
    CHECK(whole.ran == 12);
    CHECK(whole.table.size() == 5);
    auto const figures = read_text(folder / "whole/sweep.csv");
    CHECK(figures.find("\nbuy-only,3,downloads.finished,3,5,5,5\n") != std::string::npos);

    request.out = folder / "parts";
    request.threads = 1;
    request.shard = {2, 3};
    CHECK(or_throw(sim::sweep(request)).missing == 8);
    CHECK_FALSE(exists(folder / "parts/sweep.csv"));
    request.shard = {};
    auto const rest = or_throw(sim::sweep(request));
    CHECK(rest.ran == 8);
    CHECK(rest.reused == 4);
    CHECK(read_text(folder / "parts/sweep.csv") == figures);

    request.overrides = {{"torrent.file.pieces", "4"}};
    CHECK(or_throw(sim::sweep(request)).reused == 0);
    request.shown = {"downloads.mediun"};
    CHECK_FALSE(sim::sweep(request));
}

TEST_CASE("quid sim run writes its files, and the same ones again") {
    TempFolder const folder;
    std::string const file = write_text(folder / "crowd.toml", small_crowd);
    output_of({quid_program(), "sim", "run", file, "--trace", "--out", folder / "a"});
    CHECK(read_text(folder / "a/trades.csv").find(",purchase,") != std::string::npos);
    CHECK(read_text(folder / "a/waits.csv").find(",no-source") != std::string::npos);
    for (auto const* const out : {"a", "b"}) {
        output_of({quid_program(), "sim", "run", file, "--seed", "3", "--out", folder / out});
    }
    CHECK(contents_of(folder / "a") == contents_of(folder / "b"));
    CHECK(contents_of(folder / "a").size() == 6 + 8);
    CHECK(read_text(folder / "a/figures/completion-times.svg").starts_with("<svg xmlns="));
    auto const version = sim::Summary::parse(read_text(folder / "a/summary.json")).at("version").get<std::string>();
    CHECK(output_of({quid_program(), "--version"}).find(version) != std::string::npos);
    CHECK(split(trim(read_text(folder / "a/peers.csv")), '\n').size() == 10);

    auto const refused = run({quid_program(), "sim", "run", file, "--set", "regime=gift", "--out", folder / "c"});
    CHECK(refused.status == 1);
    CHECK(refused.err.find("regime: 'gift' is none of") != std::string::npos);
    CHECK(run({quid_program(), "sim", "sweep", file, "--shard", "0/2", "--out", folder / "c"}).status == 2);
    CHECK_FALSE(exists(folder / "c"));
}

TEST_CASE("real daemons play a scenario within its rate limits") {
    std::string const regime = GENERATE("tit-for-tat", "buy-and-barter");
    TempFolder const folder;
    output_of({quid_program(), "sim", "run", write_text(folder / "crowd.toml", small_crowd), "--live", "--out",
               folder / "out", "--set", "regime=" + regime, "--set", "class.many.count=0", "--set",
               "class.few.arrive_over=0", "--set", "torrent.file.pieces=6"},
              std::chrono::minutes(10));
    auto const summary = sim::Summary::parse(read_text(folder / "out/summary.json"));
    CHECK(summary.at("mode") == "live");
    CHECK(figure(summary, "downloads/finished") == 2);
    // A limiter lets a few seconds' worth through at once.
    CHECK(figure(summary, "downloads/p10_s") > 2);
    if (regime == "buy-and-barter") {
        CHECK(figure(summary, "class/seed/credit") >= 1024 + 6);
        CHECK(figure(summary, "money/held") == 3 * 1024);
    }
}

TEST_CASE("real daemons finish a paid download through every kind of fault, and a restart of the servers") {
    std::string scenario = std::string(small_crowd) + "[[outage]]\nof = 'bank'\nfrom = '4s'\nuntil = '5s'\n";
    int second = 0;
    for (auto const kind : sim::fault_names) {
        scenario += fmt::format("[[fault]]\nkind = '{}'\nfrom = '{}s'\nlasts = '1s'\n", kind, second += 2);
    }
    TempFolder const folder;
    output_of({quid_program(), "sim", "run", write_text(folder / "crowd.toml", scenario), "--live", "--out",
               folder / "out", "--set", "class.many.count=0", "--set", "class.few.arrive_over=0", "--set",
               "torrent.file.pieces=20"},
              std::chrono::minutes(15));
    auto const summary = sim::Summary::parse(read_text(folder / "out/summary.json"));
    CHECK(figure(summary, "swarm/faults") == 5);
    CHECK(figure(summary, "downloads/finished") == 2);
    CHECK(figure(summary, "swarm/bans") == 0);
    CHECK(figure(summary, "money/held") == 3 * 1024);
}

} // namespace
} // namespace quid::test
