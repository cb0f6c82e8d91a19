#include "quid/p2p/plugin/running_clock.hpp"

#include "quid/base/uptime.hpp"

namespace quid::p2p {

Instant running_clock() {
    // So that a time which was never set is long ago, also just after the machine has started.
    constexpr auto origin = Instant(std::chrono::years(10));
    return origin + std::chrono::floor<Duration>(Uptime::now().time_since_epoch());
}

} // namespace quid::p2p
