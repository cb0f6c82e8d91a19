// Randomness from OpenSSL's generator, fit for secrets.
#pragma once

#include "quid/base/bytes.hpp"

namespace quid {

void fill_random(MutableByteView output);

/// A random FixedSecret or FixedBytes.
template <class T>
[[nodiscard]] T random_value() {
    T value;
    fill_random(value.bytes);
    return value;
}

/// For std::shuffle, std::sample and the distributions.
struct SecureGenerator {
    using result_type = std::uint64_t;
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return ~result_type{0}; }
    result_type operator()() const;
};

} // namespace quid
