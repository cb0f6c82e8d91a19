#pragma once

#include <functional>
#include <mutex>

namespace quid::http {

/// Lets an answer go that a server holds back. It rings once. Safe to share between threads.
class Bell {
public:
    void ring();
    /// For the server. `listener` runs under the bell's lock, at once if it has rung. An empty one ends the listening.
    void listen(std::function<void()> listener);

private:
    std::mutex mutex_;
    bool has_rung_ = false;
    std::function<void()> listener_;
};

} // namespace quid::http
