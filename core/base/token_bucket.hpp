#pragma once

#include <algorithm>
#include <cstdint>

namespace quid {

/// Holds `burst` tokens, and gains one for each `interval` that passes. `Time` is a time point of any clock.
template <class Time>
class TokenBucket {
public:
    using Interval = typename Time::duration;

    constexpr TokenBucket(std::int64_t burst, Interval interval) : burst_(burst), interval_(interval) {}

    /// Takes all or nothing.
    [[nodiscard]] bool take(Time now, std::size_t tokens = 1) {
        auto const full_at = full_at_after(now, tokens);
        if (full_at > now + burst_ * interval_) {
            return false;
        }
        full_at_ = full_at;
        return true;
    }
    /// For a cost that is known only afterwards. What the bucket lacks is a debt, which later tokens repay.
    void charge(Time now, std::size_t tokens) { full_at_ = full_at_after(now, tokens); }
    void give_back(std::int64_t tokens) { full_at_ -= tokens * interval_; }

    [[nodiscard]] bool is_full(Time now) const { return full_at_ <= now; }
    [[nodiscard]] bool is_empty(Time now) const { return full_at_ >= now + burst_ * interval_; }

private:
    [[nodiscard]] Time full_at_after(Time now, std::size_t tokens) const {
        return std::max(full_at_, now) + static_cast<std::int64_t>(tokens) * interval_;
    }

    std::int64_t burst_;
    Interval interval_;
    Time full_at_;
};

} // namespace quid
