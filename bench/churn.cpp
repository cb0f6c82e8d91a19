// What it costs a download when other members fail. Real daemons, with the default dispute windows.
#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

#include <benchmark/benchmark.h>

namespace quid::bench {
namespace {

enum class SellerFailure : std::uint8_t { vanishes, freezes, cheats };

/// Two complete seeders of one file, each with a copy of its own.
class TwoSellers {
public:
    TwoSellers() {
        failing_.stop();
        failing_.start({"env", "LD_PRELOAD=" QUID_FAULTS, "QUID_ROT=" + (failing_ / "rot").string()});
        torrent_ = failing_.seed(film_, {"--piece-size", "256K"});
        std::filesystem::copy_file(film_, sound_ / "film");
        sound_.quid({"add", torrent_, "--save", sound_ / "", "--wait"});
        // A seller hashes each piece before it first sells it, and trusts it for an hour afterwards.
        auto& first = community_.add_member(100);
        first.add(torrent_, failing_, {"--wait"});
        first.stop();
        for (auto const* const seller : {&failing_, &sound_}) {
            seller->call("torrent-set", {{"uploadLimit", speed / 1000}, {"uploadLimited", true}});
        }
    }

    /// The time from the failure to the end, less what the sound seller needs for what was missing then.
    double seconds_lost(SellerFailure failure, double progress) {
        auto& buyer = community_.add_member(100);
        buyer.add(torrent_, failing_, {"--peer", sound_.peer()});
        auto const reaches = [&](double share) {
            if (!test::eventually([&] { return buyer.field(1, "percentDone") >= share; }, std::chrono::minutes(5))) {
                throw std::runtime_error("a download is stuck");
            }
        };
        reaches(progress);
        failure == SellerFailure::cheats
            ? spoil_film()
            : failing_.process().signal(failure == SellerFailure::freezes ? SIGSTOP : SIGKILL);
        auto const failed = std::chrono::steady_clock::now();
        auto const missing = buyer.field(1, "leftUntilDone").get<double>();
        reaches(1);
        std::chrono::duration<double> const took = std::chrono::steady_clock::now() - failed;
        failing_.process().signal(SIGKILL);
        bans += std::ssize(buyer.call("bans-get").at("bans"));
        return took.count() - missing / speed;
    }

    std::int64_t bans = 0;

private:
    static constexpr std::size_t size = 24 << 20;
    /// Of each seller, in bytes a second.
    static constexpr int speed = 1'000'000;

    /// The file looks untouched, so its daemon signs for garbage.
    void spoil_film() const { test::write_text(failing_ / "rot", canonical(film_).string()); }

    test::LocalCommunity community_{{.windows = {std::chrono::hours(1), std::chrono::hours(1)}, .uses_tracker = false}};
    test::MemberDaemon& failing_ = community_.add_member(0);
    test::MemberDaemon& sound_ = community_.add_member(0);
    std::filesystem::path film_ = test::write_noise(failing_ / "film", size);
    std::filesystem::path torrent_;
};

void with_failing_seller(benchmark::State& state, SellerFailure failure) {
    while (state.KeepRunning()) {
        double worst = 0;
        for (int const percent : {50, 90}) {
            TwoSellers sellers;
            auto const lost = sellers.seconds_lost(failure, percent / 100.0);
            state.counters[fmt::format("lost_at_{}%_s", percent)] = lost;
            state.counters["bans"] += static_cast<double>(sellers.bans);
            worst = std::max(worst, lost);
        }
        state.SetIterationTime(worst);
        if (failure == SellerFailure::cheats && state.counters["bans"] == 0) {
            state.SkipWithError("the buyer caught no cheat, so perhaps none was played");
        }
    }
}

/// The scenario is made for ten minutes, and has a piece for about each second.
test::CommandLine ordinary_life(std::string const& regime, std::int64_t minutes, test::TempFolder const& out) {
    test::CommandLine command{
        test::quid_program(), "sim", "run", std::string(QUID_SCENARIOS) + "/ordinary-life.toml", "--live", "--out",
        out / regime};
    auto const set = [&](std::string const& change) { command.insert(command.end(), {"--set", change}); };
    set("regime=" + regime);
    set(fmt::format("torrent.release.pieces={}", 512 * minutes / 10));
    set(fmt::format("duration={}m", 5 + 2 * minutes));
    for (int fault = 1; fault <= 5; ++fault) {
        set(fmt::format("fault.{}.until={}m", fault, minutes));
    }
    for (int outage = 1; outage <= 2; ++outage) {
        set(fmt::format("outage.{}.from={}s", outage, 24 * minutes));
        set(fmt::format("outage.{}.until={}s", outage, 24 * minutes + 10));
    }
    return command;
}

void in_ordinary_life(benchmark::State& state) {
    auto const* const typed = std::getenv("QUID_CHURN_MINUTES");
    auto const minutes = typed != nullptr ? or_throw(parse_integer(typed, 2, 30)) : 10;
    while (state.KeepRunning()) {
        test::TempFolder const out;
        test::Process paying(ordinary_life("buy-and-barter", minutes, out));
        test::Process sharing(ordinary_life("tit-for-tat", minutes, out));
        auto const summary_of = [&](test::Process& run, std::string const& regime) {
            if (auto const outcome = run.wait(std::chrono::minutes(15 + 2 * minutes)); outcome.status != 0) {
                throw std::runtime_error(outcome.err);
            }
            return test::Json::parse(test::read_text(out / regime / "summary.json"));
        };
        auto const paid = summary_of(paying, "buy-and-barter");
        auto const unpaid = summary_of(sharing, "tit-for-tat");
        auto const figure = [](test::Json const& summary, char const* group, char const* name) {
            auto const& value = summary.at(group).at(name);
            return value.is_null() ? HUGE_VAL : value.get<double>();
        };
        auto& counters = state.counters;
        counters["faults"] = figure(paid, "swarm", "faults");
        counters["finished_%"] = 100 * figure(paid, "downloads", "finished_share");
        counters["slowest_s"] = figure(paid, "downloads", "slowest_s");
        counters["unpaid_slowest_s"] = figure(unpaid, "downloads", "slowest_s");
        counters["times_unpaid"] = counters["slowest_s"] / counters["unpaid_slowest_s"];
        counters["bans"] = figure(paid, "swarm", "bans");
        counters["on_hold_%"] = 100 * figure(paid, "money", "on_hold_share");
        state.SetIterationTime(paid.at("length_s"));
    }
}

void as_churn(benchmark::internal::Benchmark* benchmark) {
    benchmark->Iterations(1)->UseManualTime()->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(with_failing_seller, vanishes, SellerFailure::vanishes)
    ->Name("churn/seller/vanishes")
    ->Apply(as_churn);
BENCHMARK_CAPTURE(with_failing_seller, freezes, SellerFailure::freezes)->Name("churn/seller/freezes")->Apply(as_churn);
BENCHMARK_CAPTURE(with_failing_seller, cheats, SellerFailure::cheats)->Name("churn/seller/cheats")->Apply(as_churn);
BENCHMARK(in_ordinary_life)->Name("churn/ordinary_life")->Apply(as_churn);

} // namespace
} // namespace quid::bench
