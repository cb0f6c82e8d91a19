#include "quid/daemon/services/time_ration.hpp"

namespace quid::services {

bool TimeRation::allows(Clock::time_point now, std::string const& client) {
    std::scoped_lock const lock(mutex_);
    auto const bucket = buckets_.find(client);
    return bucket == buckets_.end() || !bucket->second.is_empty(now);
}

void TimeRation::charge(Clock::time_point now, std::string const& client, Clock::duration cost) {
    std::scoped_lock const lock(mutex_);
    // Sweeping whenever the table has doubled keeps it in proportion to the clients in debt.
    if (buckets_.size() >= sweep_at_) {
        std::erase_if(buckets_, [&](auto const& entry) { return entry.second.is_full(now); });
        sweep_at_ = 2 * buckets_.size() + 1;
    }
    buckets_.try_emplace(client, most_debt_.count(), Clock::duration(1)).first->second.charge(now, cost.count());
}

void TimeRation::forgive(std::string const& client) {
    std::scoped_lock const lock(mutex_);
    buckets_.erase(client);
}

} // namespace quid::services
