#pragma once

#include "quid/base/bytes.hpp"
#include "quid/base/time.hpp"

#include <cmath>

namespace quid::sim {

/// SplitMix64's finaliser.
[[nodiscard]] constexpr std::uint64_t scramble(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xbf58'476d'1ce4'e5b9U;
    value = (value ^ (value >> 27U)) * 0x94d0'49bb'1331'11ebU;
    return value ^ (value >> 31U);
}

/// Seeded randomness. The standard library's distributions differ between vendors, so these are written out.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : state_(scramble(seed)) {}

    std::uint64_t next() { return scramble(state_ += 0x9e37'79b9'7f4a'7c15U); }
    /// A stream of its own, so that how often one part draws does not change what another gets.
    Dice fork() { return Dice(next()); }

    std::size_t below(std::size_t limit) { return next() % limit; }
    /// From 0 up to 1, without 1.
    double fraction() { return static_cast<double>(next() >> 11U) * 0x1p-53; }
    Duration within(Duration span) { return scaled(span, fraction()); }
    Duration exponential(Duration mean) { return scaled(mean, -std::log1p(-fraction())); }

    void fill(MutableByteView output) {
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < output.size(); ++i, bits >>= 8U) {
            bits = i % sizeof bits == 0 ? next() : bits;
            output[i] = static_cast<std::uint8_t>(bits);
        }
    }
    /// A FixedBytes or FixedSecret.
    template <class T>
    T value() {
        T drawn;
        fill(drawn.bytes);
        return drawn;
    }
    template <class T>
    void shuffle(std::vector<T>& items) {
        for (auto left = items.size(); left > 1; --left) {
            std::swap(items[left - 1], items[below(left)]);
        }
    }

private:
    static Duration scaled(Duration span, double factor) {
        return Duration(static_cast<std::int64_t>(static_cast<double>(span.count()) * factor));
    }

    std::uint64_t state_;
};

} // namespace quid::sim
