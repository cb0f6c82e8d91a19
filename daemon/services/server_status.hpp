// What a server tells its operator's monitoring.
#pragma once

#include "quid/daemon/http/message.hpp"
#include "quid/daemon/services/stores.hpp"

#include <atomic>

namespace quid::services {

/// Of this process.
struct RequestCounts {
    std::atomic<std::int64_t> answered = 0;
    std::atomic<std::int64_t> turned_away = 0;
    std::atomic<std::int64_t> failed = 0;
};

/// 200 if the stores answer, and 503 if not.
[[nodiscard]] http::Response check_health(Stores& stores);
[[nodiscard]] http::Response server_metrics(Stores& stores, RequestCounts const& counts);

} // namespace quid::services
