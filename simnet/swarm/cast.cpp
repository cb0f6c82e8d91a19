#include "quid/simnet/swarm/cast.hpp"

#include "quid/simnet/engine/clock.hpp"

namespace quid::sim {
namespace {

/// `first_of_class` ends with the number of peers.
std::vector<Strike> draw_strikes(Scenario const& scenario, std::vector<PeerResult> const& peers,
                                 std::vector<std::size_t> const& first_of_class, Dice dice) {
    // A fault lapses if this many peers in a row are yet to come, or in another fault.
    constexpr std::size_t most_tries = 100;
    std::multimap<Duration, Fault const*> times;
    for (auto const& fault : scenario.faults) {
        for (auto time = fault.from; time <= fault.until; time += fault.every) {
            times.emplace(time, &fault);
        }
    }
    std::vector<Duration> spared_until(peers.size());
    std::ranges::transform(peers, spared_until.begin(), &PeerResult::arrived);
    std::vector<Strike> strikes;
    for (auto const& [time, fault] : times) {
        auto const first = fault->peer_class ? first_of_class[*fault->peer_class] : 0;
        auto const size = (fault->peer_class ? first_of_class[*fault->peer_class + 1] : peers.size()) - first;
        auto const drawn = dice.below(std::max<std::size_t>(size, 1));
        for (std::size_t tries = 0; tries < std::min(size, most_tries); ++tries) {
            if (auto const peer = first + (drawn + tries) % size; spared_until[peer] < time) {
                spared_until[peer] = time + fault->lasts;
                strikes.push_back({time, fault->lasts, fault->kind, peer});
                break;
            }
        }
    }
    return strikes;
}

std::vector<Duration> draw_waits(Scenario const& scenario, std::vector<PeerResult> const& peers, Dice& dice) {
    if (!scenario.curious_bank) {
        return std::vector<Duration>(peers.size());
    }
    std::vector<std::size_t> buyers;
    for (std::size_t id = 0; id < peers.size(); ++id) {
        if (scenario.classes[peers[id].peer_class].downloads > 0) {
            buyers.push_back(id);
        }
    }
    dice.shuffle(buyers);
    buyers.resize(std::min(buyers.size(), scenario.curious_bank->buyers));
    std::vector waits(peers.size(), forever);
    for (auto const id : buyers) {
        waits[id] = dice.within(scenario.curious_bank->begin_over);
    }
    return waits;
}

} // namespace

Cast::Cast(Scenario const& scenario, Dice& dice) {
    // The run's dice do not move on, so that a distribution changes nothing else that is drawn.
    Dice for_traits(scramble(Dice(dice).next()));
    std::vector<std::size_t> first_of_class;
    for (std::size_t index = 0; index < scenario.classes.size(); ++index) {
        auto const& plan = scenario.classes[index];
        first_of_class.push_back(peers.size());
        for (std::size_t member = 0; member < plan.count; ++member) {
            auto own = for_traits.fork();
            auto const& row = plan.traits[plan.count == plan.traits.size() ? member : own.below(plan.traits.size())];
            traits.push_back(&row);
            peers.push_back({.peer_class = index,
                             .arrived = row.arrive.value_or(plan.arrive_from + dice.within(plan.arrive_over)),
                             .upload = row.upload.draw(own),
                             .download = row.download.draw(own),
                             .latency = row.latency.draw_time(own),
                             .seed_for = row.seed_for.draw_time(own)});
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
    first_of_class.push_back(peers.size());
    waits = draw_waits(scenario, peers, dice);
    // The run's dice do not move on, so that its users do the same with faults and without.
    strikes = draw_strikes(scenario, peers, first_of_class, Dice(~Dice(dice).next()));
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
