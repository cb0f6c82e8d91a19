#include "quid/daemon/services/arbiter_time.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {
namespace {

/// Each new time that a request sees is a durable write. Requests within one step share it.
using ArbiterStep = std::chrono::duration<std::int64_t, std::ratio<1, 4>>;
/// An arbiter that nobody asks writes no more often than this.
constexpr Duration idle_write_interval = std::chrono::minutes(1);

Instant monotonic_instant() {
    return Instant(std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now().time_since_epoch()));
}

/// A new store starts at the calendar's date.
Instant time_stored_by(arbiter::Arbiter& arbiter) {
    return arbiter.stored_time().value_or(wall_clock());
}

} // namespace

ArbiterTime::ArbiterTime(Stores& stores, Check can_judge)
    : stores_(stores), can_judge_(std::move(can_judge)),
      gap_(stores.use([](OpenStores const& open) { return open.arbiter->last_gap(); })),
      stored_(stores.use([](OpenStores const& open) { return time_stored_by(*open.arbiter); })) {}

Instant ArbiterTime::now(arbiter::Arbiter& arbiter) {
    arbiter.waits_for_wallets(monotonic_instant(), wall_clock());
    std::scoped_lock const lock(mutex_);
    return clock_ ? std::chrono::floor<ArbiterStep>(clock_->now(monotonic_instant())) : stored_;
}

bool ArbiterTime::runs() {
    std::scoped_lock const lock(mutex_);
    return clock_.has_value() || (is_waiting_ && obstacle_.empty());
}

bool ArbiterTime::is_counting() {
    std::scoped_lock const lock(mutex_);
    return clock_.has_value();
}

void ArbiterTime::tick() {
    try {
        stores_.use([this](OpenStores const& open) {
            keep_time(*open.arbiter);
            return true;
        });
    } catch (std::exception const& error) {
        stop(error.what());
    }
}

void ArbiterTime::keep_time(arbiter::Arbiter& arbiter) {
    if (auto const gap = arbiter.last_gap(); std::exchange(gap_, gap) != gap && gap) {
        spdlog::warn("A member has shown that the arbiter's store is an older copy. The arbiter has moved its clock "
                     "ahead, and has given up the disputes of all earlier trades");
    }
    auto const stored = time_stored_by(arbiter);
    auto const ready = can_judge_(arbiter);
    bool const waits = arbiter.waits_for_wallets(monotonic_instant(), wall_clock());
    std::unique_lock lock(mutex_);
    stored_ = stored;
    if (!ready) {
        lock.unlock();
        stop(ready.error().message);
        return;
    }
    if (waits) {
        clock_.reset();
        if (!std::exchange(is_waiting_, true)) {
            spdlog::info("The arbiter's store is a backup, or has not been served lately. Disputes wait until members' "
                         "wallets have had time to say whether it lacks anything");
        }
        return;
    }
    bool const was_running = clock_.has_value();
    // A time that is new to the store makes sure that it can be written.
    auto const time = was_running ? clock_->tick(monotonic_instant(), stored) : stored + Duration(1);
    if (was_running && time < last_write_ + idle_write_interval) {
        return;
    }
    lock.unlock();
    arbiter.store_time(time, wall_clock());
    lock.lock();
    last_write_ = time;
    if (!was_running) {
        clock_.emplace(monotonic_instant(), time);
        bool const was_waiting = std::exchange(is_waiting_, false);
        if (!std::exchange(obstacle_, {}).empty() || was_waiting) {
            spdlog::info("The arbiter's clock runs again");
        }
    }
}

void ArbiterTime::stop(std::string const& why) {
    std::scoped_lock const lock(mutex_);
    clock_.reset();
    if (std::exchange(obstacle_, why) != why) {
        spdlog::error("The arbiter's clock stands still, so that no deadline passes: {}", why);
    }
}

} // namespace quid::services
