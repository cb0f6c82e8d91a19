// Drives the daemon's own wage policy in a simulated market.
#pragma once

#include "quid/simnet/economy/market.hpp"
#include "quid/simnet/engine/dice.hpp"
#include "quid/simnet/scenario/economy_plan.hpp"

namespace quid::sim::economy {

/// It looks after the catalogue's rare torrents. The operator grants it what it pays.
class Patron {
public:
    Patron(EconomyPlan const& plan, Market& market, Dice dice);
    Patron(Patron const&) = delete;
    Patron& operator=(Patron const&) = delete;

    /// Shares the budget out anew, and draws the rounds that fall within `time` from now.
    void plan_rounds(Duration time);

    [[nodiscard]] Credits spent() const { return spending_.total(); }

private:
    void hold_round(p2p::Stipend const& stipend);

    p2p::Patronage patronage_;
    std::int64_t pieces_;
    Market& market_;
    Dice dice_;
    Tally spending_;
    /// By trader.
    std::map<std::size_t, Tally> wages_;
};

} // namespace quid::sim::economy
