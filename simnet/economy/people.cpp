#include "quid/simnet/economy/people.hpp"

#include <numbers>
#include <set>

namespace quid::sim::economy {
namespace {

/// Log-normal, with a median of 1.
double scatter(Dice& dice, double spread) {
    auto const radius = std::sqrt(-2 * std::log1p(-dice.fraction()));
    return std::exp(spread * radius * std::cos(2 * std::numbers::pi * dice.fraction()));
}

/// Poisson, up to `most`.
std::size_t how_many(Dice& dice, double mean, std::size_t most) {
    std::size_t drawn = 0;
    for (; drawn < most; ++drawn) {
        mean += std::log1p(-dice.fraction());
        if (mean <= 0) {
            break;
        }
    }
    return drawn;
}

/// Picks members by how active they are.
class Audience {
public:
    void add(double activity) { sums_.push_back(activity + (sums_.empty() ? 0 : sums_.back())); }

    /// One that is not yet in `taken`. Demand thins out when most of the active members are.
    std::optional<std::size_t> another(Dice& dice, std::set<std::size_t>& taken) const {
        constexpr int tries = 8;
        for (int tried = 0; tried < tries; ++tried) {
            auto const member = static_cast<std::size_t>(
                std::ranges::lower_bound(sums_, dice.fraction() * sums_.back()) - sums_.begin());
            if (taken.insert(member).second) {
                return member;
            }
        }
        return std::nullopt;
    }

private:
    std::vector<double> sums_;
};

/// In order. Some may lie after the end.
std::vector<Duration> times_of_demand(EconomyPlan const& plan, Duration published, Dice& dice) {
    auto const& catalogue = plan.catalogue;
    auto const spread = catalogue.popularity_spread;
    auto const popularity = scatter(dice, spread) / std::exp(spread * spread / 2);
    auto const left = plan.length() - published;
    auto const years = std::chrono::duration<double>(left) / std::chrono::days(365);
    auto const mean_age = std::chrono::duration_cast<Duration>(catalogue.half_life / std::numbers::ln2);

    auto const early = how_many(dice, popularity * catalogue.rush, plan.members.count);
    auto const late = how_many(dice, popularity * catalogue.yearly * years, plan.members.count);
    std::vector<Duration> times;
    times.reserve(early + late);
    while (times.size() < early + late) {
        times.push_back(published + (times.size() < early ? dice.exponential(mean_age) : dice.within(left)));
    }
    std::ranges::sort(times);
    return times;
}

} // namespace

People draw_people(EconomyPlan const& plan, Dice dice) {
    constexpr double spread_of_rents = 1;
    constexpr double largest_in_mebibytes = 1 << 20;
    auto const& members = plan.members;
    People people{.members = std::vector<Person>(members.count)};
    Audience audience;
    auto traits = dice.fork();
    for (auto& person : people.members) {
        audience.add(scatter(traits, members.activity_spread));
        person.habit = traits.next();
        // Whole hours let the clock handle many members' sessions at once.
        person.first_session = std::chrono::ceil<std::chrono::hours>(traits.within(members.session));
        auto const rent = members.rent * scatter(traits, spread_of_rents);
        person.rent = traits.fraction() < members.mind_income ? std::optional(rent) : std::nullopt;
        person.minds_credit = traits.fraction() < members.mind_credit;
    }

    auto const gap = plan.catalogue.publish_every;
    for (auto time = dice.exponential(gap); time < plan.length(); time += dice.exponential(gap)) {
        auto own = dice.fork();
        auto const mebibytes =
            static_cast<double>(plan.catalogue.size) / mebibyte * scatter(own, plan.catalogue.size_spread);
        Release const release{time, std::llround(std::clamp(mebibytes, 1.0, largest_in_mebibytes)) * mebibyte,
                              own.below(members.count), own.exponential(members.keep_for)};
        std::set<std::size_t> taken{release.publisher};
        for (auto const wanted : times_of_demand(plan, time, own)) {
            if (auto const member = audience.another(own, taken); member && wanted < plan.length()) {
                people.wants.push_back({wanted, *member, people.releases.size(), own.exponential(members.keep_for),
                                        own.fraction() < members.requests});
            }
        }
        people.releases.push_back(release);
    }
    return people;
}

} // namespace quid::sim::economy
