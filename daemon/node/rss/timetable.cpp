#include "quid/daemon/node/rss/timetable.hpp"

#include <utility>

namespace quid::node::rss {

void Timetable::ask_for(std::int64_t feed) {
    std::scoped_lock const lock(mutex_);
    turns_[feed].is_asked_for = true;
}

void Timetable::drop(std::int64_t feed) {
    std::scoped_lock const lock(mutex_);
    turns_.erase(feed);
}

std::optional<std::int64_t> Timetable::begin_reading(Time now, Duration interval) {
    constexpr int most_doublings = 16;
    std::scoped_lock const lock(mutex_);
    std::optional<std::int64_t> next;
    for (auto const& [feed, turn] : turns_) {
        Duration const retry =
            turn.failures == 0 ? interval : std::chrono::minutes(1U << std::min(turn.failures - 1, most_doublings));
        bool const is_due = turn.is_asked_for || now - turn.begun >= std::min(interval, retry);
        if (is_due && (!next || turn.begun < turns_.at(*next).begun)) {
            next = feed;
        }
    }
    if (next) {
        auto& turn = turns_.at(*next);
        turn = {.is_under_way = true, .begun = now, .failures = turn.failures};
    }
    return next;
}

void Timetable::end_reading(std::int64_t feed, bool has_worked) {
    std::scoped_lock const lock(mutex_);
    if (auto const found = turns_.find(feed); found != turns_.end()) {
        found->second.is_under_way = false;
        found->second.failures = has_worked ? 0 : found->second.failures + 1;
    }
}

void Timetable::ask_for_review() {
    std::scoped_lock const lock(mutex_);
    review_.is_asked_for = true;
}

bool Timetable::begin_review() {
    std::scoped_lock const lock(mutex_);
    review_.is_under_way = std::exchange(review_.is_asked_for, false);
    return review_.is_under_way;
}

void Timetable::end_review() {
    std::scoped_lock const lock(mutex_);
    review_.is_under_way = false;
}

bool Timetable::is_busy(std::int64_t feed) const {
    std::scoped_lock const lock(mutex_);
    auto const found = turns_.find(feed);
    return found != turns_.end() &&
           (found->second.is_asked_for || found->second.is_under_way || review_.is_asked_for || review_.is_under_way);
}

} // namespace quid::node::rss
