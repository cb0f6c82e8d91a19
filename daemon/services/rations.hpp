// What one client may take of a server. A client is an IPv4 address or an IPv6 /64. Both classes are safe to share
// between threads.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace quid::services {

/// Each use puts a client in debt by some time, and the debt runs off as time passes.
class TimeRation {
public:
    using Clock = std::chrono::steady_clock;

    explicit TimeRation(Clock::duration most_debt) : most_debt_(most_debt) {}

    [[nodiscard]] bool allows(Clock::time_point now, std::string const& client);
    void charge(Clock::time_point now, std::string const& client, Clock::duration cost);

private:
    Clock::duration most_debt_;
    std::mutex mutex_;
    std::map<std::string, Clock::time_point> in_debt_until_;
    std::size_t sweep_at_ = 0;
};

/// Memory for the requests under way. It must outlive its leases.
class MemoryRation {
public:
    MemoryRation(std::size_t per_client, std::size_t total) : per_client_(per_client), total_(total) {}

    /// Null if the bytes are not to be had now. They come back when the lease goes.
    [[nodiscard]] std::shared_ptr<void> lease(std::string const& client, std::size_t bytes);

private:
    std::size_t per_client_;
    std::size_t total_;
    std::mutex mutex_;
    std::map<std::string, std::size_t> leased_to_;
    std::size_t leased_ = 0;
};

} // namespace quid::services
