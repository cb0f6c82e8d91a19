#include "quid/p2p/plugin/running_clock.hpp"

#include <ctime>

namespace quid::p2p {

Instant running_clock() {
    // So that a time which was never set is long ago, also just after the machine has started.
    constexpr auto origin = Instant(std::chrono::years(10));
    timespec since_boot{};
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    return origin + std::chrono::seconds(since_boot.tv_sec) +
           std::chrono::floor<Duration>(std::chrono::nanoseconds(since_boot.tv_nsec));
}

} // namespace quid::p2p
