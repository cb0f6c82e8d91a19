// When each feed is read, and when the rules go through the items that wait.
#pragma once

#include "quid/base/time.hpp"

#include <map>
#include <mutex>
#include <optional>

namespace quid::node::rss {

/// Any thread may use it.
class Timetable {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// Enters the feed, to be read at once.
    void ask_for(std::int64_t feed);
    void drop(std::int64_t feed);
    /// The feed that has waited longest of those that are due. It is busy until `end_reading`.
    [[nodiscard]] std::optional<std::int64_t> begin_reading(Time now, Duration interval);
    /// After a failure the next try comes sooner: in a minute, and then in twice as long each time.
    void end_reading(std::int64_t feed, bool has_worked);

    void ask_for_review();
    [[nodiscard]] bool begin_review();
    void end_review();

    [[nodiscard]] bool is_busy(std::int64_t feed) const;

private:
    struct Turn {
        bool is_asked_for = false;
        bool is_under_way = false;
        Time begun;
        int failures = 0;
    };

    mutable std::mutex mutex_;
    std::map<std::int64_t, Turn> turns_;
    Turn review_;
};

} // namespace quid::node::rss
