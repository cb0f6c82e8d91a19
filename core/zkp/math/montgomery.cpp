#include "quid/zkp/math/montgomery.hpp"

#include <cstdlib>

namespace quid::zkp {
namespace {

/// GMP's side-channel-silent routines. Values stay below the radix, and not always below the modulus.
class PortableMontgomery final : public Montgomery {
public:
    PortableMontgomery(Integer const& modulus, std::size_t limbs) : Montgomery(modulus, 64, limbs, limbs) {
        auto const size = static_cast<mp_size_t>(limbs);
        if (mpn_sec_mul_itch(size, size) > scratch_words || mpn_sec_sqr_itch(size) > scratch_words) {
            throw std::logic_error("GMP asks for more scratch space than expected");
        }
    }

    void multiply(Word* result, Word const* a, Word const* b) const override {
        auto const size = static_cast<mp_size_t>(words());
        std::array<Word, 2 * max_modulus_bits / 64> wide;
        std::array<Word, scratch_words> scratch;
        if (a == b) {
            mpn_sec_sqr(wide.data(), a, size, scratch.data());
        } else {
            mpn_sec_mul(wide.data(), a, size, b, size, scratch.data());
        }
        // Each step clears a low word, whose place then keeps that step's carry.
        for (Word* low = wide.data(); low != wide.data() + size; ++low) {
            *low = mpn_addmul_1(low, modulus(), size, *low * negated_inverse());
        }
        mpn_cnd_sub_n(mpn_add_n(result, wide.data() + size, wide.data(), size), result, result, modulus(), size);
        wipe(wide.data(), 2 * words() * sizeof(Word));
    }

    void select(Word* result, Word const* table, std::size_t count, std::size_t index) const override {
        mpn_sec_tabselect(result, table, static_cast<mp_size_t>(words()), static_cast<mp_size_t>(count),
                          static_cast<mp_size_t>(index));
    }

private:
    static constexpr mp_size_t scratch_words = 2 * max_modulus_bits / 64;
};

Word inverse_modulo_word(Word odd) {
    Word inverse = odd;
    for (int correct_bits = 3; correct_bits < 64; correct_bits *= 2) {
        inverse *= 2 - odd * inverse;
    }
    return inverse;
}

} // namespace

Montgomery::Montgomery(Integer const& modulus, unsigned digit_bits, std::size_t digits, std::size_t words)
    : digit_bits_(digit_bits), digits_(digits), words_(words), bytes_((modulus.bits() + 7) / 8),
      modulus_(split(modulus)), one_(split(Integer::power_of_two(digit_bits * digits).mod(modulus))),
      radix_squared_(split(Integer::power_of_two(2 * digits * digit_bits).mod(modulus))),
      negated_inverse_(0 - inverse_modulo_word(magnitude_of(modulus).front())) {
    if (modulus < 3 || !modulus.bit(0) || modulus.bits() > max_modulus_bits) {
        throw std::invalid_argument("a modulus is even or out of range");
    }
}

std::unique_ptr<Montgomery const> Montgomery::make(Integer const& modulus) {
    static bool const portable = std::getenv("QUID_ZKP_PORTABLE") != nullptr;
    auto vectorised = portable ? nullptr : make_ifma(modulus);
    return vectorised ? std::move(vectorised) : make_portable(modulus);
}

std::unique_ptr<Montgomery const> Montgomery::make_portable(Integer const& modulus) {
    return std::make_unique<PortableMontgomery>(modulus, mpz_size(modulus.get()));
}

Words Montgomery::split(Integer const& number) const {
    auto const magnitude = magnitude_of(number);
    Words result(words_);
    for (std::size_t i = 0; i < digits_; ++i) {
        auto const position = i * digit_bits_;
        result[i] = bits_at(magnitude, position, 32) | bits_at(magnitude, position + 32, digit_bits_ - 32) << 32U;
    }
    return result;
}

Words Montgomery::load(Integer const& residue) const {
    auto value = split(residue);
    multiply(value.data(), value.data(), radix_squared_.data());
    return value;
}

SecretBytes Montgomery::store(Words const& value) const {
    Words plain(words_);
    plain[0] = 1;
    multiply(plain.data(), value.data(), plain.data());

    SecretBytes bytes(bytes_);
    for (std::size_t i = 0; i < bytes_; ++i) {
        auto const digit = 8 * i / digit_bits_;
        auto const shift = 8 * i % digit_bits_;
        auto byte = plain[digit] >> shift;
        if (shift + 8 > digit_bits_ && digit + 1 < digits_) {
            byte |= plain[digit + 1] << (digit_bits_ - shift);
        }
        bytes[bytes_ - 1 - i] = static_cast<std::uint8_t>(byte);
    }
    return bytes;
}

} // namespace quid::zkp
