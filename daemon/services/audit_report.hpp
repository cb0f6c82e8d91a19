#pragma once

#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/daemon/http/route.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"

namespace quid::services {

/// Checks a community's whole ledger, as anyone can. It fails only if it cannot begin.
[[nodiscard]] Result<wallet::LedgerReport> audit_publicly(community::Invite const& link, http::Route const& route,
                                                          ledger::Progress const& progress);

[[nodiscard]] api::AuditReport describe_audit(wallet::LedgerReport const& report);

} // namespace quid::services
