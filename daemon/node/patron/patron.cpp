#include "quid/daemon/node/patron/patron.hpp"

#include "quid/base/random.hpp"
#include "quid/base/ticker.hpp"
#include "quid/daemon/node/catalogue/links.hpp"
#include "quid/p2p/plugin/running_clock.hpp"

#include <spdlog/spdlog.h>

#include <random>

namespace quid::node {
namespace {

constexpr Duration patron_pause{200};
constexpr Duration planning_interval = std::chrono::seconds(1);
constexpr Duration rest_after_failure = std::chrono::seconds(30);
constexpr Duration shortest_reading_interval = std::chrono::seconds(5);
/// A large catalogue is read so seldom that reading takes a hundredth of the time.
constexpr int rest_per_reading = 100;

p2p::Ward as_ward(WardRecord const& record, std::int64_t seeders) {
    auto const bulk = record.bulk.value_or(p2p::Bulk());
    auto const now = wall_clock();
    return {record.id,
            bulk.bytes,
            bulk.piece_bytes,
            seeders,
            std::max(now - record.listed_since.value_or(now), Duration()),
            record.choice == WardChoice::named};
}

} // namespace

std::jthread Patron::run() {
    return repeat(patron_pause, [this] {
        try {
            work();
        } catch (std::exception const& error) {
            std::scoped_lock const lock(mutex_);
            if (std::exchange(failure_, error.what()) != error.what()) {
                spdlog::error("The patron cannot go on for now: {}", failure_);
            }
            stays_.clear();
            end_visits();
            planned_ = Clock::now() + rest_after_failure;
        }
        std::scoped_lock const lock(mutex_);
        return is_enabled_ ? patron_pause : idle_pause;
    });
}

Patron::~Patron() {
    try {
        end_visits();
    } catch (std::exception const& error) {
        spdlog::error("The patron could not store its last rounds: {}", error.what());
    }
}

void Patron::work() {
    std::unique_lock lock(mutex_);
    if (auto const elapsed = Clock::now() - planned_; elapsed >= planning_interval) {
        planned_ += elapsed;
        prepare(false);
        if (is_enabled_ && Clock::now() >= next_reading_) {
            lock.unlock();
            read_catalogue();
            lock.lock();
        }
        if (!hindrance().empty()) {
            return end_visits();
        }
        plan();
        // Rounds that a stall has kept from us are not made up for.
        draw_rounds(std::min(std::chrono::duration_cast<Duration>(elapsed), 10 * planning_interval));
        begin_visits();
        failure_.clear();
    }
    advance_visits();
}

void Patron::prepare(bool needs_store) {
    auto const settings = [&] {
        auto const lock = library_.enter_quietly();
        return library_.settings();
    }();
    p2p::Patronage const chosen{Credits{settings.patron_budget},
                                std::chrono::minutes(settings.patron_period_minutes),
                                settings.patron_catalogue,
                                settings.patron_most_seeders,
                                std::chrono::days(settings.patron_least_age_days),
                                library_.standard_price()};
    if (is_enabled_ != settings.patron || patronage_ != chosen) {
        next_reading_ = {};
    }
    is_enabled_ = settings.patron;
    has_tracker_ = settings.member_tracker;
    patronage_ = chosen;
    if (!store_ && (needs_store || is_enabled_)) {
        auto opened = or_throw(PatronStore::open(library_.folder() / patron_file));
        wards_ = opened.wards();
        store_ = std::move(opened);
        choose_charges({}, nullptr);
    }
    if (store_) {
        follow_clock();
    }
    if (store_ && Clock::now() >= next_tidying_) {
        store_->tidy(store_time(), patronage_.period);
        next_tidying_ = Clock::now() + std::chrono::hours(1);
    }
}

// Setting the machine's clock neither frees the budget nor locks it up.
void Patron::follow_clock() {
    auto const offset = wall_clock() - p2p::running_clock();
    auto const step = offset - calendar_offset_.value_or(offset);
    if (!calendar_offset_ || std::chrono::abs(step) > std::chrono::seconds(5)) {
        store_->follow_clock(wall_clock(), step);
        calendar_offset_ = offset;
    }
}

Instant Patron::store_time() const {
    return calendar_offset_ ? p2p::running_clock() + *calendar_offset_ : wall_clock();
}

void Patron::read_catalogue() {
    auto const began = Clock::now();
    std::unique_lock lock(mutex_);
    auto const patronage = patronage_;
    lock.unlock();
    auto const census = copy_.parameters() ? copy_.census() : nullptr;
    // The count may include this daemon.
    auto const rare = patronage.follows_catalogue && census
                          ? or_throw(rare_entries(copy_.index(), census, patronage.most_seeders + 1))
                          : std::vector<RareEntry>();
    lock.lock();
    choose_charges(rare, census.get());
    if (census && patronage == patronage_) {
        next_reading_ = Clock::now() + shortest_reading_interval + rest_per_reading * (Clock::now() - began);
    }
}

void Patron::choose_charges(std::vector<RareEntry> const& rare, tracker::Census const* census) {
    auto const community = copy_.parameters().map(&community::Parameters::id).value_or(CommunityId());
    std::map<TorrentId, std::optional<std::int64_t>> chosen;
    std::vector<std::pair<WardRecord, std::int64_t>> listed;
    auto const lock = library_.enter_quietly();
    auto const others = [&](WardRecord const& ward, std::int64_t seeders) {
        auto const* const own = own_torrent(library_, ward.hashes);
        return seeders > 0 && own != nullptr && own->activity == Activity::seeding && own->status.is_seeding
                   ? seeders - 1
                   : seeders;
    };
    for (auto const& [id, ward] : wards_) {
        if (ward.choice == WardChoice::named) {
            chosen[id] = census != nullptr
                             ? std::optional(others(ward, census->count(tracker::swarm_tag(community, id)).seeding))
                             : std::nullopt;
        }
    }
    too_new_ = 0;
    for (auto const& [entry, seeders] : rare) {
        auto const& listing = entry.listing;
        auto const known = wards_.find(listing.torrent);
        auto ward =
            known != wards_.end()
                ? known->second
                : WardRecord{
                      .id = listing.torrent, .hashes = hashes_in(listing), .name = listing.name, .size = listing.size};
        if (ward.choice != WardChoice::listed) {
            continue;
        }
        ward.listed_since = std::min(ward.listed_since.value_or(entry.date), entry.date);
        auto weighed = as_ward(ward, others(ward, seeders));
        if (is_looked_after(patronage_, weighed)) {
            listed.emplace_back(std::move(ward), weighed.seeders);
        } else {
            weighed.age = patronage_.least_age;
            too_new_ += is_looked_after(patronage_, weighed) ? 1 : 0;
        }
    }
    std::ranges::stable_sort(listed, std::less(), [](auto const& entry) { return entry.first.listed_since; });
    listed.resize(std::min(listed.size(), p2p::most_listed_wards));
    for (auto const& [ward, seeders] : listed) {
        chosen[ward.id] = seeders;
        wards_[ward.id] = ward;
    }
    std::erase_if(charges_,
                  [&](auto const& entry) { return !chosen.contains(entry.first) && !stays_.contains(entry.first); });
    for (auto const& [id, seeders] : chosen) {
        auto& charge = charges_[id];
        if (seeders > charge.seeders) {
            charge.next_survey = {};
        }
        charge.seeders = seeders;
    }
}

void Patron::plan() {
    std::vector<p2p::Ward> weighed;
    weighed.reserve(charges_.size());
    for (auto& [id, charge] : charges_) {
        charge.stipend.reset();
        weighed.push_back(as_ward(wards_.at(id), charge.seeders.value_or(0)));
    }
    for (auto const& stipend : plan_stipends(patronage_, weighed)) {
        charges_.at(stipend.id).stipend = stipend;
    }
}

// The wait is memoryless, so drawing it anew each second is the same as waiting it out.
void Patron::draw_rounds(Duration elapsed) {
    SecureGenerator generator;
    std::uniform_real_distribution<double> chance(0, 1);
    for (auto& [id, charge] : charges_) {
        if (charge.stipend && p2p::time_to_next_round(charge.stipend->mean_gap, chance(generator)) < elapsed &&
            charge.stipend->purse <= budget_left()) {
            charge.round_is_due = true;
        }
    }
}

std::string Patron::hindrance() {
    if (!is_enabled_) {
        return "the patron is off: `quid patron on --budget CREDITS` starts it";
    }
    if (patronage_.budget == Credits{}) {
        return "the patron has no budget: give it one, with `quid patron on --budget CREDITS`";
    }
    if (auto const parameters = copy_.parameters(); !parameters) {
        return parameters.error().message;
    }
    if (!has_tracker_) {
        return "the patron finds seeders through the community's tracker: turn on the setting member-tracker-enabled";
    }
    return library_.finder().is_offline() ? "the network interface in the settings is down" : "";
}

Credits Patron::budget_left() {
    return patronage_.budget - store_->spent_since(store_time() - patronage_.period);
}

} // namespace quid::node
