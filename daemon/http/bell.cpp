#include "quid/daemon/http/bell.hpp"

#include <utility>

namespace quid::http {

void Bell::ring() {
    std::scoped_lock const lock(mutex_);
    if (!std::exchange(has_rung_, true) && listener_) {
        listener_();
    }
}

void Bell::listen(std::function<void()> listener) {
    std::scoped_lock const lock(mutex_);
    listener_ = std::move(listener);
    if (has_rung_ && listener_) {
        listener_();
    }
}

} // namespace quid::http
