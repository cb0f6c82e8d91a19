// Products modulo an odd number, with no branch or address that depends on the operands.
#pragma once

#include "quid/zkp/math/integer.hpp"

namespace quid::zkp {

using Word = mp_limb_t;
static_assert(GMP_NUMB_BITS == 64);

/// One or more residues in Montgomery form, each of `Montgomery::words()` words.
using Words = std::vector<Word, WipingAllocator<Word>>;

/// The square of an 8192-bit RSA modulus.
constexpr std::size_t max_modulus_bits = 16384;

class Montgomery {
public:
    virtual ~Montgomery() = default;

    /// The fastest kernel for this processor, or the portable one if QUID_ZKP_PORTABLE is in the environment.
    [[nodiscard]] static std::unique_ptr<Montgomery const> make(Integer const& modulus);
    [[nodiscard]] static std::unique_ptr<Montgomery const> make_portable(Integer const& modulus);
    /// Null unless the processor has AVX-512 IFMA and the modulus fits its registers.
    [[nodiscard]] static std::unique_ptr<Montgomery const> make_ifma(Integer const& modulus);

    /// Any of the three may be the same.
    virtual void multiply(Word* result, Word const* a, Word const* b) const = 0;
    /// Copies entry `index` of a table, reading all `count` entries.
    virtual void select(Word* result, Word const* table, std::size_t count, std::size_t index) const = 0;

    [[nodiscard]] std::size_t words() const { return words_; }
    [[nodiscard]] Words const& one() const { return one_; }
    /// From a number below the modulus.
    [[nodiscard]] Words load(Integer const& residue) const;
    /// The residue, which must not be 0, as big-endian bytes of the modulus's size.
    [[nodiscard]] SecretBytes store(Words const& value) const;

protected:
    /// A number is `digits` digits of `digit_bits` bits, one in each word, padded with zeros to `words` words.
    Montgomery(Integer const& modulus, unsigned digit_bits, std::size_t digits, std::size_t words);

    [[nodiscard]] std::size_t digits() const { return digits_; }
    [[nodiscard]] Word const* modulus() const { return modulus_.data(); }
    /// -1 / modulus, modulo 2^64.
    [[nodiscard]] Word negated_inverse() const { return negated_inverse_; }

private:
    [[nodiscard]] Words split(Integer const& number) const;

    unsigned digit_bits_;
    std::size_t digits_;
    std::size_t words_;
    std::size_t bytes_;
    Words modulus_;
    Words one_;
    Words radix_squared_;
    Word negated_inverse_;
};

/// `count` bits, fewer than 64, from bit `position` of little-endian words. Bits past their end are 0.
[[nodiscard]] inline Word bits_at(std::span<Word const> words, std::size_t position, std::size_t count) {
    auto const index = position / 64;
    auto const shift = position % 64;
    Word bits = index < words.size() ? words[index] >> shift : 0;
    if (shift + count > 64 && index + 1 < words.size()) {
        bits |= words[index + 1] << (64 - shift);
    }
    return bits & ((Word{1} << count) - 1);
}

[[nodiscard]] inline std::span<Word const> magnitude_of(Integer const& number) {
    return {mpz_limbs_read(number.get()), mpz_size(number.get())};
}

} // namespace quid::zkp
