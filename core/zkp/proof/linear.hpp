// Polynomials in a statement's unknowns, with public coefficients.
#pragma once

#include "quid/zkp/math/integer.hpp"

#include <map>

namespace quid::zkp {

using UnknownId = std::size_t;

struct Linear {
    Integer constant;
    /// No coefficient is zero.
    std::map<UnknownId, Integer> terms;

    [[nodiscard]] bool is_constant() const { return terms.empty(); }
    /// Modulo a prime order, if there is one. Each coefficient becomes the representative nearest to zero.
    [[nodiscard]] Linear reduced(std::optional<Integer> const& order) const;

    Linear& operator+=(Linear const& other);
    bool operator==(Linear const&) const = default;
    std::strong_ordering operator<=>(Linear const&) const = default;
};

[[nodiscard]] Linear operator*(Integer const& factor, Linear const& form);
[[nodiscard]] Linear operator+(Linear a, Linear const& b);
[[nodiscard]] Linear operator-(Linear a, Linear const& b);

/// A linear form plus a sum of products.
struct Quadratic {
    Linear linear;
    /// The prover commits to each first factor.
    std::vector<std::pair<Linear, Linear>> products;

    [[nodiscard]] bool is_constant() const { return products.empty() && linear.is_constant(); }
    Quadratic& operator+=(Quadratic const& other);
    bool operator==(Quadratic const&) const = default;
    std::strong_ordering operator<=>(Quadratic const&) const = default;
};

[[nodiscard]] Quadratic operator*(Integer const& factor, Quadratic form);
[[nodiscard]] Quadratic operator*(Linear const& a, Linear const& b);
[[nodiscard]] Quadratic operator+(Quadratic a, Quadratic const& b);
[[nodiscard]] Quadratic operator-(Quadratic a, Quadratic const& b);

/// Refuses an integer of more than `max_integer_bits` bits.
[[nodiscard]] Integer within_limit(Integer value);

} // namespace quid::zkp
