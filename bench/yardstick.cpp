#include "yardstick.hpp"

#include "quid/zkp/math/integer.hpp"

namespace quid::bench {
namespace {

void one_yardstick() {
    constexpr std::size_t bits = 3072;
    auto const number = [](std::string_view label) {
        return zkp::Integer::power_of_two(bits - 1) + 2 * zkp::Integer::derive(as_bytes("yardstick"), label, bits - 2) +
               1;
    };
    static auto const modulus = number("modulus");
    static auto const exponent = number("exponent");
    static auto const base = number("base").mod(modulus);
    zkp::Integer result;
    mpz_powm(result.get(), base.get(), exponent.get(), modulus.get());
    benchmark::DoNotOptimize(result);
}

void yardstick(benchmark::State& state) {
    while (state.KeepRunning()) {
        one_yardstick();
    }
}
BENCHMARK(yardstick)->Unit(benchmark::kMillisecond);

} // namespace

double yardstick_seconds() {
    std::array<double, 5> samples{};
    for (auto& sample : samples) {
        auto const start = processor_seconds();
        one_yardstick();
        sample = processor_seconds() - start;
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

void report_yardsticks(benchmark::State& state, double seconds, double items) {
    state.counters["yardsticks"] = seconds / (static_cast<double>(state.iterations()) * items) / yardstick_seconds();
}

} // namespace quid::bench
