#include "quid/daemon/services/time_ration.hpp"

namespace quid::services {

bool TimeRation::allows(Clock::time_point now, std::string const& client) {
    std::scoped_lock const lock(mutex_);
    auto const debt = in_debt_until_.find(client);
    return debt == in_debt_until_.end() || debt->second < now + most_debt_;
}

void TimeRation::charge(Clock::time_point now, std::string const& client, Clock::duration cost) {
    std::scoped_lock const lock(mutex_);
    // Sweeping whenever the table has doubled keeps it in proportion to the clients in debt.
    if (in_debt_until_.size() >= sweep_at_) {
        std::erase_if(in_debt_until_, [&](auto const& debt) { return debt.second <= now; });
        sweep_at_ = 2 * in_debt_until_.size() + 1;
    }
    auto& until = in_debt_until_[client];
    until = std::max(until, now) + cost;
}

void TimeRation::forgive(std::string const& client) {
    std::scoped_lock const lock(mutex_);
    in_debt_until_.erase(client);
}

} // namespace quid::services
