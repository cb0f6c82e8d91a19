// How long moving in from another client takes, and how much of the data it reads.
#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/harness/sample_data.hpp"

#include <benchmark/benchmark.h>

namespace quid::bench {
namespace {

/// As Transmission 4 records a seeding torrent of 5 files and 513 pieces, 2 GiB in all. The large file is one hole,
/// and the hashes are made up, so a torrent that was hashed would not seed.
void record_in_transmission(std::filesystem::path const& config, std::filesystem::path const& data, int number) {
    constexpr std::int64_t film_size = std::int64_t{2} << 30;
    auto const text = [](std::string const& value) { return fmt::format("{}:{}", value.size(), value); };
    auto const name = fmt::format("torrent {}", number);
    std::string files;
    std::string dates;
    for (std::string const file : {"a.nfo", "b.srt", "c.jpg", "d.txt", "film.mkv"}) {
        auto const path = test::write_text(data / name / file, file);
        resize_file(path, file == "film.mkv" ? film_size : 100);
        files += fmt::format("d6:lengthi{}e4:pathl{}ee", file_size(path), text(file));
        auto const date = std::chrono::file_clock::to_sys(last_write_time(path)).time_since_epoch();
        dates += fmt::format("i{}e", std::chrono::floor<std::chrono::seconds>(date).count());
    }
    test::write_text(config / "torrents" / (name + ".torrent"),
                     fmt::format("d4:infod5:filesl{}e4:name{}12:piece lengthi{}e6:pieces{}ee", files, text(name),
                                 4 << 20, text(std::string(std::size_t{513} * 20, 'h'))));
    test::write_text(
        config / "resume" / (name + ".resume"),
        fmt::format("d11:destination{}8:progressd6:blocks3:all6:mtimesl{}e6:pieces3:allee", text(data), dates));
}

double megabytes_read(test::Daemon& daemon) {
    auto const counts = test::read_text(fmt::format("/proc/{}/io", daemon.process().id()));
    return std::stod(counts.substr(counts.find(' '))) / 1e6;
}

void daemon_importing(benchmark::State& state) {
    test::Daemon daemon;
    for (int number = 0; number < state.range(); ++number) {
        record_in_transmission(daemon / "transmission", daemon.downloads(), number);
    }
    auto const all_seed = [&] {
        auto const torrents = daemon.call("torrent-get", {{"fields", {"state"}}})["torrents"];
        return std::ranges::count(torrents, test::Json{{"state", "seeding"}}) == state.range();
    };
    for ([[maybe_unused]] auto const iteration : state) {
        daemon.quid({"import", "transmission", daemon / "transmission"});
        if (!test::eventually(all_seed, std::chrono::minutes(10))) {
            throw std::runtime_error("not all imported torrents seed");
        }
    }
    state.counters["read_MB"] = megabytes_read(daemon);
}

BENCHMARK(daemon_importing)->Name("daemon/import")->Arg(2000)->Iterations(1)->Unit(benchmark::kSecond)->UseRealTime();

} // namespace
} // namespace quid::bench
