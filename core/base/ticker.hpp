#pragma once

#include "quid/base/time.hpp"

#include <condition_variable>
#include <functional>
#include <thread>

namespace quid {

/// Calls `work` after each pause, until the thread is destroyed.
[[nodiscard]] inline std::jthread repeat(Duration pause, std::function<void()> work) {
    return std::jthread([pause, work = std::move(work)](std::stop_token const& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleep;
        while (!sleep.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
            work();
        }
    });
}

} // namespace quid
