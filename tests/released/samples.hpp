// Arbitrary values of any encoded type, from which the vectors of a new format are made.
#pragma once

#include "quid/base/codec.hpp"
#include "quid/zkp/math/integer.hpp"

#include <random>

namespace quid::test {

template <class T>
void fill_sample(T& value, std::mt19937& dice) {
    if constexpr (std::same_as<T, bool>) {
        value = dice() % 2 == 0;
    } else if constexpr (std::integral<T>) {
        value = static_cast<T>(dice());
    } else if constexpr (std::is_enum_v<T>) {
        value = static_cast<T>(dice() % (std::min<std::uint64_t>(static_cast<std::uint64_t>(T::last), 999'999) + 1));
    } else if constexpr (std::same_as<T, Duration> || std::same_as<T, Instant>) {
        value = T(Duration(dice()));
    } else if constexpr (std::same_as<T, zkp::Integer>) {
        value = zkp::Integer(static_cast<std::int32_t>(dice()));
    } else if constexpr (requires { T::fields(value); }) {
        std::apply([&](auto&... field) { (fill_sample(field, dice), ...); }, T::fields(value));
    } else if constexpr (requires { value.has_value(); }) {
        fill_sample(value.emplace(), dice);
    } else if constexpr (requires { value.index(); }) {
        std::visit([&](auto& first) { fill_sample(first, dice); }, value);
    } else {
        if constexpr (requires { value.clear(); }) {
            value.resize(ByteString<T> ? 3 : 1);
        }
        for (auto& item : value) {
            fill_sample(item, dice);
        }
    }
}

} // namespace quid::test
