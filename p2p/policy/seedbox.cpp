#include "quid/p2p/policy/seedbox.hpp"

#include "quid/p2p/policy/torrent_terms.hpp"

#include <cmath>
#include <ranges>

namespace quid::p2p {
namespace {

// With a trial of a week, these are an hour, six hours, a day and four weeks.
constexpr int pricings_in_a_trial = 168;
constexpr int stalls_in_a_trial = 28;
constexpr int half_lives_in_a_trial = 7;
constexpr int trials_before_buying_again = 4;

/// A request obliges nobody to buy.
constexpr double weight_of_a_wish = 0.75;
/// A request counts for 30 days, and a member can make one a week.
constexpr std::int64_t most_wishes_of_one_member = 5;
/// Those who download a torrent go on to sell it.
constexpr double rivalry_of_a_downloader = 0.5;
/// Buyers for each seller, below which a torrent is not worth paying for.
constexpr double least_promise = 0.35;
/// More would only share the same line, and each would begin to earn later.
constexpr std::int64_t most_downloads = 2;

/// How many more buyers each one that was seen foretells. A new entry's first buyer begins a rush, and an old entry's
/// is often its last.
double freshness(Duration age) {
    auto const days = std::chrono::duration<double>(std::max(age, Duration())) / std::chrono::days(1);
    return 0.25 + 0.75 / (1 + days);
}

struct PriceRange {
    Price lowest;
    Price usual;
    Price highest;
};

PriceRange price_range(SeedboxRules const& rules, Price listed) {
    // By default a buyer pays no more than either.
    auto const usual = std::min(listed, rules.standard);
    auto const highest = rules.highest.value_or(std::max(usual, rules.lowest.value_or(Price::free)));
    auto const lowest = std::min(rules.lowest.value_or(Price{(count(usual) + 1) / 2}), highest);
    return {lowest, std::clamp(usual, lowest, highest), highest};
}

/// Up while it sells, down while members download it from others, and otherwise back to the usual price.
Price price_by_demand(PriceRange const& range, SeedboxHolding const& held) {
    auto const asking = count(held.asking);
    if (held.earned_since_priced > Credits{}) {
        return Price{asking + asking / 8 + 1};
    }
    bool const is_passed_over = held.crowd.wanting > 0 && held.crowd.seeders > 0;
    return is_passed_over && held.asking <= range.usual ? Price{asking - (asking + 7) / 8} : range.usual;
}

std::optional<Price> next_price(SeedboxRules const& rules, SeedboxHolding const& held) {
    auto const range = price_range(rules, held.listed);
    bool const is_due = held.is_whole && held.since_priced >= rules.trial / pricings_in_a_trial;
    auto const price = std::clamp(is_due ? price_by_demand(range, held) : held.asking, range.lowest, range.highest);
    return is_due || price != held.asking ? std::optional(price) : std::nullopt;
}

bool is_stalled(SeedboxRules const& rules, SeedboxHolding const& held) {
    // However short the trial, finding a seller takes a while.
    auto const patience =
        std::max(rules.trial / stalls_in_a_trial, std::min<Duration>(rules.trial, std::chrono::minutes(5)));
    return !held.is_whole && held.since_progress >= patience;
}

bool has_had_its_trial(SeedboxRules const& rules, SeedboxHolding const& held) {
    return held.since_progress >= rules.trial;
}

std::optional<DropReason> reason_to_drop(SeedboxRules const& rules, SeedboxHolding const& held) {
    bool const is_idle = has_had_its_trial(rules, held) && held.earned_lately == Credits{};
    if (!held.is_whole) {
        // What has been paid for is worth a longer wait.
        bool const is_lost = held.spent == Credits{} ? is_stalled(rules, held) : is_idle;
        return is_lost ? std::optional(DropReason::stalled) : std::nullopt;
    }
    // The last copy stays until its space is needed.
    return is_idle && held.crowd.seeders > 0 ? std::optional(DropReason::idle) : std::nullopt;
}

/// What the seedbox holds, with the least paying first, as a plan changes it.
class Shelf {
public:
    Shelf(SeedboxRules const& rules, std::span<SeedboxHolding const> holdings, SeedboxPlan& plan)
        : rules_(rules), plan_(plan), room_(rules.space) {
        for (auto const& held : holdings) {
            if (auto const reason = reason_to_drop(rules, held)) {
                plan.drops.push_back({held.torrent, *reason});
            } else {
                kept_.push_back(&held);
                room_ -= held.size;
            }
        }
        std::ranges::stable_sort(kept_, {}, [](SeedboxHolding const* held) {
            return std::tuple(static_cast<double>(count(held->earned_lately)) / static_cast<double>(held->size + 1),
                              held->is_whole, -held->crowd.seeders);
        });
        while (room_ < 0 && !kept_.empty()) {
            drop(*kept_.front(), DropReason::over_space);
        }
    }

    [[nodiscard]] std::vector<SeedboxHolding const*> const& kept() const { return kept_; }

    /// What would have to go for `size` bytes. Nothing if that has lately earned more than `gain`.
    [[nodiscard]] std::optional<std::vector<SeedboxHolding const*>> in_the_way(std::int64_t size, double gain) const {
        std::vector<SeedboxHolding const*> leaving;
        auto room = room_;
        for (auto const* held : kept_) {
            if (room >= size) {
                break;
            }
            auto const loss = static_cast<double>(count(held->earned_lately));
            // What came for free only fills space that nothing better has asked for.
            if ((has_had_its_trial(rules_, *held) || held->listed == Price::free) && loss < gain) {
                leaving.push_back(held);
                room += held->size;
                gain -= loss;
            }
        }
        return room >= size ? std::optional(leaving) : std::nullopt;
    }

    void drop(SeedboxHolding const& held, DropReason reason) {
        plan_.drops.push_back({held.torrent, reason});
        room_ += held.size;
        std::erase(kept_, &held);
    }

private:
    SeedboxRules const& rules_;
    SeedboxPlan& plan_;
    std::int64_t room_;
    std::vector<SeedboxHolding const*> kept_;
};

/// From 1 to 1.5, and always the same for one seedbox and torrent.
double liking(std::uint64_t taste, TorrentId const& torrent) {
    for (auto const byte : torrent.bytes) {
        taste = (taste ^ static_cast<std::uint64_t>(byte)) * 0x9e37'79b9'7f4a'7c15;
        taste ^= taste >> 29U;
    }
    return 1 + std::ldexp(static_cast<double>(taste >> 32U), -33);
}

} // namespace

struct SeedboxPolicy::Candidate {
    SeedboxOffer const* offer = nullptr;
    /// Buyers for each seller.
    double promise = 0;
    double rank = 0;
    bool is_thin = false;

    [[nodiscard]] std::optional<Restraint> beyond(SeedboxRules const& rules, SeedboxMeans means) const {
        auto const allowance = seedbox_allowance(offer->size, offer->price);
        if (offer->size > means.free_disk) {
            return offer->size > rules.space ? Restraint::space : Restraint::disk;
        }
        if (allowance == Credits{}) {
            return std::nullopt;
        }
        if (offer->price > rules.max_price) {
            return Restraint::price;
        }
        if (allowance > means.budget_left) {
            return Restraint::budget;
        }
        if (is_thin && count(means.thin_stakes + allowance) > count(rules.budget) / 2) {
            return Restraint::thin_demand;
        }
        return allowance > means.spare ? std::optional(Restraint::credit) : std::nullopt;
    }
};

void SeedboxPolicy::watch(SeedboxRules const& rules, std::span<SeedboxOffer const> offers, Duration passed) {
    auto const fading = std::exp2(-std::chrono::duration<double>(passed) * half_lives_in_a_trial / rules.trial);
    std::map<TorrentId, Interest> seen;
    for (auto const& offer : offers) {
        auto const known = interests_.find(offer.torrent);
        auto const before = known == interests_.end() ? Interest() : known->second;
        auto const wanting = offer.crowd.wanting;
        Interest const now{wanting,
                           before.arrivals * fading +
                               static_cast<double>(std::max<std::int64_t>(wanting - before.last_wanting, 0)),
                           std::max(before.most_at_once * fading, static_cast<double>(wanting))};
        if (std::max(now.arrivals, now.most_at_once) > 0.1) {
            seen.emplace(offer.torrent, now);
        }
    }
    interests_ = std::move(seen);
}

std::vector<SeedboxPolicy::Candidate> SeedboxPolicy::candidates(SeedboxRules const& rules,
                                                                std::span<SeedboxOffer const> offers) const {
    std::vector<Candidate> found;
    for (auto const& offer : offers) {
        auto const& crowd = offer.crowd;
        if (crowd.seeders == 0 || offer.size <= 0 ||
            (offer.since_dropped && *offer.since_dropped < trials_before_buying_again * rules.trial)) {
            continue;
        }
        auto const known = interests_.find(offer.torrent);
        auto const interest = known == interests_.end() ? Interest() : known->second;
        auto const buyers = std::max(interest.arrivals, interest.most_at_once) * freshness(offer.age) +
                            weight_of_a_wish * static_cast<double>(crowd.wishes);
        auto const sellers =
            static_cast<double>(crowd.seeders + 1) + rivalry_of_a_downloader * static_cast<double>(crowd.wanting);
        auto const promise = buyers / sellers;
        // What costs nothing is worth having for a patron's wage, which is highest for the rarest.
        if (promise >= least_promise || offer.price == Price::free) {
            found.push_back({&offer, promise, (promise + 0.01 / sellers) * liking(taste_, offer.torrent),
                             interest.most_at_once <= 1 && crowd.wishes <= most_wishes_of_one_member});
        }
    }
    std::ranges::stable_sort(found, std::greater(), [](Candidate const& candidate) {
        return std::pair(candidate.offer->price != Price::free, candidate.rank);
    });
    return found;
}

SeedboxPlan SeedboxPolicy::plan(SeedboxRules const& rules, SeedboxMeans means, std::span<SeedboxOffer const> offers,
                                std::span<SeedboxHolding const> holdings, Duration passed) {
    watch(rules, offers, passed);
    SeedboxPlan plan;
    Shelf shelf(rules, holdings, plan);
    auto const downloads = std::ranges::count_if(
        shelf.kept(), [&](SeedboxHolding const* held) { return !held->is_whole && !is_stalled(rules, *held); });

    // One purchase at a time, so that the next sees what other seedboxes have done meanwhile.
    for (auto const& candidate : candidates(rules, offers)) {
        auto const& offer = *candidate.offer;
        auto const asking = opening_price(rules, offer.price);
        auto const gain =
            candidate.promise * static_cast<double>(count(cost_of(offer.size, std::min(asking, offer.price))));
        auto restraint = candidate.beyond(rules, means);
        auto const leaving = restraint ? std::nullopt : shelf.in_the_way(offer.size, gain);
        if (!leaving) {
            plan.restraint = std::max(plan.restraint, restraint.value_or(Restraint::space));
            continue;
        }
        plan.restraint = Restraint::busy;
        if (downloads < most_downloads) {
            for (auto const* held : *leaving) {
                shelf.drop(*held, DropReason::displaced);
            }
            plan.buys.push_back({offer.torrent, seedbox_allowance(offer.size, offer.price), asking, candidate.is_thin});
        }
        break;
    }

    for (auto const* held : shelf.kept()) {
        if (auto const price = next_price(rules, *held)) {
            plan.prices.push_back({held->torrent, *price});
        }
    }
    return plan;
}

std::vector<TorrentId> SeedboxPolicy::watched() const {
    auto const torrents = std::views::keys(interests_);
    return {torrents.begin(), torrents.end()};
}

Credits seedbox_allowance(std::int64_t size, Price price) {
    // Nobody is there to raise it, so it has more room for rounding than a default budget.
    constexpr std::int64_t usual_sessions = 16;
    auto const cost = cost_of(size, price);
    Credits const rounding{
        std::min(static_cast<std::int64_t>(most_pieces_in(size)), usual_sessions + count(cost) / 50)};
    return price == Price::free ? Credits{} : std::min(cost + rounding, Credits::last);
}

Price opening_price(SeedboxRules const& rules, Price listed) {
    return price_range(rules, listed).usual;
}

} // namespace quid::p2p
