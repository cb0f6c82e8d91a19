#include "quid/certificates/circuit/field.hpp"

#include <vector>

namespace quid::cert {
namespace {

using Limbs = Element::Limbs;
__extension__ using DoubleLimb = unsigned __int128;

constexpr Limbs field_prime{0xFFFF'FFFF'FFFF'FFFF, 0xFFFF'FFFF, 0, 0xFFFF'FFFF'0000'0001};
/// 2^512 modulo the prime.
constexpr Limbs square_of_scale{3, 0xFFFF'FFFB'FFFF'FFFF, 0xFFFF'FFFF'FFFF'FFFE, 0x4'FFFF'FFFD};

/// Returns the low limb of a * b + c + carry, and leaves the high one in `carry`.
std::uint64_t multiply_add(std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t& carry) {
    auto const sum = DoubleLimb{a} * b + c + carry;
    carry = static_cast<std::uint64_t>(sum >> 64U);
    return static_cast<std::uint64_t>(sum);
}

/// For a number whose fifth limb is `top`, and whose difference from `b` lies between minus the prime and the prime.
Limbs subtract_limbs(Limbs a, std::uint64_t top, Limbs const& b) {
    std::uint64_t borrow = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < a.size(); ++i) {
        auto const difference = DoubleLimb{a[i]} - b[i] - borrow;
        a[i] = static_cast<std::uint64_t>(difference);
        borrow = static_cast<std::uint64_t>(difference >> 127U);
    }
    auto const is_negative = top - borrow;
    std::uint64_t carry = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < a.size(); ++i) {
        a[i] = multiply_add(1, field_prime[i] & is_negative, a[i], carry);
    }
    return a;
}

/// a * b / 2^256. The prime ends in -1, so adding it as often as the lowest limb says clears that limb.
Limbs multiply_limbs(Limbs const& a, Limbs const& b) {
    Limbs sum{};
    std::uint64_t top = 0;
#pragma GCC unroll 4
    for (auto const factor : b) {
        std::uint64_t carry = 0;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < sum.size(); ++i) {
            sum[i] = multiply_add(a[i], factor, sum[i], carry);
        }
        auto const lowest = sum[0];
        auto reduction_carry = lowest;
#pragma GCC unroll 4
        for (std::size_t i = 1; i < sum.size(); ++i) {
            sum[i - 1] = multiply_add(field_prime[i], lowest, sum[i], reduction_carry);
        }
        sum[3] = multiply_add(1, carry, reduction_carry, top);
    }
    return subtract_limbs(sum, top, field_prime);
}

zkp::Integer integer_of_limbs(Limbs const& limbs) {
    zkp::Integer value;
    mpz_import(value.get(), limbs.size(), -1, sizeof limbs[0], 0, 0, limbs.data());
    return value;
}

} // namespace

Element Element::from_limbs(Limbs const& limbs) {
    Element element;
    element.scaled_ = multiply_limbs(square_of_scale, limbs);
    return element;
}

Element::Element(std::int64_t value) {
    auto const raw = static_cast<std::uint64_t>(value);
    *this = value < 0 ? Element() - from_limbs({0 - raw}) : from_limbs({raw});
}

Element::Element(zkp::Integer const& value) : Element(from_bytes(value.mod(modulus()).to_bytes(32))) {}

Element Element::from_bytes(ByteView bytes) {
    Limbs limbs{};
    for (std::size_t place = 0; place < bytes.size(); ++place) {
        limbs.at(place / 8) |= std::uint64_t{bytes[bytes.size() - 1 - place]} << (place % 8 * 8);
    }
    return from_limbs(limbs);
}

Element Element::power_of_two(std::size_t exponent) {
    static auto const powers = [] {
        std::vector<Element> all{1};
        while (all.size() < 256) {
            all.push_back(all.back() + all.back());
        }
        return all;
    }();
    return powers.at(exponent);
}

zkp::Integer const& Element::modulus() {
    static auto const prime = integer_of_limbs(field_prime);
    return prime;
}

Element::Limbs Element::limbs() const {
    return multiply_limbs(scaled_, {1});
}

zkp::Integer Element::integer() const {
    return integer_of_limbs(limbs());
}

Element Element::inverse() const {
    return Element(integer().inverse_mod(modulus()).value_or(0));
}

Element operator+(Element const& a, Element const& b) {
    Element sum;
    std::uint64_t carry = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < sum.scaled_.size(); ++i) {
        sum.scaled_[i] = multiply_add(1, a.scaled_[i], b.scaled_[i], carry);
    }
    sum.scaled_ = subtract_limbs(sum.scaled_, carry, field_prime);
    return sum;
}

Element operator-(Element const& a, Element const& b) {
    Element difference;
    difference.scaled_ = subtract_limbs(a.scaled_, 0, b.scaled_);
    return difference;
}

Element operator*(Element const& a, Element const& b) {
    Element product;
    product.scaled_ = multiply_limbs(a.scaled_, b.scaled_);
    return product;
}

} // namespace quid::cert
