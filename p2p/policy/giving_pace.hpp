#pragma once

#include "quid/base/time.hpp"

#include <cmath>
#include <optional>
#include <utility>

namespace quid::p2p {

/// Judges how much a member that asks nothing will deliver soon, and so how much not to buy meanwhile.
class GivingPace {
public:
    /// A user who allows paying waits this long for what is free.
    static constexpr Duration horizon = std::chrono::minutes(3);

    /// Only the time counts in which it offers something that we need. `received` is over the whole session.
    void observe(Instant now, bool is_counted_on, std::int64_t received) {
        auto const fresh = received - std::exchange(received_, received);
        if (auto const since = std::exchange(counted_at_, is_counted_on ? std::optional(now) : std::nullopt)) {
            Seconds const passed = now - *since;
            auto const kept = std::exp(-passed / memory);
            bytes_ = bytes_ * kept + static_cast<double>(fresh);
            time_ = time_ * kept + passed;
        }
    }

    [[nodiscard]] std::int64_t bytes_within_horizon() const {
        return static_cast<std::int64_t>(bytes_ * (horizon / std::max(time_, Seconds(1))));
    }

private:
    using Seconds = std::chrono::duration<double>;
    static constexpr Seconds memory{30};

    /// Both fade with their age.
    double bytes_ = 0;
    Seconds time_{};
    std::int64_t received_ = 0;
    std::optional<Instant> counted_at_;
};

} // namespace quid::p2p
