#pragma once

#include <chrono>

namespace quid {

using Duration = std::chrono::milliseconds;
/// Wall-clock time, because deadlines are shared with other machines and outlive the process.
using Instant = std::chrono::sys_time<Duration>;

/// For drivers only: rules are given the time.
[[nodiscard]] inline Instant wall_clock() {
    return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
}

} // namespace quid
