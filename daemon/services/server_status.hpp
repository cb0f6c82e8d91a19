// What a server tells its operator's monitoring.
#pragma once

#include "quid/daemon/services/stores.hpp"

#include <atomic>

namespace quid::services {

/// Of this process.
struct RequestCounts {
    std::atomic<std::int64_t> answered = 0;
    /// With 429.
    std::atomic<std::int64_t> turned_away = 0;
    std::atomic<std::int64_t> failed = 0;
};

[[nodiscard]] std::string server_metrics(Stores& stores, RequestCounts const& counts);

} // namespace quid::services
