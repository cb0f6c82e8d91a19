#pragma once

#include "quid/cashlib/ecash/bank_key.hpp"

namespace quid::test {

/// Public, so a key made from them protects nothing.
[[nodiscard]] ecash::SafePrimes test_primes();
/// A full-strength key from those primes. The build folder keeps it for the next run.
[[nodiscard]] ecash::BankKeyPair const& test_bank_key();

} // namespace quid::test
