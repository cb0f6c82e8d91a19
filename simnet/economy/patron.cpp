#include "quid/simnet/economy/patron.hpp"

#include <bit>

namespace quid::sim::economy {

Patron::Patron(EconomyPlan const& plan, Market& market, Dice dice)
    : patronage_{.budget = plan.patron.budget,
                 .period = plan.patron.period,
                 .follows_catalogue = true,
                 .most_seeders = plan.patron.most_seeders},
      pieces_(plan.catalogue.pieces), market_(market), dice_(dice) {}

void Patron::plan_rounds(Duration time) {
    std::vector<p2p::Ward> wards;
    wards.reserve(market_.entries.size());
    for (auto const& entry : market_.entries) {
        wards.push_back({.id = entry.id,
                         .bytes = entry.size,
                         .piece_bytes = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(entry.size / pieces_)),
                         .seeders = entry.crowd.seeders,
                         .age = market_.clock.now() - entry.published});
    }
    for (auto const& stipend : p2p::plan_stipends(patronage_, wards)) {
        auto const wait = [&] { return p2p::time_to_next_round(stipend.mean_gap, dice_.fraction()); };
        for (auto delay = wait(); delay < time; delay += wait()) {
            market_.clock.after(delay, [this, stipend] { hold_round(stipend); });
        }
    }
}

void Patron::hold_round(p2p::Stipend const& stipend) {
    auto const now = market_.clock.now();
    auto const period_began = now - patronage_.period;
    if (spending_.after(period_began) + stipend.purse > patronage_.budget) {
        return;
    }
    auto const torrent = Market::position_of(stipend.id);
    auto seeders = market_.seeders_of(torrent);
    dice_.shuffle(seeders);
    for (std::size_t place = 0; auto const wage : p2p::split_purse(stipend.purse, stipend.least_wage, seeders.size())) {
        auto const seeder = seeders[place++];
        if (auto& wages = wages_[seeder]; wages.after(period_began) + wage <= p2p::most_for_one_member(patronage_)) {
            market_.reward(seeder, torrent, wage);
            wages.add(now, wage);
            spending_.add(now, wage);
        }
    }
}

} // namespace quid::sim::economy
