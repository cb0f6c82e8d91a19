#include "quid/daemon/services/server_health.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

/// About what the largest deposit writes.
constexpr std::size_t large_trial_bytes = 1 << 20;

} // namespace

http::Response StoreHealth::check() {
    auto const read = attempt([this] {
        return stores_.use([](OpenStores const& open) {
            if (open.bank) {
                std::ignore = open.bank->parameters();
            }
            if (open.arbiter) {
                std::ignore = open.arbiter->knows({});
            }
            return Result<>();
        });
    });
    auto const outcome = read ? check_writing() : read;
    if (outcome) {
        return http::plain_text(200, "ok");
    }
    spdlog::warn("The health check failed: {}", outcome.error().message);
    return http::plain_text(503, read ? "the stores cannot be written; the log says why"
                                      : "the stores do not answer; the log says why");
}

Result<> StoreHealth::check_writing() {
    std::scoped_lock const lock(mutex_);
    if (std::chrono::steady_clock::now() >= next_write_ || (is_suspect_ && !last_was_large_)) {
        last_was_large_ = is_suspect_.exchange(false) || !last_outcome_;
        last_outcome_ =
            attempt([this] { return stores_.folder().try_writing(last_was_large_ ? large_trial_bytes : 1); });
        next_write_ = std::chrono::steady_clock::now() + interval_;
    }
    return last_outcome_;
}

} // namespace quid::services
