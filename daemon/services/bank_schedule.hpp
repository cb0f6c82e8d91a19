#pragma once

#include "quid/daemon/services/stores.hpp"

#include <thread>

namespace quid::services {

/// Pays the allowance, publishes the ledger's rows and changes the bank's key when they are due, until the thread is
/// destroyed. Every process of a bank does this, and the store lets one of them win. The key stays for the first
/// minutes. It also warns when trade dries up.
[[nodiscard]] std::jthread follow_schedule(Stores& stores);

} // namespace quid::services
