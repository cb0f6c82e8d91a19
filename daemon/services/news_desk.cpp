#include "quid/daemon/services/news_desk.hpp"

#include "quid/base/random.hpp"
#include "quid/daemon/http/bell.hpp"
#include "quid/daemon/services/replies.hpp"

#include <random>

namespace quid::services {

http::Response NewsDesk::answer(NewsWish const& wish) {
    std::scoped_lock const lock(mutex_);
    auto response = binary_response(encode(current_));
    if (wish.known != current_) {
        return response;
    }
    response.bell = std::make_shared<http::Bell>();
    // Members who came together, as after a restart, drift apart.
    SecureGenerator generator;
    response.longest_hold = longest_wait_for_news - Duration(std::uniform_int_distribution<int>(0, 30'000)(generator));
    if (bells_.size() >= tidy_at_) {
        auto const has_left = [](std::weak_ptr<http::Bell> const& bell) { return bell.expired(); };
        bells_.erase(std::remove_if(bells_.begin() + static_cast<std::ptrdiff_t>(due_), bells_.end(), has_left),
                     bells_.end());
        tidy_at_ = 2 * bells_.size() + told_at_once;
    }
    bells_.emplace_back(response.bell);
    return response;
}

void NewsDesk::tick(Time now, Editions const& latest) {
    std::scoped_lock const lock(mutex_);
    auto const before = current_;
    if (latest.bank != current_.bank && bank_ration_.take(now)) {
        current_.bank = latest.bank;
    }
    if (latest.arbiter != current_.arbiter && arbiter_ration_.take(now)) {
        current_.arbiter = latest.arbiter;
    }
    due_ = current_ != before ? bells_.size() : due_;
    for (std::size_t told = 0; due_ > 0 && told < told_at_once; --due_) {
        if (auto const bell = bells_.front().lock()) {
            bell->ring(std::string(as_text(encode(current_))));
            ++told;
        }
        bells_.pop_front();
    }
}

} // namespace quid::services
