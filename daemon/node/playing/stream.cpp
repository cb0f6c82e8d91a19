#include "quid/daemon/node/playing/stream.hpp"

#include <utility>

namespace quid::node {

Stream::Part Stream::next() {
    std::scoped_lock const lock(mutex_);
    if (!chunk_.empty()) {
        on_news_();
        return {std::exchange(chunk_, {})};
    }
    bell_ = has_failed_ ? nullptr : std::make_shared<http::Bell>();
    return {.bell = bell_};
}

std::int64_t Stream::position() const {
    std::scoped_lock const lock(mutex_);
    return position_;
}

bool Stream::wants_a_chunk() const {
    std::scoped_lock const lock(mutex_);
    return chunk_.empty() && !is_being_read_ && !has_failed_ && position_ < range_.end;
}

void Stream::begin_reading() {
    std::scoped_lock const lock(mutex_);
    is_being_read_ = true;
}

void Stream::end_reading(std::string chunk) {
    std::unique_lock lock(mutex_);
    is_being_read_ = false;
    position_ += std::ssize(chunk);
    chunk_ = std::move(chunk);
    ring(std::move(lock));
}

void Stream::fail() {
    std::unique_lock lock(mutex_);
    has_failed_ = true;
    ring(std::move(lock));
}

void Stream::ring(std::unique_lock<std::mutex> lock) {
    auto const bell = std::exchange(bell_, nullptr);
    lock.unlock();
    if (bell) {
        bell->ring();
    }
}

} // namespace quid::node
