#pragma once

#include "quid/cashlib/wallet/wallet.hpp"

#include <nlohmann/json_fwd.hpp>

namespace quid::services {

/// Checks a community's whole ledger, as anyone can. It fails only if it cannot begin.
[[nodiscard]] Result<wallet::LedgerReport> audit_publicly(community::Invite const& link,
                                                          ledger::Progress const& progress);

/// As docs/ledger.md lists it.
[[nodiscard]] nlohmann::json describe_audit(wallet::LedgerReport const& report);

} // namespace quid::services
