// Prices, and the community's standard price, by which its operator moves them all at once.
//
// Links, .torrent files and the catalogue outlive a change, so they hold *relative* prices, which count in 1024ths of
// the standard price. All that users type or see, and all that peers ask and pay, is in credits per GiB.
#pragma once

#include "quid/cashlib/values.hpp"

#include <algorithm>

namespace quid {

/// Credits per GiB. At `last` a byte costs almost a credit, and the cost of the largest lot still fits 64 bits.
/// `standard` is the standard price until the operator changes it, and the relative price that always equals it.
enum class Price : std::int64_t { free = 0, standard = 1024, last = 1'000'000'000 };

constexpr std::int64_t count(Price price) {
    return static_cast<std::int64_t>(price);
}

/// A relative price in credits per GiB, rounded down. What has a price never becomes free.
[[nodiscard]] constexpr Price at_standard(Price relative, Price standard) {
    return Price{std::clamp<std::int64_t>(count(relative) * count(standard) / count(Price::standard),
                                          relative == Price::free ? 0 : 1, count(Price::last))};
}

/// The way back, rounded up, so that a buyer who accepts a listed price accepts what its publisher asks.
[[nodiscard]] constexpr Price relative_to(Price price, Price standard) {
    return Price{
        std::min((count(price) * count(Price::standard) + count(standard) - 1) / count(standard), count(Price::last))};
}

} // namespace quid
