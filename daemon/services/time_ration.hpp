#pragma once

#include "quid/base/token_bucket.hpp"

#include <chrono>
#include <map>
#include <mutex>
#include <string>

namespace quid::services {

/// Each use puts a client in debt by some time, and the debt runs off as time passes. Safe to share between threads.
class TimeRation {
public:
    using Clock = std::chrono::steady_clock;

    explicit TimeRation(Clock::duration most_debt) : most_debt_(most_debt) {}

    [[nodiscard]] bool allows(Clock::time_point now, std::string const& client);
    void charge(Clock::time_point now, std::string const& client, Clock::duration cost);
    void forgive(std::string const& client);

private:
    Clock::duration most_debt_;
    std::mutex mutex_;
    /// A token is one tick of the clock.
    std::map<std::string, TokenBucket<Clock::time_point>> buckets_;
    std::size_t sweep_at_ = 0;
};

} // namespace quid::services
