#pragma once

#include "quid/base/files.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace quid::bench {

/// Carries one TCP connection on loopback as a real link would: at a speed, with a delay, and with a short queue.
class SlowLink {
public:
    SlowLink(std::uint16_t target_port, double bytes_per_second, std::chrono::milliseconds round_trip);
    ~SlowLink();

    [[nodiscard]] std::uint16_t port() const { return port_; }
    /// In both directions.
    [[nodiscard]] std::int64_t bytes_carried() const { return bytes_carried_; }
    [[nodiscard]] std::chrono::steady_clock::time_point connected() const { return connected_; }

private:
    void carry(int from, int to);

    double bytes_per_second_;
    std::chrono::milliseconds one_way_;
    std::uint16_t port_;
    Descriptor listener_;
    std::atomic<std::chrono::steady_clock::time_point> connected_;
    std::atomic<std::int64_t> bytes_carried_ = 0;
    std::atomic<bool> is_closing_ = false;
    std::thread thread_;
};

} // namespace quid::bench
