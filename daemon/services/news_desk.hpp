#pragma once

#include "quid/base/token_bucket.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/services/news_messages.hpp"

#include <deque>
#include <mutex>

namespace quid::services {

/// Holds the answers to members who wait for news. Each edition costs every member two requests, so they are rationed.
/// It reads no clock and no store, and is safe to share between threads.
class NewsDesk {
public:
    using Time = std::chrono::steady_clock::time_point;
    /// After so many in a row, each part has one new edition in an interval.
    static constexpr int editions_in_a_row = 20;
    static constexpr Duration edition_interval = std::chrono::minutes(5);
    /// So many members are told at each tick. All at once, they would all be at the door at once.
    static constexpr std::size_t told_at_once = 100;

    explicit NewsDesk(Editions const& first) : current_(first) {}

    [[nodiscard]] http::Response answer(NewsWish const& wish);
    /// Call it four times a second, with how things stand.
    void tick(Time now, Editions const& latest);

private:
    std::mutex mutex_;
    Editions current_;
    TokenBucket<Time> bank_ration_{editions_in_a_row, edition_interval};
    TokenBucket<Time> arbiter_ration_{editions_in_a_row, edition_interval};
    /// The HTTP server owns each, for as long as it holds the answer. The first `due_` wait for an older edition.
    std::deque<std::weak_ptr<http::Bell>> bells_;
    std::size_t due_ = 0;
    std::size_t tidy_at_ = 0;
};

} // namespace quid::services
