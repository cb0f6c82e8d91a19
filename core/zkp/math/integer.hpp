#pragma once

#include "quid/base/codec.hpp"

#include <gmp.h>

#include <compare>

namespace quid::zkp {

/// A signed integer of any size. Linking this library makes GMP wipe all memory that it frees.
class Integer {
public:
    Integer() noexcept;
    template <std::integral T>
    Integer(T value) : Integer() {
        if constexpr (std::is_signed_v<T>) {
            mpz_set_si(value_, value);
        } else {
            mpz_set_ui(value_, value);
        }
    }
    Integer(Integer const& other) : Integer() { mpz_set(value_, other.value_); }
    Integer(Integer&& other) noexcept : Integer() { mpz_swap(value_, other.value_); }
    Integer& operator=(Integer other) noexcept {
        mpz_swap(value_, other.value_);
        return *this;
    }
    ~Integer() { mpz_clear(value_); }

    [[nodiscard]] static Integer power_of_two(std::size_t exponent);
    /// Unsigned and big-endian.
    [[nodiscard]] static Integer from_bytes(ByteView bytes);
    /// Decimal, or hexadecimal after "0x", with an optional sign.
    [[nodiscard]] static Result<Integer> parse(std::string_view text);
    /// Uniform in [0, 2^bits).
    [[nodiscard]] static Integer random_bits(std::size_t bits);
    /// Uniform in [0, bound).
    [[nodiscard]] static Integer random_below(Integer const& bound);
    /// A value in [0, 2^bits) that follows from a seed and a label (HKDF).
    [[nodiscard]] static Integer derive(ByteView seed, std::string_view label, std::size_t bits);

    /// The length of the magnitude; 0 for zero.
    [[nodiscard]] std::size_t bits() const;
    [[nodiscard]] bool bit(std::size_t index) const { return mpz_tstbit(value_, index) != 0; }
    [[nodiscard]] int sign() const { return mpz_sgn(value_); }
    [[nodiscard]] Integer abs() const;
    /// In [0, modulus).
    [[nodiscard]] Integer mod(Integer const& modulus) const;
    [[nodiscard]] std::optional<Integer> inverse_mod(Integer const& modulus) const;
    /// For a public exponent that is not negative.
    [[nodiscard]] Integer pow_mod(Integer const& exponent, Integer const& modulus) const;
    /// Rounded down.
    [[nodiscard]] Integer sqrt() const;

    /// The magnitude, big-endian, padded to `size` bytes. Throws if it does not fit.
    [[nodiscard]] SecretBytes to_bytes(std::size_t size) const;
    [[nodiscard]] std::optional<std::int64_t> to_int64() const;
    [[nodiscard]] std::string to_string(int base = 10) const;

    [[nodiscard]] mpz_srcptr get() const { return value_; }
    [[nodiscard]] mpz_ptr get() { return value_; }

    friend bool operator==(Integer const& a, Integer const& b) { return mpz_cmp(a.value_, b.value_) == 0; }
    friend std::strong_ordering operator<=>(Integer const& a, Integer const& b) {
        return mpz_cmp(a.value_, b.value_) <=> 0;
    }

private:
    mpz_t value_;
};

[[nodiscard]] Integer operator-(Integer const& a);
[[nodiscard]] Integer operator+(Integer const& a, Integer const& b);
[[nodiscard]] Integer operator-(Integer const& a, Integer const& b);
[[nodiscard]] Integer operator*(Integer const& a, Integer const& b);
/// Rounds down. Throws on division by zero.
[[nodiscard]] Integer operator/(Integer const& a, Integer const& b);
[[nodiscard]] Integer operator<<(Integer const& a, std::size_t bits);
[[nodiscard]] Integer operator>>(Integer const& a, std::size_t bits);
[[nodiscard]] Integer gcd(Integer const& a, Integer const& b);

/// No decoded, parsed or computed integer is longer, which bounds the work that an input can cause.
constexpr std::size_t max_integer_bits = 1 << 16;

} // namespace quid::zkp

namespace quid {

/// A sign flag, then the magnitude as bytes without leading zeros.
template <>
struct Codec<zkp::Integer> {
    static void write(Writer& out, zkp::Integer const& value);
    static zkp::Integer read(Reader& in);
};

} // namespace quid
