#include "quid/simnet/engine/clock.hpp"

namespace quid::sim {

bool Clock::step(Instant limit) {
    if (events_.empty() || events_.begin()->first > limit) {
        now_ = std::max(now_, limit);
        return false;
    }
    auto const due = events_.extract(events_.begin());
    now_ = due.key();
    for (auto const& event : due.mapped()) {
        event();
    }
    return true;
}

void Alarm::ring_by(Instant time) {
    time = std::max(time, clock_.now());
    if (time >= due_) {
        return;
    }
    due_ = time;
    clock_.at(time, [this] {
        if (due_ == clock_.now()) {
            due_ = Instant::max();
            ring_();
        }
    });
}

} // namespace quid::sim
