// Montgomery products on 52-bit digits, eight to a register, with the AVX-512 IFMA instructions.
#include "quid/zkp/math/montgomery.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace quid::zkp {

#ifdef __x86_64__
namespace {

constexpr unsigned ifma_digit_bits = 52;
constexpr Word ifma_digit_mask = (Word{1} << ifma_digit_bits) - 1;
constexpr std::size_t ifma_lanes = 8;
constexpr __mmask8 ifma_all_lanes = 0xff;

/// The radix is over four times the modulus, so values stay below twice the modulus with no final subtraction.
/// A lane gains less than 2^54 for each digit, so with at most 128 digits carries can wait until the end.
template <std::size_t Registers>
class IfmaMontgomery final : public Montgomery {
public:
    IfmaMontgomery(Integer const& modulus, std::size_t digits)
        : Montgomery(modulus, ifma_digit_bits, digits, Registers * ifma_lanes) {}

    [[gnu::target("avx512f,avx512ifma")]] void multiply(Word* result, Word const* a, Word const* b) const override {
        Word const* const n = modulus();
        __m512i sum[Registers + 1] = {};
        for (std::size_t i = 0; i < digits(); ++i) {
            Word const lowest = static_cast<Word>(sum[0][0]) + ((a[0] * b[i]) & ifma_digit_mask);
            Word const quotient = (lowest * negated_inverse()) & ifma_digit_mask;
            Word const carry = (lowest + ((n[0] * quotient) & ifma_digit_mask)) >> ifma_digit_bits;
            __m512i const digit = _mm512_set1_epi64(static_cast<long long>(b[i]));
            __m512i const multiple = _mm512_set1_epi64(static_cast<long long>(quotient));
#pragma GCC unroll 16
            for (std::size_t r = 0; r < Registers; ++r) {
                sum[r] = _mm512_madd52lo_epu64(sum[r], _mm512_loadu_si512(a + r * ifma_lanes), digit);
                sum[r] = _mm512_madd52lo_epu64(sum[r], _mm512_loadu_si512(n + r * ifma_lanes), multiple);
            }
            // Dropping the cleared digit puts each lane where the high halves of its products belong.
#pragma GCC unroll 16
            for (std::size_t r = 0; r < Registers; ++r) {
                __m512i high = _mm512_maskz_set1_epi64(r == 0 ? 1 : 0, static_cast<long long>(carry));
                high = _mm512_madd52hi_epu64(high, _mm512_loadu_si512(a + r * ifma_lanes), digit);
                high = _mm512_madd52hi_epu64(high, _mm512_loadu_si512(n + r * ifma_lanes), multiple);
                sum[r] = _mm512_add_epi64(_mm512_maskz_alignr_epi64(ifma_all_lanes, sum[r + 1], sum[r], 1), high);
            }
        }
#pragma GCC unroll 16
        for (std::size_t r = 0; r < Registers; ++r) {
            _mm512_storeu_si512(result + r * ifma_lanes, sum[r]);
        }
        Word carry = 0;
        for (std::size_t i = 0; i < digits(); ++i) {
            carry += result[i];
            result[i] = carry & ifma_digit_mask;
            carry >>= ifma_digit_bits;
        }
    }

    [[gnu::target("avx512f")]] void select(Word* result, Word const* table, std::size_t count,
                                           std::size_t index) const override {
        __m512i chosen[Registers] = {};
        for (std::size_t entry = 0; entry < count; ++entry, table += Registers * ifma_lanes) {
            __m512i mask = _mm512_set1_epi64(static_cast<long long>((entry ^ index) - 1) >> 63);
            // Hides that this is a mask, or the compiler could turn the loads into ones that skip memory.
            asm("" : "+v"(mask));
#pragma GCC unroll 16
            for (std::size_t r = 0; r < Registers; ++r) {
                chosen[r] |= mask & _mm512_loadu_si512(table + r * ifma_lanes);
            }
        }
#pragma GCC unroll 16
        for (std::size_t r = 0; r < Registers; ++r) {
            _mm512_storeu_si512(result + r * ifma_lanes, chosen[r]);
        }
    }
};

template <std::size_t Registers, std::size_t... Larger>
std::unique_ptr<Montgomery const> smallest_ifma_kernel(Integer const& modulus, std::size_t digits) {
    if (digits <= Registers * ifma_lanes) {
        return std::make_unique<IfmaMontgomery<Registers>>(modulus, digits);
    }
    if constexpr (sizeof...(Larger) > 0) {
        return smallest_ifma_kernel<Larger...>(modulus, digits);
    }
    return nullptr;
}

} // namespace

std::unique_ptr<Montgomery const> Montgomery::make_ifma(Integer const& modulus) {
    if (!__builtin_cpu_supports("avx512ifma")) {
        return nullptr;
    }
    auto const digits = (modulus.bits() + 2 + ifma_digit_bits - 1) / ifma_digit_bits;
    return smallest_ifma_kernel<2, 3, 4, 5, 8, 10, 15>(modulus, digits);
}
#else
std::unique_ptr<Montgomery const> Montgomery::make_ifma(Integer const& /*modulus*/) {
    return nullptr;
}
#endif

} // namespace quid::zkp
