#pragma once

#include "quid/base/time.hpp"

#include <algorithm>

namespace quid::p2p {

/// Allows `burst` uses at once, and one more for each `interval` that passes.
class Ration {
public:
    constexpr Ration(int burst, Duration interval) : burst_(burst), interval_(interval) {}

    [[nodiscard]] bool allows(Instant now) const { return repaid_ <= now + (burst_ - 1) * interval_; }
    void use(Instant now) { repaid_ = std::max(repaid_, now) + interval_; }
    /// Uses one if that is allowed.
    [[nodiscard]] bool take(Instant now) {
        bool const is_allowed = allows(now);
        if (is_allowed) {
            use(now);
        }
        return is_allowed;
    }
    void give_back(int uses) { repaid_ -= uses * interval_; }
    [[nodiscard]] bool is_full(Instant now) const { return repaid_ <= now; }

private:
    int burst_;
    Duration interval_;
    Instant repaid_;
};

} // namespace quid::p2p
