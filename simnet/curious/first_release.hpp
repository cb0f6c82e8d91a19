#pragma once

#include "quid/simnet/curious/record.hpp"
#include "quid/simnet/engine/dice.hpp"

namespace quid::sim {

/// What the bank would have seen if the same lots had been paid from wallets of Quid 0.1.0. Those withdrew in step with
/// their spending, and returned coins with their numbers. Only the members and the rotation are taken from `actual`.
[[nodiscard]] SolvedRecord replay_first_release(BankRecord const& actual, std::vector<std::int64_t> const& grants,
                                                std::vector<PaidLot> const& lots, Dice dice);

} // namespace quid::sim
