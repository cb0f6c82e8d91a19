#pragma once

#include "quid/base/time.hpp"

#include <cmath>
#include <cstdint>

namespace quid::p2p {

/// Bytes a second, with the past fading over about two seconds.
class RateMeter {
public:
    void add(Instant now, std::size_t bytes) {
        rate_ = faded(now) + static_cast<double>(bytes) / memory.count();
        updated_ = now;
    }
    [[nodiscard]] std::int64_t rate(Instant now) const {
        return now - updated_ > 2 * memory ? 0 : static_cast<std::int64_t>(faded(now));
    }

private:
    static constexpr std::chrono::duration<double> memory{2};

    [[nodiscard]] double faded(Instant now) const {
        return rate_ * std::exp(-std::chrono::abs(now - updated_) / memory);
    }

    double rate_ = 0;
    Instant updated_;
};

} // namespace quid::p2p
