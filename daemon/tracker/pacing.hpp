// The tracker and its client measure only lengths of time, so neither minds how a machine's clock is set.
#pragma once

#include "quid/base/time.hpp"

#include <algorithm>
#include <cstdint>
#include <ctime>

namespace quid::tracker {

/// Since the machine started, with its sleep.
struct Uptime {
    using duration = std::chrono::microseconds;
    using time_point = std::chrono::time_point<Uptime, duration>;

    /// For drivers only: rules are given the time.
    [[nodiscard]] static time_point now() {
        timespec time{};
        clock_gettime(CLOCK_BOOTTIME, &time);
        return time_point(std::chrono::seconds(time.tv_sec) + duration(time.tv_nsec / 1000));
    }
};

using Moment = Uptime::time_point;

/// So many at once, and then one in each interval.
class Allowance {
public:
    Allowance(std::int64_t burst, Uptime::duration interval) : burst_(burst), interval_(interval) {}

    /// Takes all or nothing.
    [[nodiscard]] bool take(Moment now, std::size_t amount = 1) {
        auto const full_at = std::max(full_at_, now) + interval_ * static_cast<std::int64_t>(amount);
        bool const suffices = full_at <= now + interval_ * burst_;
        full_at_ = suffices ? full_at : full_at_;
        return suffices;
    }
    [[nodiscard]] bool is_full(Moment now) const { return full_at_ <= now; }

private:
    std::int64_t burst_;
    Uptime::duration interval_;
    Moment full_at_;
};

} // namespace quid::tracker
