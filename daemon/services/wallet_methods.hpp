#pragma once

#include "quid/daemon/rpc/methods.hpp"
#include "quid/daemon/services/membership.hpp"

namespace quid::services {

/// Adds the control API's `wallet-*` methods, which docs/control-api.md describes.
void add_wallet_methods(rpc::Methods& methods, Membership& membership);

} // namespace quid::services
