#pragma once

#include "quid/zkp/math/integer.hpp"

#include <functional>

namespace quid::zkp {

/// Baillie-PSW and Miller-Rabin rounds; fit for numbers that an adversary chose.
[[nodiscard]] bool is_prime(Integer const& candidate);

/// One Fermat test, which sorts random candidates quickly. For odd numbers above 2.
[[nodiscard]] bool is_probable_prime(Integer const& candidate);

/// Whether a prime below 4096 divides it.
[[nodiscard]] bool has_small_factor(Integer const& number);

/// Uniform among the primes in [low, high]. Throws std::domain_error if it finds none.
[[nodiscard]] Integer random_prime(Integer const& low, Integer const& high);

/// Called many times a second with the number of candidates tested so far. It may throw to stop the search.
using SearchProgress = std::function<void(std::size_t tested)>;

/// A prime p with (p - 1) / 2 prime too. Its two top bits are set, so a product of two has exactly 2 * `bits` bits.
[[nodiscard]] Integer random_safe_prime(std::size_t bits, SearchProgress const& progress = {});

/// The mean number of candidates that `random_safe_prime` tests, for a progress bar.
[[nodiscard]] std::size_t expected_safe_prime_tests(std::size_t bits);

} // namespace quid::zkp
