// What a daemon's start, listing and memory cost as its work grows. Heap is the process's anonymous memory.
#include "quid/tests/harness/memory.hpp"
#include "quid/tests/local_community/community.hpp"

#include <benchmark/benchmark.h>

namespace quid::bench {
namespace {

double heap_megabytes(test::Daemon& daemon) {
    return static_cast<double>(test::memory_of(daemon.process(), "RssAnon")) / 1e6;
}

/// The largest heap seen until the condition holds.
double peak_heap_until(test::Daemon& daemon, std::function<bool()> const& condition) {
    double peak = 0;
    auto const sample = [&] {
        peak = std::max(peak, heap_megabytes(daemon));
        return condition();
    };
    if (!test::eventually(sample, std::chrono::minutes(10))) {
        throw std::runtime_error("a daemon did not finish its work");
    }
    return peak;
}

bool seeds_everything(test::Daemon const& daemon) {
    auto const torrents = daemon.call("torrent-get", {{"fields", {"status"}}})["torrents"];
    return std::ranges::all_of(torrents, [](test::Json const& torrent) { return torrent["status"] == 6; });
}

/// Each has 5 files and 513 pieces. The large file is one hole, so that thousands fit on a disk.
void seed_up_to(test::Daemon& daemon, std::size_t count) {
    for (auto number = daemon.torrent_count(); number < count; ++number) {
        auto const folder = daemon.downloads() / fmt::format("torrent {}", number);
        for (auto const* const name : {"a.nfo", "b.srt", "c.jpg", "d.txt"}) {
            test::write_text(folder / name, name);
        }
        resize_file(test::write_text(folder / "film.mkv", ""), 8 << 20);
        auto const job = daemon.call("torrent-create", {{"path", folder}, {"pieceSize", 16 << 10}});
        peak_heap_until(daemon, [&] { return daemon.call("torrent-create-status", job)["done"] == true; });
    }
}

/// Making the torrents takes most of the time, so one daemon grows through all the sizes.
void daemon_with_many_torrents(benchmark::State& state) {
    using Seconds = std::chrono::duration<double>;
    static test::Json const listed_fields{"id",
                                          "name",
                                          "status",
                                          "error",
                                          "errorString",
                                          "eta",
                                          "isFinished",
                                          "leftUntilDone",
                                          "sizeWhenDone",
                                          "rateDownload",
                                          "rateUpload",
                                          "uploadRatio",
                                          "peersGettingFromUs",
                                          "peersSendingToUs",
                                          "spent",
                                          "earned"};
    test::Daemon daemon;
    for (std::size_t const count : {500, 1000, 2000}) {
        seed_up_to(daemon, count);
        constexpr int listings = 20;
        auto const began = std::chrono::steady_clock::now();
        for (int listing = 0; listing < listings; ++listing) {
            daemon.call("torrent-get", {{"fields", listed_fields}});
        }
        state.counters[fmt::format("list_{}_ms", count)] =
            1000 * Seconds(std::chrono::steady_clock::now() - began).count() / listings;
    }
    for ([[maybe_unused]] auto const iteration : state) {
        daemon.stop();
        auto const began = std::chrono::steady_clock::now();
        daemon.start();
        state.counters["heap_MB"] = peak_heap_until(daemon, [&] { return seeds_everything(daemon); });
        state.SetIterationTime(Seconds(std::chrono::steady_clock::now() - began).count());
    }
}

void daemon_buying_megabytes(benchmark::State& state, std::string const& format) {
    test::LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(2 * state.range());
    auto const torrent =
        seller.create(test::write_noise(seller / "film", state.range() << 20), {format, "--piece-size", "1M"});
    for ([[maybe_unused]] auto const iteration : state) {
        buyer.add(torrent, seller);
        state.counters["heap_MB"] = peak_heap_until(buyer, [&] { return seeds_everything(buyer); });
    }
}

/// Without peer exchange the buyers do not meet, so all of them buy everything from the one seller.
void daemon_selling_to_buyers(benchmark::State& state) {
    test::LocalCommunity community{{.windows = {std::chrono::hours(1), std::chrono::hours(1)}}};
    auto& seller = community.add_member(0);
    auto const torrent = seller.create(test::write_noise(seller / "film", 64 << 20));
    std::vector<test::MemberDaemon*> buyers;
    while (std::ssize(buyers) < state.range()) {
        auto& buyer = *buyers.emplace_back(&community.add_member(128));
        buyer.quid({"settings", "pex-enabled", "false"});
        buyer.quid({"add", torrent});
    }
    for ([[maybe_unused]] auto const iteration : state) {
        for (auto const* const buyer : buyers) {
            buyer->call("torrent-set", {{"peers", {seller.peer()}}});
        }
        state.counters["heap_MB"] =
            peak_heap_until(seller, [&] { return seller.field(1, "soldBytes") >= state.range() * (64 << 20); });
    }
}

void once_in_seconds(benchmark::internal::Benchmark* benchmark) {
    benchmark->Iterations(1)->Unit(benchmark::kSecond);
}

void small_and_large(benchmark::internal::Benchmark* benchmark) {
    benchmark->Arg(1024)->Arg(10240)->Apply(once_in_seconds)->UseRealTime();
}

BENCHMARK(daemon_with_many_torrents)->Name("daemon/start/2000")->Apply(once_in_seconds)->UseManualTime();
BENCHMARK_CAPTURE(daemon_buying_megabytes, v1, "--v1")->Name("daemon/buy_MiB/v1")->Apply(small_and_large);
BENCHMARK_CAPTURE(daemon_buying_megabytes, hybrid, "--hybrid")->Name("daemon/buy_MiB/hybrid")->Apply(small_and_large);
BENCHMARK(daemon_selling_to_buyers)->Name("daemon/sell_to")->Arg(5)->Arg(50)->Apply(once_in_seconds)->UseRealTime();

} // namespace
} // namespace quid::bench
