// What a wallet does about a price for which it has no coins.
#pragma once

#include "quid/cashlib/wallet/holdings.hpp"

namespace quid::wallet {

/// Leaves the want for the upkeep, or for the account's other machines, unless neither would be of help now. Returns
/// what the payment waits for. After `Shortage::preparing` the upkeep has work.
[[nodiscard]] Shortage ask_for_coins(Context& context, Instant now, Credentials const& member, Want const& want,
                                     Holdings const& holdings);

} // namespace quid::wallet
