#include "quid/zkp/math/primes.hpp"

#include "quid/zkp/math/multi_exp.hpp"

#include <cmath>

namespace quid::zkp {
namespace {

constexpr std::uint32_t small_factor_limit = 4096;

std::vector<std::uint32_t> odd_primes_below(std::uint32_t limit) {
    std::vector<std::uint32_t> primes;
    std::vector<bool> composite(limit);
    for (std::uint32_t n = 3; n < limit; n += 2) {
        if (!composite[n]) {
            primes.push_back(n);
            for (auto multiple = std::uint64_t{n} * n; multiple < limit; multiple += 2 * n) {
                composite[multiple] = true;
            }
        }
    }
    return primes;
}

/// Sieving further pays only where a test is dear.
std::uint32_t sieve_limit(std::size_t bits) {
    return bits >= 1024 ? 1U << 22U : 1U << 16U;
}

/// Marks each i for which a prime divides q = start + 2i or 2q + 1.
SecretBytes sieve_safe_candidates(Integer const& start, std::size_t count, std::vector<std::uint32_t> const& primes) {
    SecretBytes struck(count);
    for (std::uint64_t const prime : primes) {
        auto const residue = mpz_fdiv_ui(start.get(), prime);
        auto const half = (prime + 1) / 2;
        for (auto const forbidden : {std::uint64_t{0}, prime / 2}) {
            for (auto i = (forbidden + prime - residue) * half % prime; i < count; i += prime) {
                struck[i] = 1;
            }
        }
    }
    return struck;
}

/// Miller and Rabin's test for a large random candidate that will be a secret. GMP's own would leak it by its timing.
bool is_secret_prime(Integer const& candidate) {
    constexpr int rounds = 32;
    auto const minus_one = candidate - 1;
    auto const twos = mpz_scan1(minus_one.get(), 0);
    for (int round = 0; round < rounds; ++round) {
        auto power = secret_pow_mod(2 + Integer::random_below(candidate - 3), minus_one >> twos, candidate);
        bool passes = power == 1;
        for (mp_bitcnt_t i = 0; i < twos; ++i, power = (power * power).mod(candidate)) {
            passes |= power == minus_one;
        }
        if (!passes) {
            return false;
        }
    }
    return true;
}

} // namespace

bool is_prime(Integer const& candidate) {
    // GMP counts Baillie-PSW as 24 rounds.
    constexpr int rounds = 28;
    return candidate > 1 && mpz_probab_prime_p(candidate.get(), rounds) != 0;
}

bool is_probable_prime(Integer const& candidate) {
    return secret_pow_mod(2, candidate - 1, candidate) == 1;
}

bool has_small_factor(Integer const& number) {
    static Integer const primorial = [] {
        Integer product;
        mpz_primorial_ui(product.get(), small_factor_limit);
        return product;
    }();
    // Most numbers fall to the primes up to 47, whose product fits a word.
    return mpz_gcd_ui(nullptr, number.get(), 614889782588491410UL) != 1 || gcd(number, primorial) != 1;
}

Integer random_prime(Integer const& low, Integer const& high) {
    // About one number in 0.7 * bits is prime, so this many draws all miss with a chance under 2^-128.
    for (auto draws = 128 * (high.bits() + 1); low <= high && draws > 0; --draws) {
        auto candidate = low + Integer::random_below(high - low + 1);
        if ((candidate < small_factor_limit || !has_small_factor(candidate)) && is_prime(candidate)) {
            return candidate;
        }
    }
    throw std::domain_error("no prime was found in the range");
}

Integer random_safe_prime(std::size_t bits, SearchProgress const& progress) {
    if (bits < 64 || bits > max_modulus_bits) {
        throw std::invalid_argument("a safe prime's length is out of range");
    }
    auto const primes = odd_primes_below(sieve_limit(bits));
    auto const window = bits * bits / 2;
    for (std::size_t tested = 0;;) {
        auto const start = (Integer(3) << (bits - 3)) + (Integer::random_bits(bits - 4) << 1) + 1;
        auto const struck = sieve_safe_candidates(start, window, primes);
        for (std::size_t i = 0; i < window; ++i) {
            if (struck[i] != 0) {
                continue;
            }
            auto const half = start + 2 * i;
            auto candidate = 2 * half + 1;
            // By Pocklington's criterion, one Fermat test proves the candidate prime if its half is.
            if (is_probable_prime(half) && is_probable_prime(candidate) && is_secret_prime(half) &&
                candidate.bits() == bits) {
                return candidate;
            }
            if (progress) {
                progress(++tested);
            }
        }
    }
}

std::size_t expected_safe_prime_tests(std::size_t bits) {
    // By Mertens' theorem a survivor of the sieve is prime with chance e^gamma * ln(limit) / ln(candidate).
    auto const odds = static_cast<double>(bits) / (1.781 * std::log2(sieve_limit(bits)));
    return static_cast<std::size_t>(odds * odds) + 1;
}

} // namespace quid::zkp
