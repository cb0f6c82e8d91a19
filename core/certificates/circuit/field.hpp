#pragma once

#include "quid/zkp/math/integer.hpp"

#include <array>
#include <cstdint>

namespace quid::cert {

/// A number modulo the prime in which P-256 has its coordinates. Sums and products take the same time for all values.
class Element {
public:
    /// The least significant comes first.
    using Limbs = std::array<std::uint64_t, 4>;

    Element() = default;
    Element(std::int64_t value);
    explicit Element(zkp::Integer const& value);
    /// Big-endian, and at most 32.
    [[nodiscard]] static Element from_bytes(ByteView bytes);
    [[nodiscard]] static Element power_of_two(std::size_t exponent);
    [[nodiscard]] static zkp::Integer const& modulus();

    [[nodiscard]] Limbs limbs() const;
    [[nodiscard]] std::uint64_t low() const { return limbs()[0]; }
    [[nodiscard]] zkp::Integer integer() const;
    /// Zero for zero.
    [[nodiscard]] Element inverse() const;
    [[nodiscard]] std::size_t hash() const { return scaled_[0] ^ scaled_[1] ^ (scaled_[2] >> 7U) ^ (scaled_[3] >> 3U); }

    friend Element operator+(Element const& a, Element const& b);
    friend Element operator-(Element const& a, Element const& b);
    friend Element operator*(Element const& a, Element const& b);
    friend bool operator==(Element const&, Element const&) = default;

private:
    [[nodiscard]] static Element from_limbs(Limbs const& limbs);

    /// Times 2^256, which is Montgomery's form.
    Limbs scaled_{};
};

} // namespace quid::cert
