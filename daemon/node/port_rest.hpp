// When to close the peer port because libtorrent cannot accept on it, and when to open it again.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace quid::node {

/// Without a free descriptor libtorrent tries to accept again at once, for ever. After any other failure it never
/// tries again. Closing the port for a while ends both.
class PortRest {
public:
    using Clock = std::chrono::steady_clock;

    /// Returns whether this failure closes the port.
    bool begin(Clock::time_point now) {
        if (resting_) {
            return false;
        }
        // Each opening announces all torrents again, so a lasting shortage gets longer rests.
        length_ = now < ends_ + longest ? std::min(2 * length_, longest) : shortest;
        ends_ = now + length_;
        return resting_ = true;
    }

    /// Returns whether the port opens now.
    bool end_if_due(Clock::time_point now) { return now >= ends_ && std::exchange(resting_, false); }

    [[nodiscard]] bool is_resting() const { return resting_; }

private:
    static constexpr std::chrono::seconds shortest{2};
    static constexpr std::chrono::seconds longest{60};

    bool resting_ = false;
    std::chrono::seconds length_ = shortest;
    Clock::time_point ends_ = Clock::time_point::min();
};

} // namespace quid::node
