// Paid transfers between real daemons, each beside plain libtorrent on the same torrent in the same run.
#include "quid/base/text.hpp"
#include "quid/tests/harness/memory.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/plain_client/plain_client.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "slow_link.hpp"
#include "usage.hpp"

#include <benchmark/benchmark.h>

#include <unistd.h>

namespace quid::bench {
namespace {

using namespace std::chrono_literals;
using Stopwatch = std::chrono::steady_clock;

constexpr std::size_t mib = 1 << 20;

/// Seconds from `start` until the condition holds.
double seconds_until(std::function<bool()> const& condition, Stopwatch::duration poll = 20ms,
                     Stopwatch::time_point start = Stopwatch::now()) {
    while (!condition()) {
        if (Stopwatch::now() > start + 5min) {
            throw std::runtime_error("a transfer did not end");
        }
        std::this_thread::sleep_for(poll);
    }
    return std::chrono::duration<double>(Stopwatch::now() - start).count();
}

std::string on_loopback(std::uint16_t port) {
    return fmt::format("127.0.0.1:{}", port);
}

void await_coins(test::MemberDaemon const& member) {
    seconds_until(
        [&, coins = std::int64_t{-1}]() mutable {
            return coins > 0 && member.credits("coins") == coins ? true : (coins = member.credits("coins"), false);
        },
        700ms);
}

/// A member who seeds one file of noise.
struct Shop {
    Shop(std::size_t bytes, std::string const& format, std::size_t piece_bytes)
        : size(bytes), torrent(seller.seed(test::write_noise(seller / "stock" / "film", bytes),
                                           {format, "--piece-size", std::to_string(piece_bytes)})) {
        // Else the first transfer would share the disk with the writing of its own source.
        ::sync();
    }

    /// A member whose wallet has settled in, with the torrent added and no peer yet.
    test::MemberDaemon& customer() {
        auto& member = community.add_member(static_cast<std::int64_t>(4 * size / mib));
        member.quid({"add", torrent, "--save", member.downloads()});
        await_coins(member);
        return member;
    }

    static void dial(test::Daemon const& member, std::vector<std::string> const& peers) {
        member.call("torrent-set", {{"peers", peers}});
    }
    static bool is_complete(test::Daemon const& member) { return member.field(1, "percentDone") == 1; }

    std::size_t size;
    test::LocalCommunity community{{.windows = {1h, 1h}, .uses_tracker = false}};
    test::MemberDaemon& seller = community.add_member(0);
    std::filesystem::path torrent;
};

void on_loopback_at_full_speed(benchmark::State& state, std::string const& format) {
    Shop shop(1024 * mib, format, mib);
    double plain_seconds = 0;
    double paid_seconds = 0;
    double written = 0;
    std::size_t buyer_peak = 0;
    for ([[maybe_unused]] auto const iteration : state) {
        // First, so that each transfer starts just after the other's file is deleted: memory that has lain free for
        // seconds is slow to touch in a virtual machine.
        auto& buyer = shop.customer();
        {
            test::TempFolder const folder;
            test::PlainClient const seed(shop.torrent, shop.seller / "stock");
            test::PlainClient leech(shop.torrent, folder.path());
            leech.connect(seed.port());
            plain_seconds += seconds_until([&] { return leech.is_complete(); });
        }
        written -= bytes_written_by(buyer.process());
        Shop::dial(buyer, {shop.seller.peer()});
        auto const seconds = seconds_until([&] { return Shop::is_complete(buyer); });
        buyer_peak = std::max(buyer_peak, test::memory_of(buyer.process(), "VmHWM"));
        // Its spools are deleted by then.
        std::this_thread::sleep_for(2500ms);
        written += bytes_written_by(buyer.process());
        state.SetIterationTime(seconds);
        paid_seconds += seconds;
        buyer.stop();
        std::filesystem::remove_all(buyer.downloads());
    }
    auto const megabytes = static_cast<double>(shop.size * state.iterations()) / 1e6;
    state.counters["plain_MB/s"] = megabytes / plain_seconds;
    state.counters["paid_MB/s"] = megabytes / paid_seconds;
    state.counters["of_plain"] = plain_seconds / paid_seconds;
    state.counters["written_a_byte"] = written / 1e6 / megabytes;
    state.counters["buyer_peak_MB"] = static_cast<double>(buyer_peak) / 1e6;
    state.counters["seller_peak_MB"] = static_cast<double>(test::memory_of(shop.seller.process(), "VmHWM")) / 1e6;
    state.counters["coins_a_GiB"] =
        shop.community.audit().at("deposits").get<double>() / static_cast<double>(state.iterations());
}

void over_a_real_link(benchmark::State& state, double speed, Duration round_trip, std::size_t size) {
    Shop shop(size, "--hybrid", size / 1024);
    for ([[maybe_unused]] auto const iteration : state) {
        auto const follow = [&](std::string const& name, SlowLink const& link, auto const& has_a_piece,
                                auto const& is_complete) {
            seconds_until([&] { return link.bytes_carried() > 0; }, 1ms);
            state.counters[name + "_first_ms"] = 1000 * seconds_until(has_a_piece, 4ms, link.connected());
            auto const seconds = seconds_until(is_complete, 20ms, link.connected());
            state.counters[name + "_MB/s"] = static_cast<double>(shop.size) / 1e6 / seconds;
            state.counters[name + "_overhead_%"] =
                100 * (static_cast<double>(link.bytes_carried()) / static_cast<double>(shop.size) - 1);
            return seconds;
        };
        test::TempFolder const folder;
        test::PlainClient const seed(shop.torrent, shop.seller / "stock");
        test::PlainClient leech(shop.torrent, folder.path());
        SlowLink const plain_link(seed.port(), speed, round_trip);
        leech.connect(plain_link.port());
        auto const plain =
            follow("plain", plain_link, [&] { return leech.pieces() > 0; }, [&] { return leech.is_complete(); });

        auto const& buyer = shop.customer();
        SlowLink const paid_link(shop.seller.peer_port(), speed, round_trip);
        Shop::dial(buyer, {on_loopback(paid_link.port())});
        auto const paid = follow(
            "paid", paid_link,
            [&] { return buyer.field(1, "pieceOrigins").get<std::string>().find('$') != std::string::npos; },
            [&] { return Shop::is_complete(buyer); });
        state.SetIterationTime(paid);
        state.counters["of_plain"] = plain / paid;
    }
}

/// The buyer's wallet is new, so it pays with a coin for each MiB. Later it needs a fifth as many.
void at_a_home_speed(benchmark::State& state) {
    constexpr int kilobytes = 500;
    Shop shop(48 * mib, "--hybrid", mib / 4);
    auto const gibibytes = static_cast<double>(shop.size) / (1024 * mib);
    auto const bank_bytes = [&] {
        auto const books = or_throw(store::Database::open(shop.community.dir() / "bank.db", bank::schema));
        return static_cast<double>(
            *books->find<std::int64_t>("SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
                                       "pragma_freelist_count, pragma_page_size"));
    };
    for ([[maybe_unused]] auto const iteration : state) {
        auto& buyer = shop.customer();
        {
            test::TempFolder const folder;
            test::PlainClient const seed(shop.torrent, shop.seller / "stock", kilobytes * 1000);
            test::PlainClient leech(shop.torrent, folder.path());
            auto const used = seconds_used_by(getpid());
            leech.connect(seed.port());
            seconds_until([&] { return leech.is_complete(); }, 2s);
            state.counters["plain_both_s/GiB"] = (seconds_used_by(getpid()) - used) / gibibytes;
        }
        shop.seller.call("torrent-set", {{"uploadLimit", kilobytes}, {"uploadLimited", true}});
        auto const figures = [&] {
            return std::map<std::string, double>{
                {"seller_s/GiB", seconds_used_by(shop.seller.process()) / gibibytes},
                {"buyer_s/GiB", seconds_used_by(buyer.process()) / gibibytes},
                {"written_a_byte", bytes_written_by(buyer.process()) / static_cast<double>(shop.size)},
                {"bank_MB/GiB", bank_bytes() / 1e6 / gibibytes}};
        };
        auto const before = figures();
        Shop::dial(buyer, {shop.seller.peer()});
        state.SetIterationTime(seconds_until([&] { return Shop::is_complete(buyer); }, 2s));
        for (auto const& [name, after] : figures()) {
            state.counters[name] = after - before.at(name);
        }
    }
}

void in_tiny_files(benchmark::State& state) {
    test::LocalCommunity community({.windows = {1h, 1h}, .uses_tracker = false});
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(3072);
    await_coins(buyer);
    auto const sell = [&](int files, int id) {
        auto const folder = seller / std::to_string(files);
        for (int file = 0; file < files; ++file) {
            test::write_noise(folder / std::to_string(file / 500) / std::to_string(file), 1000);
        }
        auto const torrent = seller.seed(folder);
        seller.await(id, "state", "seeding");
        auto const used = seconds_used_by(seller.process());
        buyer.add(torrent, seller, {"--wait"});
        return seconds_used_by(seller.process()) - used;
    };
    for ([[maybe_unused]] auto const iteration : state) {
        // The first sale builds the seller's tables.
        sell(2000, 1);
        auto const few = sell(3000, 2);
        auto const many = sell(30'000, 3);
        state.SetIterationTime(many);
        state.counters["times_3000_files"] = many / few;
    }
}

/// From `quid add` to mpv's first frame, and then to a frame in the middle. The film has 15 minutes of 8 Mbit/s.
void watching_while_buying(benchmark::State& state) {
    constexpr double speed = 20e6 / 8;
    test::LocalCommunity community({.windows = {1h, 1h}, .uses_tracker = false});
    auto& seller = community.add_member(0);
    auto const film = test::write_film(seller / "stock" / "film.mp4", 900);
    auto const torrent = seller.seed(film);
    ::sync();
    auto const seconds_for = [](auto const& work) { return seconds_until([&] { return work(), true; }); };
    double seek_seconds = 0;
    double longest = 0;
    for ([[maybe_unused]] auto const iteration : state) {
        auto& viewer = community.add_member(3072);
        await_coins(viewer);
        SlowLink const link(seller.peer_port(), speed, 50ms);
        std::string address;
        auto const seconds = seconds_for([&] {
            viewer.quid({"add", torrent, "--peer", on_loopback(link.port())});
            address = trim(viewer.quid({"play", "1"}));
            test::play_a_frame(address, 0);
        });
        state.SetIterationTime(seconds);
        longest = std::max(longest, seconds);
        std::this_thread::sleep_for(5s);
        seek_seconds += seconds_for([&] { test::play_a_frame(address, 450); });
        viewer.stop();
    }
    state.counters["longest_s"] = longest;
    state.counters["seek_s"] = seek_seconds / static_cast<double>(state.iterations());
    state.counters["from_a_file_s"] = seconds_for([&] { test::play_a_frame(film, 0); });
    state.counters["piece_KiB"] = seller.field(1, "pieceSize").get<double>() / 1024;
}

void in_a_swarm(benchmark::State& state) {
    constexpr int members = 8;
    constexpr int upload_kilobytes = 2000;
    Shop shop(48 * mib, "--hybrid", mib / 4);
    for ([[maybe_unused]] auto const iteration : state) {
        std::list<test::PlainClient> plain;
        test::TempFolder const folder;
        plain.emplace_back(shop.torrent, shop.seller / "stock", upload_kilobytes * 1000);
        for (int i = 0; i < members; ++i) {
            plain.emplace_back(shop.torrent, folder / std::to_string(i), upload_kilobytes * 1000);
        }
        for (auto client = plain.begin(); client != plain.end(); ++client) {
            std::for_each(plain.begin(), client, [&](auto const& earlier) { client->connect(earlier.port()); });
        }
        auto const plain_seconds =
            seconds_until([&] { return std::ranges::all_of(plain, &test::PlainClient::is_complete); }, 100ms);
        plain.clear();

        std::vector<test::MemberDaemon const*> paid{&shop.seller};
        std::generate_n(std::back_inserter(paid), members, [&] { return &shop.customer(); });
        for (auto const* const member : paid) {
            member->call("torrent-set", {{"uploadLimit", upload_kilobytes}, {"uploadLimited", true}});
        }
        auto const start = Stopwatch::now();
        std::vector<std::string> earlier;
        for (auto const* const member : paid) {
            Shop::dial(*member, earlier);
            earlier.push_back(member->peer());
        }
        auto const seconds = seconds_until(
            [&] { return std::ranges::all_of(paid, [](auto* member) { return Shop::is_complete(*member); }); }, 100ms,
            start);
        double bartered = 0;
        for (auto const* const member : paid) {
            bartered += member->field(1, "barteredBytes").get<double>();
        }
        state.SetIterationTime(seconds);
        state.counters["plain_s"] = plain_seconds;
        state.counters["times_plain"] = seconds / plain_seconds;
        state.counters["bartered_%"] = 100 * bartered / static_cast<double>(members * shop.size);
    }
}

void with_opposite_halves(benchmark::State& state) {
    Shop shop(256 * mib, "--hybrid", mib / 4);
    auto const film = test::read_text(shop.seller / "stock" / "film");
    for ([[maybe_unused]] auto const iteration : state) {
        std::array const pair{&shop.community.add_member(1000), &shop.community.add_member(1000)};
        for (std::size_t half = 0; half < 2; ++half) {
            auto part = film;
            std::fill_n(&part[half * shop.size / 2], shop.size / 2, 0);
            test::write_text(pair[half]->downloads() / "film", part);
            pair[half]->quid({"add", shop.torrent, "--save", pair[half]->downloads()});
            pair[half]->await(1, "percentDone", 0.5);
        }
        Shop::dial(*pair[0], {pair[1]->peer()});
        state.SetIterationTime(
            seconds_until([&] { return Shop::is_complete(*pair[0]) && Shop::is_complete(*pair[1]); }));
        auto const bartered =
            pair[0]->field(1, "barteredBytes").get<double>() + pair[1]->field(1, "barteredBytes").get<double>();
        state.counters["bartered_%"] = 100 * bartered / static_cast<double>(shop.size);
    }
}

void from_many_sellers(benchmark::State& state) {
    Shop shop(1024 * mib, "--v1", mib);
    std::vector sellers{shop.seller.peer()};
    while (sellers.size() < 20) {
        auto const& seller = shop.community.add_member(0);
        seller.quid({"add", shop.torrent, "--save", shop.seller / "stock", "--wait"});
        sellers.push_back(seller.peer());
    }
    for ([[maybe_unused]] auto const iteration : state) {
        auto& buyer = shop.customer();
        Shop::dial(buyer, sellers);
        double peak = 0;
        state.SetIterationTime(seconds_until([&] {
            peak = std::max(peak, static_cast<double>(test::memory_of(buyer.process(), "RssAnon")) / 1e6);
            return Shop::is_complete(buyer);
        }));
        state.counters["buyer_heap_MB"] = peak;
    }
}

void as_transfer(benchmark::internal::Benchmark* benchmark) {
    benchmark->UseManualTime()->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(on_loopback_at_full_speed, v1, "--v1")
    ->Name("transfer/loopback/v1")
    ->Apply(as_transfer)
    ->Iterations(3);
BENCHMARK_CAPTURE(on_loopback_at_full_speed, hybrid, "--hybrid")
    ->Name("transfer/loopback/hybrid")
    ->Apply(as_transfer)
    ->Iterations(3);
BENCHMARK_CAPTURE(over_a_real_link, 100, 100e6 / 8, 50ms, 256 * mib)
    ->Name("transfer/100Mbit-50ms")
    ->Apply(as_transfer)
    ->Iterations(1);
BENCHMARK_CAPTURE(over_a_real_link, 1000, 1e9 / 8, 20ms, 2048 * mib)
    ->Name("transfer/1Gbit-20ms")
    ->Apply(as_transfer)
    ->Iterations(1);
BENCHMARK(at_a_home_speed)->Name("transfer/500kB")->Apply(as_transfer)->Iterations(1);
BENCHMARK(in_tiny_files)->Name("transfer/tiny-files")->Apply(as_transfer)->Iterations(1);
BENCHMARK(watching_while_buying)->Name("transfer/watching")->Apply(as_transfer)->Iterations(5);
BENCHMARK(in_a_swarm)->Name("transfer/swarm")->Apply(as_transfer)->Iterations(1);
BENCHMARK(with_opposite_halves)->Name("transfer/halves")->Apply(as_transfer)->Iterations(1);
BENCHMARK(from_many_sellers)->Name("transfer/20-sellers")->Apply(as_transfer)->Iterations(1);

} // namespace
} // namespace quid::bench
