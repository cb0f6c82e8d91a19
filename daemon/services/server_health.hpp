#pragma once

#include "quid/daemon/http/message.hpp"
#include "quid/daemon/services/stores.hpp"

#include <atomic>

namespace quid::services {

/// Finds out whether a server's stores can be read and written. Safe to share between threads.
class StoreHealth {
public:
    /// However often it is asked, it tries at most one small and one large write in each `interval`.
    StoreHealth(Stores& stores, Duration interval) : stores_(stores), interval_(interval) {}

    /// 200 or 503.
    [[nodiscard]] http::Response check();
    /// A full disk can have room for a small write and none for a deposit. So after a failure, only a large one counts.
    void note_failure() { is_suspect_ = true; }

private:
    [[nodiscard]] Result<> check_writing();

    Stores& stores_;
    Duration interval_;
    std::atomic<bool> is_suspect_ = false;
    std::mutex mutex_;
    Result<> last_outcome_;
    bool last_was_large_ = false;
    std::chrono::steady_clock::time_point next_write_;
};

} // namespace quid::services
