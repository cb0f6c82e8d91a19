#pragma once

#include <optional>
#include <span>
#include <vector>

namespace quid::sim {

/// Nothing if there is nothing to divide by.
[[nodiscard]] std::optional<double> ratio(auto part, auto whole) {
    return whole > 0 ? std::optional(static_cast<double>(part) / static_cast<double>(whole)) : std::nullopt;
}

/// Interpolates between neighbours. Nothing if there are no values, or it falls among infinite ones.
[[nodiscard]] std::optional<double> quantile(std::vector<double> values, double fraction);
/// 0 where all have the same, and towards 1 where one has all.
[[nodiscard]] double gini(std::vector<double> values);
/// Jain's index: 1 where all are equal, and 1/n where one has all.
[[nodiscard]] std::optional<double> jain_index(std::span<double const> values);

struct Estimate {
    double mean = 0;
    /// Half the width of the mean's 95% confidence interval, by Student's t. One value has none.
    std::optional<double> margin;
};

/// There is at least one value.
[[nodiscard]] Estimate estimate_mean(std::span<double const> values);

} // namespace quid::sim
