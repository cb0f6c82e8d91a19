// What the parts of the audit share.
#pragma once

#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/cashlib/wallet/receipts.hpp"

namespace quid::wallet {

/// Keeps it for good, unless the same or enough like it are on record.
void record_fault(Context& context, LedgerFault const& fault);

[[nodiscard]] inline Exhibit exhibit_of(Signed<bank::Slip> const& slip) {
    return {encode(slip), {}};
}

[[nodiscard]] inline Exhibit exhibit_of(AnsweredOrder const& answer) {
    return {encode(answer.slip), encode(answer.order)};
}

/// The member's charter. If that lacks `version`, it is extended by all that the bank shows now.
[[nodiscard]] Result<community::Charter> charter_up_to(BankClient& bank, Credentials const& member,
                                                       std::uint32_t version);

} // namespace quid::wallet
