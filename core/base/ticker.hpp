#pragma once

#include "quid/base/time.hpp"

#include <condition_variable>
#include <functional>
#include <thread>

namespace quid {

/// Calls `work` after each pause, until the thread is destroyed. If `work` returns a time, that is the next pause.
template <class Work>
[[nodiscard]] std::jthread repeat(Duration pause, Work work) {
    return std::jthread([pause, work = std::move(work)](std::stop_token const& stop) mutable {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleep;
        while (!sleep.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
            if constexpr (std::is_same_v<decltype(work()), Duration>) {
                pause = work();
            } else {
                work();
            }
        }
    });
}

/// The pause of work that the user has not switched on. Waking a thread is most of what an idle daemon costs.
constexpr Duration idle_pause = std::chrono::seconds(2);

} // namespace quid
