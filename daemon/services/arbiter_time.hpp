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

    /// For a request to `arbiter`, which first looks whether it must wait for the wallets.
    [[nodiscard]] Instant now(arbiter::Arbiter& arbiter);
    /// Also true while it only waits for the wallets, which needs no operator.
    [[nodiscard]] bool runs();

    [[nodiscard]] bool is_counting();
    /// Call it every second, from one thread.
    void tick();
    /// For a store that has failed. The time since the last write does not count, since the store may have been failing
    /// all along, and the clock stands until a write works.
    void stop(std::string const& why);

private:
    void keep_time(arbiter::Arbiter& arbiter);

    Stores& stores_;
    Check can_judge_;
    /// The last one that the log has told of, or that was there at the start.
    std::optional<community::ClaimsGap> gap_;
    std::mutex mutex_;
    /// Nothing while it stands.
    std::optional<arbiter::Clock> clock_;
    /// As last seen.
    Instant stored_;
    Instant last_write_;
    std::string obstacle_;
    bool is_waiting_ = false;
};

} // namespace quid::services
