#pragma once

#include "quid/cashlib/wallet/reports.hpp"

namespace quid::services {

/// A sentence or two about each thing that needs the attention of a wallet's owner.
[[nodiscard]] std::vector<std::string> notices_of(Instant now, wallet::AccountStatus const& status,
                                                  wallet::SeedKeeping const& keeping,
                                                  wallet::LedgerReport const& audit);

} // namespace quid::services
