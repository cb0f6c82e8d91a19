#pragma once

#include "quid/base/time.hpp"
#include "quid/base/token_bucket.hpp"

#include <map>
#include <string>

namespace quid::p2p {

/// Limits the proofs that strangers can cost us, by address. A valid pass gives its turn back, so members behind one
/// address are never held up by each other, and only briefly by a stranger there.
class Doorway {
public:
    /// Whether we may exchange passes with a connection from there now.
    [[nodiscard]] bool admits(Instant now, std::string const& address) {
        return rations_.try_emplace(address, burst, interval).first->second.take(now);
    }
    void pass_was_valid(std::string const& address) {
        if (auto const found = rations_.find(address); found != rations_.end()) {
            found->second.give_back(1);
        }
    }
    void forget_idle(Instant now) {
        std::erase_if(rations_, [&](auto const& entry) { return entry.second.is_full(now); });
    }

private:
    static constexpr int burst = 32;
    static constexpr Duration interval{500};

    std::map<std::string, TokenBucket<Instant>> rations_;
};

} // namespace quid::p2p
