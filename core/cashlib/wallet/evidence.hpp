// Checks, for someone who does not trust the member, what the evidence of a fault proves.
#pragma once

#include "quid/cashlib/bank/ledger_source.hpp"
#include "quid/cashlib/wallet/reports.hpp"

namespace quid::wallet {

/// Says in one line what the bank is proved to have done, whatever the fault's own words are. An error that is a
/// verdict says that nothing is proved. The charter must be up to date, and `ask` fetches a row that a head stands for.
[[nodiscard]] Result<std::string> check_evidence(ecash::Scheme& scheme, community::Charter const& charter,
                                                 bank::Ask const& ask, LedgerFault const& fault);

} // namespace quid::wallet
