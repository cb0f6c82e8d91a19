#pragma once

#include "quid/cashlib/ecash/values.hpp"

#include <functional>

namespace quid::ecash {

/// Two safe primes of 1536 bits, big-endian.
using SafePrimes = std::array<SecretBytes, 2>;

/// Takes some seconds, now and then a minute. `progress` hears of each candidate, with the number of primes found.
[[nodiscard]] SafePrimes find_safe_primes(std::function<void(int found)> const& progress);

/// Draws the bases and proves that they are well formed.
[[nodiscard]] BankKeyPair make_bank_key(SafePrimes const& primes);

} // namespace quid::ecash
