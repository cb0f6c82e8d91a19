#include "quid/p2p/policy/wage.hpp"

#include <cmath>

namespace quid::p2p {
namespace {

/// Where the budget allows it. A smaller share buys fewer rounds, and a larger one more.
constexpr double usual_rounds_per_period = 4;
/// The smallest purse pays all the seeders of a rare torrent, since one that is left out would sell the piece to a
/// relay. A larger one would make rounds so rare that keepers give up.
constexpr std::int64_t wages_in_least_purse = 3;
/// Larger sums are paid in more rounds, which makes a keeper's income steadier.
constexpr std::int64_t largest_usual_purse = 64;
/// Rounds come at random, so a plan for the whole budget would often run into it.
constexpr double planned_part_of_budget = 0.9;
/// Anybody can publish a huge torrent whose data a short program makes up.
constexpr std::int64_t most_listed_bytes = 16 * gibibyte;

double weight_of(Ward const& ward) {
    return static_cast<double>(ward.is_named ? ward.bytes : std::min(ward.bytes, most_listed_bytes));
}

Credits least_wage_for(Patronage const& patronage, Ward const& ward) {
    auto const piece = std::min(ward.piece_bytes, ward.bytes);
    return Credits{2 * std::max<std::int64_t>(count(cost_of(piece, patronage.standard_price)), 1)};
}

Credits largest_purse_for(Patronage const& patronage, Ward const& ward) {
    return ward.is_named ? patronage.budget : most_for_one_member(patronage);
}

std::vector<Ward> chosen_wards(Patronage const& patronage, std::span<Ward const> wards) {
    std::vector<Ward> chosen;
    std::ranges::copy_if(wards, std::back_inserter(chosen), [&](Ward const& ward) {
        return is_looked_after(patronage, ward) && ward.bytes > 0 &&
               least_wage_for(patronage, ward) <= largest_purse_for(patronage, ward);
    });
    auto const listed = std::ranges::stable_partition(chosen, &Ward::is_named);
    std::ranges::stable_sort(listed, std::greater(), &Ward::age);
    chosen.resize(chosen.size() - listed.size() + std::min(listed.size(), most_listed_wards));
    return chosen;
}

/// `share` is in credits for a period.
Stipend stipend_of(Patronage const& patronage, Ward const& ward, double share) {
    auto const least_wage = least_wage_for(patronage, ward);
    auto const least = wages_in_least_purse * count(least_wage);
    auto const usual = static_cast<std::int64_t>(share / usual_rounds_per_period);
    auto const purse = std::min(std::clamp(usual, least, std::max(least, largest_usual_purse)),
                                count(largest_purse_for(patronage, ward)));
    constexpr Duration longest_gap = std::chrono::years(100);
    auto const gap = static_cast<double>(patronage.period.count()) * static_cast<double>(purse) / share;
    return {ward.id, Credits{purse}, least_wage,
            Duration(std::llround(std::clamp(gap, 1.0, static_cast<double>(longest_gap.count()))))};
}

} // namespace

double Stipend::credits_in(Duration time) const {
    return static_cast<double>(count(purse)) * static_cast<double>(time.count()) /
           static_cast<double>(mean_gap.count());
}

bool is_looked_after(Patronage const& patronage, Ward const& ward) {
    return ward.is_named || (patronage.follows_catalogue && ward.seeders > 0 &&
                             ward.seeders <= patronage.most_seeders && ward.age >= patronage.least_age);
}

std::vector<Stipend> plan_stipends(Patronage const& patronage, std::span<Ward const> wards) {
    auto const chosen = chosen_wards(patronage, wards);
    double named_weight = 0;
    double listed_weight = 0;
    for (auto const& ward : chosen) {
        (ward.is_named ? named_weight : listed_weight) += weight_of(ward);
    }
    if (chosen.empty()) {
        return {};
    }
    auto const planned = planned_part_of_budget * static_cast<double>(count(patronage.budget));
    auto const listed_part = named_weight > 0 ? std::min(listed_weight / (listed_weight + named_weight), 0.5) : 1.0;
    std::vector<Stipend> stipends;
    stipends.reserve(chosen.size());
    for (auto const& ward : chosen) {
        auto const weight = weight_of(ward);
        // A scrap that happens to be the only rare torrent must not get the whole budget.
        auto const worth = weight * static_cast<double>(count(patronage.standard_price)) / gibibyte;
        auto const share = ward.is_named ? planned * (1 - listed_part) * weight / named_weight
                                         : std::min(planned * listed_part * weight / listed_weight, worth);
        stipends.push_back(stipend_of(patronage, ward, share));
    }
    return stipends;
}

Duration time_to_next_round(Duration mean_gap, double chance) {
    return Duration(std::llround(-std::log1p(-chance) * static_cast<double>(mean_gap.count())));
}

std::vector<Credits> split_purse(Credits purse, Credits least_wage, std::size_t seeders) {
    auto const paid = std::min(static_cast<std::int64_t>(seeders), count(purse) / count(least_wage));
    std::vector<Credits> wages;
    wages.reserve(paid);
    for (std::int64_t place = 0; place < paid; ++place) {
        wages.push_back(Credits{count(purse) / paid + (place < count(purse) % paid ? 1 : 0)});
    }
    return wages;
}

Credits most_for_one_member(Patronage const& patronage) {
    return Credits{count(patronage.budget) / 4};
}

Price wage_rate(Credits wage, std::int64_t piece_bytes) {
    auto const payable = std::min(count(wage), count(cost_of(piece_bytes, Price::last)));
    return Price{std::min(payable * gibibyte / piece_bytes, count(Price::last))};
}

} // namespace quid::p2p
