// Clues to a coin's payer in when members come to the bank.
#pragma once

#include "quid/simnet/curious/suspicion.hpp"

namespace quid::sim {

/// Whoever last withdrew a purse of the coin's kind.
[[nodiscard]] Suspicion by_last_withdrawal(BankRecord const& record);
/// Whoever last made a request that moved no money.
[[nodiscard]] Suspicion by_last_request(BankRecord const& record);
/// Whoever did, at about that time, what an idle member does not: withdrew credit that it had left lying, returned
/// coins of the newest key, or asked sooner than others ever do.
[[nodiscard]] Suspicion by_odd_requests(BankRecord const& record);
/// Whoever began to sell at about that time, and so must have got pieces.
[[nodiscard]] Suspicion by_sales(BankRecord const& record);

} // namespace quid::sim
