#pragma once

#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/daemon/http/route.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"

namespace quid::services {

/// Checks a community's whole ledger, as anyone can. It fails only if it cannot begin.
[[nodiscard]] Result<wallet::LedgerReport> audit_publicly(community::Invite const& link, http::Route const& route,
                                                          ledger::Progress const& progress);

/// For each fault in another's report: what its evidence proves, or why it proves nothing.
[[nodiscard]] Result<std::vector<Result<std::string>>>
check_report(community::Invite const& link, http::Route const& route, api::AuditReport const& report);

[[nodiscard]] std::vector<api::LedgerMeasure> describe_measures(ledger::Measures const& measures);
[[nodiscard]] api::AuditReport describe_audit(wallet::LedgerReport const& report,
                                              wallet::ReportDetail detail = wallet::ReportDetail::brief);

} // namespace quid::services
