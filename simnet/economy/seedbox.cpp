#include "quid/simnet/economy/seedbox.hpp"

namespace quid::sim::economy {

Seedbox::Seedbox(SeedboxesPlan const& plan, Pick pick, Market& market, Dice dice)
    : plan_(plan), pick_(pick), market_(market), dice_(dice), trader_(market.traders.size()),
      rules_{.space = plan.space, .budget = plan.budget, .trial = plan.trial}, policy_(dice_.next()),
      decided_(market.clock.now()) {
    market.traders.push_back({.upload = plan.upload, .download = plan.download, .shows_demand = false});
    market.grant(trader_, plan.credit);
}

template <class Filter>
std::vector<p2p::SeedboxOffer> Seedbox::offers(Filter is_shown) const {
    auto const now = market_.clock.now();
    std::vector<p2p::SeedboxOffer> offers;
    for (std::size_t torrent = 0; torrent < market_.entries.size(); ++torrent) {
        auto const& entry = market_.entries[torrent];
        if (is_shown(torrent) && !trader().holdings.contains(torrent)) {
            auto const dropped = dealings_[torrent].dropped;
            offers.push_back({.torrent = entry.id,
                              .size = entry.size,
                              .age = now - entry.published,
                              .crowd = entry.crowd,
                              .since_dropped = dropped ? std::optional(now - *dropped) : std::nullopt});
        }
    }
    return offers;
}

std::vector<p2p::SeedboxOffer> Seedbox::offers_in_demand() const {
    std::vector<bool> is_watched(market_.entries.size());
    for (auto const& id : policy_.watched()) {
        is_watched[Market::position_of(id)] = true;
    }
    return offers([&](std::size_t torrent) {
        auto const& crowd = market_.entries[torrent].crowd;
        return crowd.wanting > 0 || crowd.wishes > 0 || is_watched[torrent];
    });
}

std::vector<p2p::SeedboxHolding> Seedbox::holdings() const {
    auto const now = market_.clock.now();
    std::vector<p2p::SeedboxHolding> holdings;
    holdings.reserve(trader().holdings.size());
    for (auto const& [torrent, holding] : trader().holdings) {
        auto const& entry = market_.entries[torrent];
        auto const priced = dealings_[torrent].priced;
        bool const is_whole = holding.stage == Holding::Stage::whole;
        auto others = entry.crowd;
        others.seeders -= is_whole ? 1 : 0;
        holdings.push_back({.torrent = entry.id,
                            .size = entry.size,
                            .asking = holding.asking,
                            .crowd = others,
                            .is_whole = is_whole,
                            .spent = holding.spent,
                            .since_progress = std::max(now - holding.since, Duration()),
                            .earned_lately = holding.income.after(now - plan_.trial),
                            .since_priced = now - priced,
                            .earned_since_priced = holding.income.after(priced)});
    }
    return holdings;
}

p2p::SeedboxMeans Seedbox::means() const {
    auto const period_began = market_.clock.now() - plan_.period;
    p2p::SeedboxMeans means{.budget_left = plan_.budget - trader().spending.after(period_began),
                            .spare = trader().credit};
    for (auto const& [torrent, holding] : trader().holdings) {
        auto charge = holding.since > period_began ? holding.spent : Credits{};
        if (holding.stage == Holding::Stage::waiting) {
            charge = p2p::seedbox_allowance(market_.entries[torrent].size, Price::standard);
            means.budget_left -= charge;
            means.spare -= charge;
        }
        if (dealings_[torrent].is_thin) {
            means.thin_stakes += std::max(charge - holding.income.total(), Credits{});
        }
    }
    for (auto const& [bought, loss] : thin_losses_) {
        means.thin_stakes += bought > period_began ? loss : Credits{};
    }
    return means;
}

p2p::SeedboxPlan Seedbox::decide() {
    dealings_.resize(market_.entries.size());
    auto const passed = market_.clock.now() - std::exchange(decided_, market_.clock.now());
    auto held = holdings();
    if (pick_ == Pick::earning) {
        return policy_.plan(rules_, means(), offers_in_demand(), held, passed);
    }
    auto decision = policy_.plan(rules_, means(), {}, held, passed);
    pick_blindly(decision, std::move(held));
    return decision;
}

void Seedbox::pick_blindly(p2p::SeedboxPlan& decision, std::vector<p2p::SeedboxHolding> held) {
    for (auto const& drop : decision.drops) {
        std::erase_if(held, [&](p2p::SeedboxHolding const& holding) { return holding.torrent == drop.torrent; });
    }
    // For room it gives up what has had its trial, and of that what earns least for its size.
    auto const may_go = [&](p2p::SeedboxHolding const& holding) { return holding.since_progress >= plan_.trial; };
    auto room = plan_.space;
    auto most_room = plan_.space;
    for (auto const& holding : held) {
        room -= holding.size;
        most_room -= may_go(holding) ? 0 : holding.size;
    }
    auto const left = means();
    auto const choices = offers([&, limit = std::min(left.budget_left, left.spare)](std::size_t torrent) {
        auto const& entry = market_.entries[torrent];
        return (pick_ == Pick::random || market_.clock.now() - entry.published <= plan_.new_for) &&
               entry.crowd.seeders > 0 && !dealings_[torrent].dropped && entry.size <= most_room &&
               cost_of(entry.size, Price::standard) <= limit;
    });
    if (choices.empty()) {
        return;
    }
    auto const& choice = pick_ == Pick::newest ? choices.back() : choices[dice_.below(choices.size())];
    std::ranges::stable_sort(held, {}, [](p2p::SeedboxHolding const& holding) {
        return static_cast<double>(count(holding.earned_lately)) / static_cast<double>(holding.size);
    });
    for (auto const& holding : held) {
        if (room < choice.size && may_go(holding)) {
            decision.drops.push_back({holding.torrent, p2p::DropReason::displaced});
            std::erase_if(decision.prices, [&](auto const& ask) { return ask.torrent == holding.torrent; });
            room += holding.size;
        }
    }
    decision.buys.push_back(
        {choice.torrent, p2p::seedbox_allowance(choice.size, choice.price), p2p::opening_price(rules_, choice.price)});
}

void Seedbox::carry_out(p2p::SeedboxPlan const& decision) {
    auto const now = market_.clock.now();
    for (auto const& drop : decision.drops) {
        auto const torrent = Market::position_of(drop.torrent);
        if (auto const& holding = trader().holdings.at(torrent);
            dealings_[torrent].is_thin && holding.spent > holding.income.total()) {
            thin_losses_.emplace_back(holding.since, holding.spent - holding.income.total());
        }
        market_.remove(trader_, torrent);
        dealings_[torrent].dropped = now;
        used_ -= market_.entries[torrent].size;
    }
    for (auto const& ask : decision.prices) {
        auto const torrent = Market::position_of(ask.torrent);
        market_.traders[trader_].holdings.at(torrent).asking = ask.price;
        dealings_[torrent].priced = now;
    }
    for (auto const& buy : decision.buys) {
        auto const torrent = Market::position_of(buy.torrent);
        market_.want(trader_, torrent, buy.asking, [this] { ++bought_; });
        dealings_[torrent].priced = now;
        dealings_[torrent].is_thin = buy.is_thin;
        used_ += market_.entries[torrent].size;
    }
    fullest_ = std::max(fullest_, used_);
}

} // namespace quid::sim::economy
