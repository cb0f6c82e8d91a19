#pragma once

#include <stop_token>

namespace quid::services {

/// Unwinds a long computation from its progress callback.
struct Stopping {
    static void check(std::stop_token const& stop) {
        if (stop.stop_requested()) {
            throw Stopping{};
        }
    }
};

} // namespace quid::services
