#pragma once

#include "quid/base/time.hpp"

#include <functional>
#include <map>
#include <utility>
#include <vector>

namespace quid::sim {

/// Virtual time. Events of one millisecond run in the order in which they were added.
class Clock {
public:
    using Event = std::function<void()>;
    /// Any date would do. It is a midnight, so that a scenario's days are calendar days.
    static constexpr Instant start{std::chrono::days(20'000)};

    [[nodiscard]] Instant now() const { return now_; }
    [[nodiscard]] Duration elapsed() const { return now_ - start; }

    /// A time that has passed counts as now.
    void at(Instant time, Event event) { events_[std::max(time, now_)].push_back(std::move(event)); }
    void after(Duration delay, Event event) { at(now_ + delay, std::move(event)); }

    /// Runs the events of the next millisecond that has any. If none is due by `limit`, moves there and returns false.
    bool step(Instant limit);
    void clear() { events_.clear(); }

private:
    Instant now_ = start;
    std::map<Instant, std::vector<Event>> events_;
};

/// Rings once, at the earliest time that it was set for. It must outlive the clock's events.
class Alarm {
public:
    Alarm(Clock& clock, Clock::Event ring) : clock_(clock), ring_(std::move(ring)) {}
    Alarm(Alarm const&) = delete;
    Alarm& operator=(Alarm const&) = delete;

    void ring_by(Instant time);

private:
    Clock& clock_;
    Clock::Event ring_;
    Instant due_ = Instant::max();
};

[[nodiscard]] inline double seconds_in(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

/// The sum over time of a rate that changes in steps.
class Integral {
public:
    void change_rate(Instant now, double by) {
        sum_ = until(now);
        since_ = now;
        rate_ += by;
    }
    [[nodiscard]] double rate() const { return rate_; }
    [[nodiscard]] double until(Instant now) const { return sum_ + rate_ * seconds_in(now - since_); }

private:
    double sum_ = 0;
    /// Per second.
    double rate_ = 0;
    Instant since_ = Clock::start;
};

} // namespace quid::sim
