#include "quid/daemon/services/rations.hpp"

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

std::shared_ptr<void> MemoryRation::lease(std::string const& client, std::size_t bytes) {
    {
        std::scoped_lock const lock(mutex_);
        auto const held = leased_to_.find(client);
        if (leased_ + bytes > total_ || (held == leased_to_.end() ? 0 : held->second) + bytes > per_client_) {
            return nullptr;
        }
        leased_ += bytes;
        leased_to_[client] += bytes;
    }
    return {this, [this, client, bytes](void* /*ration*/) {
                std::scoped_lock const lock(mutex_);
                leased_ -= bytes;
                leased_to_[client] -= bytes;
                if (leased_to_[client] == 0) {
                    leased_to_.erase(client);
                }
            }};
}

} // namespace quid::services
