#pragma once

#include "quid/cashlib/ecash/scheme.hpp"

namespace quid {

/// A scheme of hashes that gives the real one's answers to parties who do not forge, thousands of times faster. It
/// hides nothing. All its randomness follows from `seed`. `primitives` must outlive it.
[[nodiscard]] std::unique_ptr<ecash::Scheme> make_model_scheme(std::uint64_t seed,
                                                               Primitives const& primitives = real_primitives());
/// Each number gives another key.
[[nodiscard]] ecash::BankKeyPair model_bank_key(std::uint8_t number = 0);

} // namespace quid
