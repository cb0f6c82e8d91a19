#pragma once

#include "quid/base/time.hpp"

#include <algorithm>

namespace quid::p2p {

/// Allows `burst` uses at once, and one more for each `interval` that passes.
class Ration {
public:
    constexpr Ration(int burst, Duration interval) : burst_(burst), interval_(interval) {}

    [[nodiscard]] bool take(Instant now) {
        if (repaid_ > now + (burst_ - 1) * interval_) {
            return false;
        }
        repaid_ = std::max(repaid_, now) + interval_;
        return true;
    }
    void give_back(int uses) { repaid_ -= uses * interval_; }
    [[nodiscard]] bool is_full(Instant now) const { return repaid_ <= now; }

private:
    int burst_;
    Duration interval_;
    Instant repaid_;
};

} // namespace quid::p2p
