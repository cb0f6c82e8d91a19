// Drives the daemon's own seedbox policy in a simulated market.
#pragma once

#include "quid/simnet/economy/market.hpp"
#include "quid/simnet/engine/dice.hpp"
#include "quid/simnet/scenario/economy_plan.hpp"

namespace quid::sim::economy {

/// Those that pick at random or the newest leave prices and drops to the same policy, so that only the pick differs.
class Seedbox {
public:
    /// Joins the market as a new trader.
    Seedbox(SeedboxesPlan const& plan, Pick pick, Market& market, Dice dice);

    /// Apart from `carry_out`, so that all seedboxes can decide on the same counts.
    [[nodiscard]] p2p::SeedboxPlan decide();
    void carry_out(p2p::SeedboxPlan const& decision);

    [[nodiscard]] Trader const& trader() const { return market_.traders[trader_]; }
    [[nodiscard]] std::int64_t bought() const { return bought_; }
    /// The most bytes that it held at once.
    [[nodiscard]] std::int64_t fullest() const { return fullest_; }

private:
    struct Dealings {
        std::optional<Instant> dropped;
        Instant priced;
        bool is_thin = false;
    };

    /// The torrents that it does not hold, of those at whose positions `is_shown` is true.
    template <class Filter>
    [[nodiscard]] std::vector<p2p::SeedboxOffer> offers(Filter is_shown) const;
    [[nodiscard]] std::vector<p2p::SeedboxOffer> offers_in_demand() const;
    [[nodiscard]] std::vector<p2p::SeedboxHolding> holdings() const;
    [[nodiscard]] p2p::SeedboxMeans means() const;
    void pick_blindly(p2p::SeedboxPlan& decision, std::vector<p2p::SeedboxHolding> held);

    SeedboxesPlan const& plan_;
    Pick pick_;
    Market& market_;
    Dice dice_;
    std::size_t trader_;
    p2p::SeedboxRules rules_;
    p2p::SeedboxPolicy policy_;
    Instant decided_;
    /// By torrent.
    std::vector<Dealings> dealings_;
    /// What dropped choices on thin demand never earned back, and when they were bought.
    std::vector<std::pair<Instant, Credits>> thin_losses_;
    std::int64_t bought_ = 0;
    std::int64_t used_ = 0;
    std::int64_t fullest_ = 0;
};

} // namespace quid::sim::economy
