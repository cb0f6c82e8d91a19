#include "quid/zkp/math/integer.hpp"

#include "quid/base/hash.hpp"
#include "quid/base/random.hpp"

#include <cstring>

namespace quid::zkp {
namespace {

/// Wraps whichever allocator GMP had, so that numbers made earlier are still freed correctly.
struct WipingGmpMemory {
    static inline void* (*allocate)(std::size_t) = nullptr;
    static inline void (*release)(void*, std::size_t) = nullptr;

    WipingGmpMemory() noexcept {
        mp_get_memory_functions(&allocate, nullptr, &release);
        mp_set_memory_functions(allocate, &reallocate, &wipe_and_release);
    }
    static void wipe_and_release(void* memory, std::size_t size) {
        wipe(memory, size);
        release(memory, size);
    }
    static void* reallocate(void* memory, std::size_t old_size, std::size_t new_size) {
        void* moved = allocate(new_size);
        std::memcpy(moved, memory, std::min(old_size, new_size));
        wipe_and_release(memory, old_size);
        return moved;
    }
};

WipingGmpMemory const wiping_gmp_memory;

template <class Function, class... Operands>
Integer gmp_result(Function function, Operands... operands) {
    Integer result;
    function(result.get(), operands...);
    return result;
}

Integer low_bits(ByteView bytes, std::size_t bits) {
    return gmp_result(mpz_fdiv_r_2exp, Integer::from_bytes(bytes).get(), bits);
}

void require_divisor(Integer const& divisor) {
    if (divisor.sign() == 0) {
        throw std::domain_error("division by zero");
    }
}

} // namespace

Integer::Integer() noexcept {
    mpz_init(value_);
}

Integer Integer::power_of_two(std::size_t exponent) {
    return gmp_result(mpz_setbit, exponent);
}

Integer Integer::from_bytes(ByteView bytes) {
    Integer result;
    mpz_import(result.value_, bytes.size(), 1, 1, 0, 0, bytes.data());
    return result;
}

Result<Integer> Integer::parse(std::string_view text) {
    bool const negative = text.starts_with('-');
    text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
    bool const hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    text.remove_prefix(hexadecimal ? 2 : 0);
    if (text.empty() || text.find_first_not_of(hexadecimal ? "0123456789abcdefABCDEF" : "0123456789") != text.npos) {
        return fail("not a whole number: write decimal digits, or hexadecimal ones after 0x");
    }
    Integer result;
    if (text.size() > max_integer_bits ||
        mpz_set_str(result.value_, std::string(text).c_str(), hexadecimal ? 16 : 10) != 0 ||
        result.bits() > max_integer_bits) {
        return fail("a number has more than {} bits", max_integer_bits);
    }
    return negative ? -result : result;
}

Integer Integer::random_bits(std::size_t bits) {
    SecretBytes bytes((bits + 7) / 8);
    fill_random(bytes);
    return low_bits(bytes, bits);
}

Integer Integer::random_below(Integer const& bound) {
    if (bound.sign() <= 0) {
        throw std::domain_error("a random number was asked from an empty range");
    }
    auto const bits = (bound - 1).bits();
    while (true) {
        if (auto candidate = random_bits(bits); candidate < bound) {
            return candidate;
        }
    }
}

Integer Integer::derive(ByteView seed, std::string_view label, std::size_t bits) {
    SecretBytes bytes((bits + 7) / 8);
    hkdf(seed, hash_of(label, std::uint64_t{bits}), bytes);
    return low_bits(bytes, bits);
}

std::size_t Integer::bits() const {
    return sign() == 0 ? 0 : mpz_sizeinbase(value_, 2);
}

Integer Integer::abs() const {
    return sign() < 0 ? -*this : *this;
}

Integer Integer::mod(Integer const& modulus) const {
    require_divisor(modulus);
    return gmp_result(mpz_mod, get(), modulus.get());
}

std::optional<Integer> Integer::inverse_mod(Integer const& modulus) const {
    require_divisor(modulus);
    // Euclid's algorithm takes a time that depends on its input, so it sees only a random multiple.
    Integer blinder;
    do {
        blinder = random_below(modulus.abs());
        if (Integer inverse; mpz_invert(inverse.value_, (*this * blinder).mod(modulus).value_, modulus.value_) != 0) {
            return (inverse * blinder).mod(modulus);
        }
    } while (gcd(blinder, modulus) != 1);
    return std::nullopt;
}

Integer Integer::pow_mod(Integer const& exponent, Integer const& modulus) const {
    require_divisor(modulus);
    if (exponent.sign() < 0) {
        throw std::domain_error("a negative exponent");
    }
    return gmp_result(mpz_powm, get(), exponent.get(), modulus.get());
}

Integer Integer::sqrt() const {
    if (sign() < 0) {
        throw std::domain_error("the root of a negative number");
    }
    return gmp_result(mpz_sqrt, get());
}

SecretBytes Integer::to_bytes(std::size_t size) const {
    auto const needed = (bits() + 7) / 8;
    if (needed > size) {
        throw std::length_error("an integer does not fit its field");
    }
    SecretBytes bytes(size);
    mpz_export(bytes.data() + (size - needed), nullptr, 1, 1, 0, 0, value_);
    return bytes;
}

std::optional<std::int64_t> Integer::to_int64() const {
    return mpz_fits_slong_p(value_) != 0 ? std::optional<std::int64_t>(mpz_get_si(value_)) : std::nullopt;
}

std::string Integer::to_string(int base) const {
    std::string text(mpz_sizeinbase(value_, base) + 2, '\0');
    text.resize(std::strlen(mpz_get_str(text.data(), base, value_)));
    return text;
}

Integer operator-(Integer const& a) {
    Integer result = a;
    mpz_neg(result.get(), result.get());
    return result;
}

Integer operator+(Integer const& a, Integer const& b) {
    return gmp_result(mpz_add, a.get(), b.get());
}

Integer operator-(Integer const& a, Integer const& b) {
    return gmp_result(mpz_sub, a.get(), b.get());
}

Integer operator*(Integer const& a, Integer const& b) {
    return gmp_result(mpz_mul, a.get(), b.get());
}

Integer operator/(Integer const& a, Integer const& b) {
    require_divisor(b);
    return gmp_result(mpz_fdiv_q, a.get(), b.get());
}

Integer operator<<(Integer const& a, std::size_t bits) {
    return gmp_result(mpz_mul_2exp, a.get(), bits);
}

Integer operator>>(Integer const& a, std::size_t bits) {
    return gmp_result(mpz_fdiv_q_2exp, a.get(), bits);
}

Integer gcd(Integer const& a, Integer const& b) {
    return gmp_result(mpz_gcd, a.get(), b.get());
}

} // namespace quid::zkp

namespace quid {

void Codec<zkp::Integer>::write(Writer& out, zkp::Integer const& value) {
    out.write(value.sign() < 0, value.to_bytes((value.bits() + 7) / 8));
}

zkp::Integer Codec<zkp::Integer>::read(Reader& in) {
    auto const negative = in.read<bool>();
    auto const magnitude = in.take(in.read<std::uint32_t>());
    if (magnitude.size() > zkp::max_integer_bits / 8) {
        throw DecodeError("an integer is too long");
    }
    if (magnitude.empty() ? negative : magnitude.front() == 0) {
        throw DecodeError("an integer is not in its shortest form");
    }
    auto const value = zkp::Integer::from_bytes(magnitude);
    return negative ? -value : value;
}

} // namespace quid
