#include "quid/simnet/swarm/cast.hpp"

#include "quid/simnet/engine/clock.hpp"

namespace quid::sim {

Cast::Cast(Scenario const& scenario, Dice& dice) {
    std::vector<std::size_t> first_of_class;
    for (std::size_t index = 0; index < scenario.classes.size(); ++index) {
        auto const& plan = scenario.classes[index];
        first_of_class.push_back(peers.size());
        for (std::size_t member = 0; member < plan.count; ++member) {
            peers.push_back({.peer_class = index, .arrived = plan.arrive_from + dice.within(plan.arrive_over)});
        }
    }
    std::vector<std::size_t> turns(scenario.classes.size());
    for (std::size_t index = 0; index < scenario.torrents.size(); ++index) {
        auto const& group = scenario.torrents[index];
        auto const from = group.publisher_class;
        for (std::size_t number = 0; number < group.count; ++number) {
            torrents.push_back({index, number, group.published + group.publish_every * static_cast<int>(number)});
            std::ranges::generate(publishers.emplace_back(group.publishers),
                                  [&] { return first_of_class[from] + turns[from]++ % scenario.classes[from].count; });
        }
    }
}

std::optional<std::size_t> Cast::draw_torrent(Scenario const& scenario, Duration now, Dice& dice,
                                              std::function<bool(std::size_t)> const& is_wanted) const {
    // Past this many half-lives all are equally forgotten, which keeps their weights above zero.
    constexpr double oldest = 500;
    std::vector<double> cumulative;
    double sum = 0;
    for (auto const& torrent : torrents) {
        if (torrent.published <= now && is_wanted(cumulative.size())) {
            auto const& group = scenario.torrents[torrent.group];
            auto const age = std::min(seconds_in(now - torrent.published) / seconds_in(group.half_life), oldest);
            sum += group.popularity * std::pow(static_cast<double>(torrent.number + 1), -group.zipf) * std::exp2(-age);
        }
        cumulative.push_back(sum);
    }
    auto const drawn = std::ranges::upper_bound(cumulative, dice.fraction() * sum);
    return drawn == cumulative.end() ? std::nullopt : std::optional<std::size_t>(drawn - cumulative.begin());
}

} // namespace quid::sim
