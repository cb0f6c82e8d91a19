// How well a bank can tell who paid with the coins that are deposited. docs/simulator.md describes each guesser.
#pragma once

#include "quid/simnet/curious/record.hpp"

#include <string_view>

namespace quid::sim {

struct GuessRate {
    std::string_view guesser;
    /// Nothing if there was no coin to guess at, or it is too early for this guesser.
    std::optional<double> share;
};

struct Guesses {
    std::size_t coins = 0;
    std::vector<GuessRate> rates;
};

struct Tracing {
    /// From what the bank had seen when it changed its key.
    Guesses before_rotation;
    /// For all coins, from all that it saw.
    Guesses afterwards;
};

struct Curiosity {
    Tracing current;
    /// For the same purchases, paid from a model of that release's wallets.
    Tracing first_release;
};

[[nodiscard]] Tracing trace(SolvedRecord const& record);

} // namespace quid::sim
