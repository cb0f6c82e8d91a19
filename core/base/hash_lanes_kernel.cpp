#include "quid/base/hash_lanes_kernel.hpp"

#include <cstring>

namespace quid::lanes {

#ifdef __x86_64__
namespace {

using Vector [[gnu::vector_size(sizeof(Words))]] = std::uint32_t;
/// The last sixteen words of the message schedule.
using Schedule = Vector[16];

[[gnu::target("avx512f"), gnu::always_inline]] inline Vector rotated_left(Vector value, unsigned bits) {
    return value << bits | value >> (32 - bits);
}

[[gnu::target("avx512f"), gnu::always_inline]] inline Vector rotated_right(Vector value, unsigned bits) {
    return rotated_left(value, 32 - bits);
}

/// Makes `words[i]` hold word i of each lane's block.
[[gnu::target("avx512f"), gnu::always_inline]] inline void load_blocks(Schedule& words, Sources const& sources,
                                                                       std::size_t offset) {
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < hash_lanes; ++lane) {
        Vector little;
        std::memcpy(&little, sources[lane] + offset, sizeof little);
        // Sixteen streams are more than the processor follows by itself.
        __builtin_prefetch(sources[lane] + offset + 4 * block_bytes);
        words[lane] = (rotated_left(little, 8) & 0x00ff'00ffU) | (rotated_right(little, 8) & 0xff00'ff00U);
    }
    // Four perfect shuffles transpose a square of sixteen.
#pragma GCC unroll 4
    for (int shuffle = 0; shuffle < 4; ++shuffle) {
        Schedule mixed;
#pragma GCC unroll 8
        for (std::size_t row = 0; row < 8; ++row) {
            auto const upper = words[row];
            auto const lower = words[row + 8];
            mixed[2 * row] =
                __builtin_shufflevector(upper, lower, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            mixed[2 * row + 1] =
                __builtin_shufflevector(upper, lower, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        }
#pragma GCC unroll 16
        for (std::size_t row = 0; row < 16; ++row) {
            words[row] = mixed[row];
        }
    }
}

[[gnu::target("avx512f")]] void compress_sha1(std::array<Words, 5>& state, Sources const& sources, std::size_t blocks) {
    Vector sums[5];
    std::memcpy(&sums, state.data(), sizeof sums);
    for (std::size_t block = 0; block < blocks; ++block) {
        Schedule w;
        load_blocks(w, sources, block * block_bytes);
        auto [a, b, c, d, e] = sums;
#pragma GCC unroll 80
        for (std::size_t t = 0; t < 80; ++t) {
            if (t >= 16) {
                w[t % 16] = rotated_left(w[(t - 3) % 16] ^ w[(t - 8) % 16] ^ w[(t - 14) % 16] ^ w[t % 16], 1);
            }
            auto const mixed = t < 20   ? (d ^ (b & (c ^ d))) + 0x5a82'7999U
                               : t < 40 ? (b ^ c ^ d) + 0x6ed9'eba1U
                               : t < 60 ? ((b & c) | (d & (b | c))) + 0x8f1b'bcdcU
                                        : (b ^ c ^ d) + 0xca62'c1d6U;
            Vector const next = e + w[t % 16] + mixed + rotated_left(a, 5);
            e = d;
            d = c;
            c = rotated_left(b, 30);
            b = a;
            a = next;
        }
        sums[0] += a, sums[1] += b, sums[2] += c, sums[3] += d, sums[4] += e;
    }
    std::memcpy(state.data(), &sums, sizeof sums);
}

[[gnu::target("avx512f")]] void compress_sha256(std::array<Words, 8>& state, Sources const& sources,
                                                std::size_t blocks) {
    static constexpr auto constants = root_fractions<64>(3);
    Vector sums[8];
    std::memcpy(&sums, state.data(), sizeof sums);
    for (std::size_t block = 0; block < blocks; ++block) {
        Schedule w;
        load_blocks(w, sources, block * block_bytes);
        auto [a, b, c, d, e, f, g, h] = sums;
#pragma GCC unroll 64
        for (std::size_t t = 0; t < 64; ++t) {
            if (t >= 16) {
                auto const early = w[(t - 15) % 16];
                auto const late = w[(t - 2) % 16];
                w[t % 16] += (rotated_right(early, 7) ^ rotated_right(early, 18) ^ early >> 3U) + w[(t - 7) % 16] +
                             (rotated_right(late, 17) ^ rotated_right(late, 19) ^ late >> 10U);
            }
            Vector const first = h + constants[t] + w[t % 16] + (g ^ (e & (f ^ g))) +
                                 (rotated_right(e, 6) ^ rotated_right(e, 11) ^ rotated_right(e, 25));
            Vector const second =
                (rotated_right(a, 2) ^ rotated_right(a, 13) ^ rotated_right(a, 22)) + ((a & b) | (c & (a | b)));
            h = g;
            g = f;
            f = e;
            e = d + first;
            d = c;
            c = b;
            b = a;
            a = first + second;
        }
        sums[0] += a, sums[1] += b, sums[2] += c, sums[3] += d, sums[4] += e, sums[5] += f, sums[6] += g, sums[7] += h;
    }
    std::memcpy(state.data(), &sums, sizeof sums);
}

} // namespace

Kernel const* kernel() {
    static constexpr Kernel avx512{compress_sha1, compress_sha256};
    return __builtin_cpu_supports("avx512f") ? &avx512 : nullptr;
}
#else
Kernel const* kernel() {
    return nullptr;
}
#endif

} // namespace quid::lanes
