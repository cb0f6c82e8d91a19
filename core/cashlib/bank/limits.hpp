// What one account can make the bank do and store. docs/server-limits.md explains these.
#pragma once

#include "quid/cashlib/ecash/values.hpp"

namespace quid::bank {

/// Coins in a deposit or a return, purses or sheets in a list, and debts that are paid at once. It bounds the work of
/// one request.
constexpr std::size_t max_batch = 64;

/// Coins that an account may withdraw and return in one UTC day.
constexpr std::uint32_t daily_coins = 32'768;
/// A small purse takes as much work and room as a standard one.
[[nodiscard]] constexpr std::uint32_t quota_for(ecash::PurseShape const& shape) {
    return std::max<std::uint32_t>(shape.size, 16);
}
/// Deposits in one day of serials that the bank has taken before. One coin can be made out to any number of payees.
constexpr std::uint32_t daily_known_serials = 4096;

/// What an account may return within the dispute windows without a hold, and so the most that it can take back from
/// sellers whom it has not paid yet.
constexpr Credits return_allowance{64};

/// A move to a new key gives a member new pseudonyms, and lengthens the revocation list for all.
constexpr Duration time_between_moves = std::chrono::days(30);

} // namespace quid::bank
