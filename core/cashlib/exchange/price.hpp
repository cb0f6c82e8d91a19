#pragma once

#include "quid/cashlib/values.hpp"

#include <algorithm>

namespace quid {

/// Credits per GiB. At `last` a byte costs almost a credit, and the cost of the largest lot still fits 64 bits.
enum class Price : std::int64_t { free = 0, standard = 1024, last = 1'000'000'000 };

constexpr std::int64_t count(Price price) {
    return static_cast<std::int64_t>(price);
}

constexpr std::int64_t mebibyte = std::int64_t{1} << 20;
constexpr std::int64_t gibibyte = std::int64_t{1} << 30;

/// What any number of bytes cost, rounded up.
constexpr Credits cost_of(std::int64_t bytes, Price price) {
    return Credits{bytes / gibibyte * count(price) + (bytes % gibibyte * count(price) + gibibyte - 1) / gibibyte};
}

/// What a buyer has paid beyond the exact cost of its lots. Keeping it lets two peers round their running total
/// instead of each lot.
class Surplus {
public:
    Surplus() = default;
    /// Of one lot. `paid` is at most a credit more than its cost.
    constexpr Surplus(Credits paid, std::int64_t bytes, Price price)
        : billionths_(count(paid) * gibibyte - bytes * count(price)) {}

    [[nodiscard]] constexpr bool is_debt() const { return billionths_ < 0; }

    /// The least to pay for a further lot.
    [[nodiscard]] constexpr Credits due_for(std::int64_t bytes, Price price) const {
        return Credits{(std::max<std::int64_t>(bytes * count(price) - billionths_, 0) + gibibyte - 1) / gibibyte};
    }

    /// The most bytes, up to a GiB, that a further lot can have without more than `limit` being due.
    [[nodiscard]] constexpr std::int64_t bytes_within(Credits limit, Price price) const {
        if (price == Price::free) {
            return gibibyte;
        }
        auto const usable = std::clamp<std::int64_t>(count(limit), 0, count(price));
        return std::max<std::int64_t>(usable * gibibyte + billionths_, 0) / count(price);
    }

    constexpr Surplus operator+(Surplus other) const {
        other.billionths_ += billionths_;
        return other;
    }

private:
    /// In units of 2^-30 credit, which is what a byte costs at one credit per GiB.
    std::int64_t billionths_ = 0;
};

} // namespace quid
