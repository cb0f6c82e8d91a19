#include "quid/daemon/http/bell.hpp"

#include <utility>

namespace quid::http {

void Bell::ring(std::optional<std::string> body) {
    std::scoped_lock const lock(mutex_);
    body_ = std::move(body);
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

std::optional<std::string> Bell::take_body() {
    std::scoped_lock const lock(mutex_);
    return std::exchange(body_, std::nullopt);
}

} // namespace quid::http
