// Patron: the visits to swarms, and the wages that are paid in them.
#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/node/patron/patron.hpp"

#include <libtorrent/error_code.hpp>
#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

/// Their pieces share our link, and have a deadline.
constexpr std::size_t most_visits = 4;
constexpr Duration first_survey_pause = std::chrono::seconds(30);
constexpr Duration longest_survey_pause = std::chrono::hours(6);
/// Anybody can list a torrent, so a listed one with more metadata fetches it anew for each round.
constexpr std::size_t most_listed_metadata = mebibyte;

std::string why_nobody_was_paid(p2p::WageReport const& report) {
    using enum p2p::Wage::Fate;
    auto const has = [&](p2p::Wage::Fate fate) { return std::ranges::count(report.wages, fate, &p2p::Wage::fate) > 0; };
    if (report.obstacle == p2p::WaitReason::no_credit) {
        return "the wallet has too little credit for a round";
    }
    if (report.obstacle != p2p::WaitReason::none) {
        return std::string(explain(report.obstacle));
    }
    return has(undecided)     ? "a seeder's key has not come; the arbiter will settle that"
           : has(unfunded)    ? "the wallet had no coins for the wage in time"
           : has(undelivered) ? "no seeder delivered the right piece in time"
           : has(too_dear)    ? "its seeders ask more for a piece than the wage; a larger budget raises the wage"
           : has(capped)      ? "its seeders have earned all that one member can in a period"
                              : "no member with the whole torrent could be reached";
}

} // namespace

void Patron::begin_visits() {
    auto const now = Clock::now();
    std::vector<TorrentId> waiting;
    for (auto const& [id, charge] : charges_) {
        if (!stays_.contains(id) && (charge.round_is_due || (!wards_.at(id).bulk && now >= charge.next_survey))) {
            waiting.push_back(id);
        }
    }
    std::ranges::shuffle(waiting, SecureGenerator());
    // Rounds come before first visits, of which a new patron has hundreds to make.
    std::ranges::stable_partition(waiting, [&](TorrentId const& id) { return charges_.at(id).round_is_due; });
    for (auto id = waiting.begin(); id != waiting.end() && stays_.size() < most_visits; ++id) {
        auto& ward = wards_.at(*id);
        if (auto visit = SwarmVisit::begin(library_, ward, store_->metadata(*id))) {
            stays_.emplace(*id, Stay{std::move(*visit)});
        } else {
            Stay none;
            conclude(ward, none, visit.error().message);
        }
    }
}

void Patron::advance_visits() {
    for (auto stay = stays_.begin(); stay != stays_.end();) {
        auto& ward = wards_.at(stay->first);
        bool goes_on = false;
        try {
            goes_on = advance(ward, stay->second);
        } catch (lt::system_error const&) {
            conclude(ward, stay->second, "the torrent was added or removed on this daemon during the round");
        }
        stay = goes_on ? std::next(stay) : stays_.erase(stay);
    }
}

void Patron::end_visits() {
    for (auto& [id, stay] : std::exchange(stays_, {})) {
        if (stay.reservation) {
            conclude(wards_.at(id), stay, "the patron was stopped during the round");
        }
    }
    for (auto& [id, charge] : charges_) {
        charge.round_is_due = false;
    }
}

bool Patron::advance(WardRecord& ward, Stay& stay) {
    auto const ends = [&](std::string const& problem) {
        conclude(ward, stay, problem);
        return false;
    };
    auto const report = stay.visit->poll();
    if (!report) {
        return ends(report.error().message);
    }
    if (stay.reservation) {
        return !report->is_over || ends({});
    }
    if (!report->bulk) {
        return true;
    }
    learn(ward, *stay.visit, *report->bulk);
    if (!charges_.at(ward.id).round_is_due) {
        return ends({});
    }
    auto const paid = stay.visit->has_gathered(*report) ? pay(ward, stay) : Result<>();
    return paid || ends(paid.error().message);
}

void Patron::learn(WardRecord& ward, SwarmVisit& visit, p2p::Bulk const& bulk) {
    if (auto const metadata = visit.new_metadata();
        metadata && (ward.choice == WardChoice::named ||
                     metadata->metainfo.size() + metadata->hashes.size() <= most_listed_metadata)) {
        store_->save(wall_clock(), ward.id, *metadata);
    }
    if (!ward.bulk) {
        visit.describe(ward);
        ward.bulk = bulk;
        plan();
    }
}

Result<> Patron::pay(WardRecord const& ward, Stay& stay) {
    auto const& stipend = charges_.at(ward.id).stipend;
    if (!stipend) {
        return fail("the budget is too small for a wage");
    }
    if (stipend->purse > budget_left()) {
        return fail("the budget had too little left for the last round");
    }
    p2p::Payroll payroll{.purse = stipend->purse, .least_wage = stipend->least_wage, .seed = SecureGenerator()()};
    if (ward.choice != WardChoice::named) {
        // The wages of a round under way are not stored yet, and could take a member past its limit.
        if (std::ranges::any_of(stays_, [&](auto const& other) {
                return other.second.reservation && wards_.at(other.first).choice != WardChoice::named;
            })) {
            return {};
        }
        payroll.most_for_member = most_for_one_member(patronage_);
        payroll.earned = store_->earned_since(store_time() - patronage_.period);
    }
    stay.reservation = store_->reserve(store_time(), payroll.purse);
    stay.visit->pay(payroll);
    return {};
}

void Patron::conclude(WardRecord& ward, Stay& stay, std::string const& problem) {
    auto& charge = charges_.at(ward.id);
    bool const was_round = std::exchange(charge.round_is_due, false);
    charge.survey_pause = std::clamp(2 * charge.survey_pause, first_survey_pause, longest_survey_pause);
    charge.next_survey = Clock::now() + charge.survey_pause;
    ward.problem = problem;
    auto const report = stay.reservation ? stay.visit->end() : std::nullopt;
    if (was_round) {
        auto const paid = report ? report->sum_of(p2p::Wage::Fate::paid) : Credits{};
        ward.keepers = report ? std::ranges::count(report->wages, p2p::Wage::Fate::paid, &p2p::Wage::fate) : 0;
        ward.problem = ward.keepers > 0 ? "" : problem.empty() && report ? why_nobody_was_paid(*report) : problem;
        ward.paid += paid;
        ward.last_round = wall_clock();
        ++ward.rounds;
        if (ward.keepers > 0) {
            spdlog::info("The patron paid {} credits for {} (seeders paid: {})", count(paid), printable(ward.name),
                         ward.keepers);
        } else {
            spdlog::info("The patron paid nobody for {}: {}", printable(ward.name), printable(ward.problem));
        }
    }
    // Without its report, the whole purse stays spent.
    report ? store_->settle(store_time(), *stay.reservation, ward, *report) : store_->save(ward);
}

} // namespace quid::node
