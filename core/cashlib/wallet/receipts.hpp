// Whether the bank had a reason to pay less for a coin than it is worth.
#pragma once

#include "quid/cashlib/bank/messages.hpp"

namespace quid::wallet {

enum class Finding : std::uint8_t {
    /// The coin is paid or kept, or its owner had returned it and owes the rest.
    in_order,
    /// The evidence shows that the coin's owner spent it twice.
    double_spent,
    unjust,
};

/// These take the receipt at `place`, for a coin of our own that we know to be good. The error is transient: the
/// evidence needs newer parameters.
[[nodiscard]] Result<Finding> judge_deposit(ecash::Scheme& scheme, community::Charter const& charter,
                                            ecash::EndorsedCoin const& coin, bank::Outcome const& outcome,
                                            std::size_t place);
[[nodiscard]] Result<Finding> judge_return(ecash::Scheme& scheme, community::Charter const& charter,
                                           ecash::ReturnedCoin const& coin, bank::Outcome const& outcome,
                                           std::size_t place);

} // namespace quid::wallet
