#pragma once

#include <libtorrent/torrent_handle.hpp>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <variant>

namespace quid::node {

struct Torrent;

/// Where libtorrent's thread and the drives' threads leave their news. They never wait for the library's lock.
class Inbox {
public:
    struct News {
        /// By id or by handle. News of a torrent that is gone is dropped.
        std::variant<std::int64_t, lt::torrent_handle> about;
        std::function<void(Torrent&)> take_in;
    };

    void post(News news) {
        std::scoped_lock const lock(mutex_);
        news_.push_back(std::move(news));
        has_news_.notify_one();
    }
    [[nodiscard]] std::vector<News> take() {
        std::scoped_lock const lock(mutex_);
        return std::exchange(news_, {});
    }
    void wait_until(std::chrono::steady_clock::time_point deadline, std::stop_token const& stop) {
        std::unique_lock lock(mutex_);
        has_news_.wait_until(lock, stop, deadline, [&] { return !news_.empty(); });
    }

private:
    std::mutex mutex_;
    std::condition_variable_any has_news_;
    std::vector<News> news_;
};

} // namespace quid::node
