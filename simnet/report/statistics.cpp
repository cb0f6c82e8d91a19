#include "quid/simnet/report/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <numeric>

namespace quid::sim {

std::optional<double> quantile(std::vector<double> values, double fraction) {
    if (values.empty()) {
        return std::nullopt;
    }
    std::ranges::sort(values);
    auto const place = fraction * static_cast<double>(values.size() - 1);
    auto const low = values[static_cast<std::size_t>(place)];
    auto const high = values[static_cast<std::size_t>(std::ceil(place))];
    return std::isinf(high) ? std::nullopt : std::optional(std::lerp(low, high, place - std::floor(place)));
}

double gini(std::vector<double> values) {
    std::ranges::sort(values);
    auto const size = static_cast<double>(values.size());
    double weighted = 0;
    for (double rank = 1; auto const value : values) {
        weighted += (2 * rank++ - size - 1) * value;
    }
    return ratio(weighted, size * std::accumulate(values.begin(), values.end(), 0.0)).value_or(0);
}

std::optional<double> jain_index(std::span<double const> values) {
    auto const sum = std::accumulate(values.begin(), values.end(), 0.0);
    auto const squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    return ratio(sum * sum, static_cast<double>(values.size()) * squares);
}

Estimate estimate_mean(std::span<double const> values) {
    auto const size = static_cast<double>(values.size());
    auto const mean = std::accumulate(values.begin(), values.end(), 0.0) / size;
    if (values.size() < 2) {
        return {mean, std::nullopt};
    }
    double squares = 0;
    for (auto const value : values) {
        squares += (value - mean) * (value - mean);
    }
    auto const t = boost::math::quantile(boost::math::students_t(size - 1), 0.975);
    return {mean, t * std::sqrt(squares / (size - 1) / size)};
}

} // namespace quid::sim
