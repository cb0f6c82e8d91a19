#pragma once

#include "quid/base/time.hpp"
#include "quid/cashlib/values.hpp"

#include <algorithm>
#include <vector>

namespace quid::sim::economy {

/// Credits, with the times at which they came. They are added in the order of time.
class Tally {
public:
    void add(Instant time, Credits amount) { sums_.push_back({time, total() + amount}); }

    [[nodiscard]] Credits total() const { return sums_.empty() ? Credits{} : sums_.back().sum; }
    /// What came later than `time`.
    [[nodiscard]] Credits after(Instant time) const {
        auto const later = std::ranges::upper_bound(sums_, time, {}, &Sum::time);
        return total() - (later == sums_.begin() ? Credits{} : std::prev(later)->sum);
    }

private:
    struct Sum {
        Instant time;
        Credits sum;
    };

    std::vector<Sum> sums_;
};

} // namespace quid::sim::economy
