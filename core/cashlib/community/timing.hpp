// The times on which wallets and their bank rely. Each shrinks with short dispute windows.
#pragma once

#include "quid/cashlib/community/parameters.hpp"

namespace quid::community {

/// The date that a payment carries. An exact one would tell the bank which reading of its feed was the seller's.
[[nodiscard]] Instant payment_date(Instant feed_date, DisputeWindows const& windows);

/// The longest time between two visits of a running wallet to its bank.
[[nodiscard]] Duration visit_interval(DisputeWindows const& windows);
/// A wallet makes no payment that is dated more than this after its last visit. So a machine that takes an account
/// over knows when the one before it must have stopped.
[[nodiscard]] Duration lease(DisputeWindows const& windows);

/// After this long, every payment that bears a given date has been through the arbiter and been deposited.
[[nodiscard]] Duration time_to_settle(Charter const& charter);

} // namespace quid::community
