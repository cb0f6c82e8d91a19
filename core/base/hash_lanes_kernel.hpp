// The compression functions of FIPS 180-4, with one message in each lane of a vector.
#pragma once

#include "quid/base/hash_lanes.hpp"

namespace quid::lanes {

/// One word of each lane's state.
using Words = std::array<std::uint32_t, hash_lanes>;
/// Where each lane reads.
using Sources = std::array<std::uint8_t const*, hash_lanes>;
constexpr std::size_t block_bytes = 64;

struct Kernel {
    void (*sha1)(std::array<Words, 5>& state, Sources const& sources, std::size_t blocks);
    void (*sha256)(std::array<Words, 8>& state, Sources const& sources, std::size_t blocks);
};

/// Null on a processor without AVX-512.
[[nodiscard]] Kernel const* kernel();

/// The first 32 bits after the point in the square or cube roots of the first primes, as SHA-256 takes its constants.
template <std::size_t Count>
consteval std::array<std::uint32_t, Count> root_fractions(unsigned degree) {
    __extension__ using Wide = unsigned __int128;
    std::array<std::uint32_t, Count> fractions{};
    for (unsigned found = 0, number = 2; found < Count; ++number) {
        unsigned divisor = 2;
        while (number % divisor != 0) {
            ++divisor;
        }
        if (divisor != number) {
            continue;
        }
        Wide root = 0;
        for (auto bit = Wide{1} << 35U; bit > 0; bit >>= 1U) {
            auto const tried = root | bit;
            root = tried * tried * (degree == 3 ? tried : 1) <= Wide{number} << (32 * degree) ? tried : root;
        }
        fractions.at(found++) = static_cast<std::uint32_t>(root);
    }
    return fractions;
}

} // namespace quid::lanes
