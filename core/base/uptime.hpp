#pragma once

#include <chrono>
#include <ctime>

namespace quid {

/// A clock of the time since the machine started, with its sleep. Setting the machine's clock does not move it.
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

} // namespace quid
