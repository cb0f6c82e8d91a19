#pragma once

#include "quid/simnet/curious/record.hpp"

#include <span>

namespace quid::sim {

/// For each deposited coin, a weight for each member. The heaviest is the guess at who paid with it.
class Suspicion {
public:
    /// Equal for all but the coin's depositor.
    explicit Suspicion(BankRecord const& record);

    [[nodiscard]] std::span<double> of(std::size_t coin) {
        return std::span(weights_).subspan(coin * members_, members_);
    }
    [[nodiscard]] std::span<double const> of(std::size_t coin) const {
        return std::span(weights_).subspan(coin * members_, members_);
    }
    /// Multiplies a coin's weights by a factor for each member, and scales them to sum to 1.
    void weigh(std::size_t coin, std::span<double const> factors);
    /// Adds a clue that is independent of those so far.
    Suspicion& operator*=(Suspicion const& other);

    /// The share of the coins whose payer is guessed. Members who tie share the guess, so luck plays no part in that.
    [[nodiscard]] double success(std::span<std::size_t const> payers) const;
    /// The share of true payers among as many of the members who are most suspected over all coins.
    [[nodiscard]] double payers_found(std::span<std::size_t const> payers) const;

private:
    std::size_t members_;
    std::vector<double> weights_;
};

} // namespace quid::sim
