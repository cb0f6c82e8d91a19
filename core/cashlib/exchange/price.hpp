#pragma once

#include "quid/cashlib/community/standard_price.hpp"

#include <algorithm>
#include <limits>

namespace quid {

constexpr std::int64_t mebibyte = std::int64_t{1} << 20;
constexpr std::int64_t gibibyte = std::int64_t{1} << 30;

/// What any number of bytes cost, rounded up.
constexpr Credits cost_of(std::int64_t bytes, Price price) {
    return Credits{bytes / gibibyte * count(price) + (bytes % gibibyte * count(price) + gibibyte - 1) / gibibyte};
}

/// How many bytes an amount buys, or as many as can be counted. The price must not be free.
constexpr std::int64_t bytes_bought_by(Credits amount, Price price) {
    constexpr auto most_gibibytes = std::numeric_limits<std::int64_t>::max() / gibibyte - 1;
    return std::min(count(amount) / count(price), most_gibibytes) * gibibyte +
           count(amount) % count(price) * gibibyte / count(price);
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
