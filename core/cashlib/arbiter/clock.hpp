// The arbiter's time runs only while it can judge, so that an outage uses up nobody's window.
#pragma once

#include "quid/base/time.hpp"

#include <algorithm>

namespace quid::arbiter {

/// One process's count of the arbiter's time. It is given a monotonic time, whose start does not matter.
///
/// It may be ahead of the store, which has every time that was signed or decided by. So a crash loses only time that
/// nobody has heard of.
class Clock {
public:
    /// A server ticks once a second. A longer gap than this was a suspend or a stall.
    static constexpr Duration usual_longest_step = std::chrono::seconds(3);

    /// `start` is the stored time or, for a new store, the calendar's.
    Clock(Instant monotonic, Instant start, Duration longest_step = usual_longest_step)
        : ticked_(monotonic), time_(start), longest_step_(longest_step) {}

    [[nodiscard]] Instant now(Instant monotonic) const {
        return time_ + std::clamp(monotonic - ticked_, Duration(), longest_step_);
    }

    /// The arbiter is up. Another process may have stored a later time, which must have been read before `monotonic`.
    Instant tick(Instant monotonic, Instant stored = {}) {
        time_ = std::max(now(monotonic), stored);
        ticked_ = monotonic;
        return time_;
    }

    /// None of the time since the last tick counts.
    void skip_to(Instant monotonic) { ticked_ = monotonic; }

private:
    Instant ticked_;
    Instant time_;
    Duration longest_step_;
};

} // namespace quid::arbiter
