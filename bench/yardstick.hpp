// Times in yardsticks, which carry over between machines. One is an mpz_powm with a 3072-bit modulus and exponent.
#pragma once

#include <benchmark/benchmark.h>

#include <ctime>

namespace quid::bench {

/// In processor time, measured anew at each call, so that it shares the conditions of what it is compared with.
[[nodiscard]] double yardstick_seconds();

/// The processor time of all threads.
[[nodiscard]] inline double processor_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

/// Adds the counter "yardsticks": `seconds` of work, spread over the state's iterations and `items` in each.
void report_yardsticks(benchmark::State& state, double seconds, double items = 1);

/// The benchmark's loop around `work`, reported in yardsticks of processor time for each of its `items`.
template <class Work>
void measure(benchmark::State& state, Work const& work, double items = 1) {
    auto const start = processor_seconds();
    while (state.KeepRunning()) {
        work();
    }
    report_yardsticks(state, processor_seconds() - start, items);
}

} // namespace quid::bench
