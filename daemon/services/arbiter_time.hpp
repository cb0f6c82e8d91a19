#pragma once

#include "quid/cashlib/arbiter/clock.hpp"
#include "quid/daemon/services/stores.hpp"

namespace quid::services {

/// A server's count of the arbiter's time, which runs only while nothing keeps the arbiter from judging. Safe to share
/// between threads.
class ArbiterTime {
public:
    /// Says why the arbiter cannot judge, and what its operator should do.
    using Check = std::function<Result<>(arbiter::Arbiter&)>;

    /// The clock stands until the first tick.
    ArbiterTime(Stores& stores, Check can_judge);

    [[nodiscard]] Instant now();
    [[nodiscard]] bool runs();

    /// Call it every second, from one thread.
    void tick();
    /// For a store that has failed. The time since the last write does not count, since the store may have been failing
    /// all along, and the clock stands until a write works.
    void stop(std::string const& why);

private:
    void keep_time(arbiter::Arbiter& arbiter);

    Stores& stores_;
    Check can_judge_;
    std::mutex mutex_;
    /// Nothing while it stands.
    std::optional<arbiter::Clock> clock_;
    /// As last seen.
    Instant stored_;
    Instant last_write_;
    std::string obstacle_;
};

} // namespace quid::services
