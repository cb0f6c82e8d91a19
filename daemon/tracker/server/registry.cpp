#include "quid/daemon/tracker/server/registry.hpp"

#include "quid/base/hash.hpp"

namespace quid::tracker {
namespace {

/// For the next request of a daemon that has had an answer.
constexpr Duration time_to_return = std::chrono::seconds(30);
/// A daemon that hangs up has stopped, unless it is just beginning again on other connections.
constexpr Duration time_after_hangup = std::chrono::seconds(2);
constexpr Duration time_to_begin_again = std::chrono::seconds(10);
/// A daemon that has been woken and takes longer than this makes way for the next.
constexpr Duration time_awake = std::chrono::seconds(2);
/// Looking at all the counts of a visit takes time in their number.
constexpr Duration time_between_reviews = std::chrono::seconds(40);

/// For one torrent in one request: how many are picked of those who offer and of those who want, and how many of them
/// may be woken to dial.
constexpr std::size_t largest_sample = 20;
constexpr std::size_t most_woken = 8;
/// A further daemon that offers a torrent wakes those who want it ever more rarely. They find it when they next ask.
constexpr std::size_t few_offering = 4;

/// A few changes in small swarms are told at once. All others wait for the next review.
constexpr std::size_t few_changes = 8;
constexpr std::size_t small_swarm = 16;

void note_request(Moment now, Visit& visit) {
    visit.last_request = now;
    visit.expires = std::max(visit.expires, now + time_to_return);
}

bool is_same_socket(Whereabouts const& a, Whereabouts const& b) {
    return a.address == b.address && a.port == b.port && a.local_address == b.local_address;
}

std::size_t places_of(Member const& member) {
    std::size_t sum = 0;
    for (auto const* const visit : member.visits) {
        sum += visit->places.size();
    }
    return sum;
}

/// Readers see it, so it must not give away the seed.
std::uint64_t run_of(std::uint64_t seed) {
    auto const digest = hash_of("quid tracker run", seed);
    return Reader(digest).read<std::uint64_t>();
}

} // namespace

Registry::Registry(std::uint64_t seed, std::size_t capacity)
    : dice_(seed), hash_{dice_()}, capacity_(capacity), swarms_(run_of(seed), hash_) {}

Result<Reply> Registry::answer(Moment now, Caller const& caller, Request const& request) {
    return std::visit([&](auto const& chosen) { return handle(now, caller, chosen); }, request);
}

Result<Reply> Registry::handle(Moment now, Caller const& caller, Hello const& hello) {
    if (scope_of(caller.address) == Scope::none) {
        return fail("other members cannot connect to {}", text_of(caller.address));
    }
    Whereabouts here{caller.address, hello.port};
    if (hello.local_address && scope_of(*hello.local_address) == Scope::site) {
        here.local_address = hello.local_address;
    }
    auto* const known = visit_of(now, caller);
    auto& visit = known != nullptr ? *known : begin_visit(now, caller);
    // Two daemons cannot have one port, so the earlier one was killed or has lost its connection.
    for (auto* const earlier : std::vector(visit.member->visits)) {
        if (earlier != &visit && hello.port != 0 && is_same_socket(earlier->whereabouts, here)) {
            end_visit(now, *earlier);
        }
    }
    if (!is_same_socket(visit.whereabouts, here)) {
        visit.whereabouts = here;
        visit.announced.reset();
    }
    visit.whereabouts.speaks_utp = hello.speaks_utp;
    drop_beacon(visit);
    visit.beacon = hello.beacon;
    beacons_.emplace(hello.beacon, &visit);
    note_request(now, visit);
    return Greeting{caller.address, hello.port != 0 && visit.member->probes.take(now)};
}

Result<Reply> Registry::handle(Moment now, Caller const& caller, Announce const& announce) {
    auto* const visit = visit_of(now, caller);
    if (visit == nullptr || visit->whereabouts.address != caller.address) {
        return Forgotten{};
    }
    bool const is_in_order =
        announce.is_whole ? announce.number > visit->announced.value_or(0) : visit->announced == announce.number - 1;
    if (!is_in_order) {
        return Forgotten{};
    }
    auto const is_new = [&](Item const& item) { return item.role && !visit->places.contains(start_of(item.swarm)); };
    if (!visit->member->items.take(now, announce.items.size())) {
        return fail_for_now("this account has announced too many torrents in a short time");
    }
    if (swarms_.places() + std::ranges::count_if(announce.items, is_new) > capacity_) {
        return fail_for_now("the tracker is full");
    }
    note_request(now, *visit);
    visit->announced = announce.number;
    visit->whereabouts.is_reachable = announce.is_reachable;
    apply(now, *visit, announce.items, announce.is_whole);
    for (auto* const other : std::vector(visit->member->visits)) {
        if (other != visit && places_of(*visit->member) > max_torrents_per_member) {
            end_visit(now, *other);
        }
    }

    auto const is_asking = [](Item const& item) { return item.need != Need::nothing; };
    std::size_t const asking = std::ranges::count_if(announce.items, is_asking);
    auto const sample = std::clamp<std::size_t>(max_introductions / (2 * asking + 1), 1, largest_sample);
    for (auto const& item : announce.items) {
        if (visit->places.contains(start_of(item.swarm))) {
            visit->changed_counts.insert(start_of(item.swarm));
            introduce(now, *visit, item, is_asking(item) ? sample : 0);
        }
    }
    return take_news(*visit);
}

Result<Reply> Registry::handle(Moment now, Caller const& caller, Listen const& listen) {
    auto* const visit = visit_of(now, caller);
    if (visit == nullptr || !visit->announced) {
        return Forgotten{};
    }
    ring(now, *visit); // an earlier Listen, whose connection is dead
    if (now >= visit->reviewed_at + time_between_reviews) {
        for (auto const& [swarm, place] : visit->places) {
            if (swarms_.tallies().of(swarm).version > visit->reviewed_version) {
                visit->changed_counts.insert(swarm);
            }
        }
        visit->reviewed_at = now;
        visit->reviewed_version = swarms_.tallies().version();
    }
    if (!visit->introductions.empty() || !visit->changed_counts.empty() || visit->has_new_beacon) {
        visit->expires = now + time_to_return;
        return take_news(*visit);
    }
    awake_.erase(caller.guest);
    visit->held_until = now + std::clamp(listen.hold, Duration(), longest_hold);
    visit->expires = *visit->held_until + time_to_return;
    return AskAgain{};
}

Result<Reply> Registry::handle(Moment now, Caller const& caller, Goodbye const& /*goodbye*/) {
    if (auto* const visit = visit_of(now, caller)) {
        end_visit(now, *visit);
    }
    return News{};
}

Result<Reply> Registry::handle(Moment now, Caller const& caller, ReadCensus const& read) {
    if (!members_[caller.member].census_rows.take(now, swarms_.tallies().cost_of(read.from))) {
        return fail_for_now("this account has read the counts too often");
    }
    return swarms_.tallies().read(read.from);
}

bool Registry::hear_beacon(BeaconId const& beacon, Socket const& source, bool source_is_proven) {
    auto const found = beacons_.find(beacon);
    if (found == beacons_.end() || source.port == 0 || scope_of(source.address) == Scope::none) {
        return false;
    }
    auto& visit = *found->second;
    auto& here = visit.whereabouts;
    if (source.address != here.address && !source_is_proven) {
        return false;
    }
    if (!here.beacon_v4 && !here.beacon_v6) {
        visit.has_new_beacon = true;
        wake(visit);
    }
    // A machine with several ways out sends a beacon by each. The one that its requests take is the best.
    auto& known = is_v4(source.address) ? here.beacon_v4 : here.beacon_v6;
    if (!known || known->address != here.address || source.address == here.address) {
        known = source;
    }
    return true;
}

void Registry::end_hold(Moment now, guests::GuestId const& guest) {
    auto const found = visits_.find(guest);
    if (found == visits_.end()) {
        return;
    }
    auto& visit = found->second;
    if (auto const until = std::exchange(visit.held_until, std::nullopt); until && now < *until) {
        visit.expires = std::max(now + time_after_hangup, visit.last_request + time_to_begin_again);
    }
}

void Registry::expire(Moment now) {
    for (auto next = visits_.begin(); next != visits_.end();) {
        if (auto& visit = (next++)->second; visit.expires <= now) {
            end_visit(now, visit);
        }
    }
    std::erase_if(members_, [&](auto const& known) {
        auto const& member = known.second;
        return member.visits.empty() && member.items.is_full(now) && member.census_rows.is_full(now) &&
               member.calls.is_full(now) && member.probes.is_full(now);
    });
}

Totals Registry::totals() const {
    return {visits_.size(), swarms_.size(), swarms_.places(), introductions_};
}

Visit* Registry::visit_of(Moment now, Caller const& caller) {
    auto const found = visits_.find(caller.guest);
    if (found == visits_.end()) {
        return nullptr;
    }
    if (found->second.member != &members_[caller.member]) {
        end_visit(now, found->second);
        return nullptr;
    }
    return &found->second;
}

Visit& Registry::begin_visit(Moment now, Caller const& caller) {
    auto& member = members_[caller.member];
    if (member.visits.size() == max_visits_per_member) {
        end_visit(now, *member.visits.front());
    }
    Visit begun{.guest = caller.guest,
                .member = &member,
                .places = decltype(Visit::places)(0, hash_),
                .reviewed_at = now,
                .reviewed_version = swarms_.tallies().version()};
    return *member.visits.emplace_back(&visits_.emplace(caller.guest, std::move(begun)).first->second);
}

void Registry::end_visit(Moment now, Visit& visit) {
    apply(now, visit, {}, true);
    ring(now, visit);
    drop_beacon(visit);
    std::erase(visit.member->visits, &visit);
    visits_.erase(guests::GuestId(visit.guest));
}

void Registry::drop_beacon(Visit const& visit) {
    if (auto const found = beacons_.find(visit.beacon); found != beacons_.end() && found->second == &visit) {
        beacons_.erase(found);
    }
}

void Registry::apply(Moment now, Visit& visit, std::vector<Item> const& items, bool is_whole) {
    std::vector<SwarmTag> leaving;
    std::set<TagStart> listed;
    for (auto const& item : items) {
        if (!item.role) {
            leaving.push_back(item.swarm);
        } else if (is_whole) {
            listed.insert(start_of(item.swarm));
        }
    }
    if (is_whole) {
        for (auto const& [start, place] : visit.places) {
            if (!listed.contains(start)) {
                leaving.push_back(place.swarm->first);
            }
        }
    }

    std::vector<SwarmTag> recounted;
    for (auto const& tag : leaving) {
        visit.changed_counts.erase(start_of(tag));
        if (swarms_.place(visit, tag, std::nullopt)) {
            recounted.push_back(tag);
        }
    }
    for (auto const& item : items) {
        bool const has_room = visit.places.size() < max_torrents || visit.places.contains(start_of(item.swarm));
        if (item.role && has_room && swarms_.place(visit, item.swarm, item.role)) {
            recounted.push_back(item.swarm);
        }
    }
    if (recounted.size() <= few_changes) {
        std::ranges::for_each(recounted, [&](SwarmTag const& tag) { tell_of_count(now, visit, tag); });
    }
}

void Registry::tell_of_count(Moment now, Visit const& cause, SwarmTag const& tag) {
    auto const* const swarm = swarms_.find(tag);
    if (swarm == nullptr || swarm->wanting.size() + swarm->offering.size() > small_swarm) {
        return;
    }
    for (auto const* const list : {&swarm->wanting, &swarm->offering}) {
        for (auto* const other : *list) {
            if (other != &cause && cause.member->calls.take(now)) {
                other->changed_counts.insert(start_of(tag));
                wake(*other);
            }
        }
    }
}

void Registry::introduce(Moment now, Visit& asker, Item const& item, std::size_t sample) {
    auto const start = start_of(item.swarm);
    auto const& place = asker.places.at(start);
    auto const has_room = [](Visit const& visit, std::vector<Dial> const& dials) {
        return visit.introductions.size() + dials.size() <= max_introductions;
    };
    auto const pass_on = [&](Visit& visit, std::vector<Dial> const& dials) {
        std::ranges::for_each(dials, [&](Dial const& dial) { visit.introductions.push_back({start, dial}); });
    };
    bool const seeks_seeders = place.role == Role::wanting || item.seeks_seeders;
    bool const is_needed = seeks_seeders || dice_() % place.swarm->second.offering.size() < few_offering;
    std::size_t may_wake = is_needed ? most_woken : 0;
    auto const meet = [&](Visit& other) {
        auto const meeting = arrange_meeting(asker.whereabouts, other.whereabouts, item.need);
        if (!has_room(asker, meeting.by_asker)) {
            return;
        }
        if (!meeting.by_other.empty()) {
            if (may_wake == 0 || !has_room(other, meeting.by_other) ||
                !asker.member->calls.take(now, meeting.by_other.size())) {
                return;
            }
            --may_wake;
            pass_on(other, meeting.by_other);
            wake(other);
        }
        pass_on(asker, meeting.by_asker);
        ++introductions_;
    };
    auto const meet_some_of = [&](std::vector<Visit*> const& list) {
        auto const first = dice_() >> 1U;
        for (std::size_t step = 0, met = 0; step < list.size() && met < sample; ++step) {
            if (auto* const other = list[(first + step) % list.size()]; other != &asker) {
                meet(*other);
                ++met;
            }
        }
    };
    if (seeks_seeders) {
        meet_some_of(place.swarm->second.offering);
    }
    meet_some_of(place.swarm->second.wanting);
}

void Registry::wake(Visit& visit) {
    if (visit.held_until && !std::exchange(visit.awaits_waking, true)) {
        to_wake_.push_back(visit.guest);
    }
}

std::vector<guests::GuestId> Registry::take_rings(Moment now) {
    if (!to_wake_.empty() && awake_.size() >= max_awake) {
        std::erase_if(awake_, [&](auto const& woken) { return woken.second <= now; });
    }
    for (; !to_wake_.empty() && awake_.size() < max_awake; to_wake_.pop_front()) {
        if (auto const found = visits_.find(to_wake_.front()); found != visits_.end() && found->second.awaits_waking) {
            awake_[found->first] = now + time_awake;
            ring(now, found->second);
        }
    }
    return std::exchange(rings_, {});
}

void Registry::ring(Moment now, Visit& visit) {
    visit.awaits_waking = false;
    if (std::exchange(visit.held_until, std::nullopt)) {
        visit.expires = now + time_to_return;
        rings_.push_back(visit.guest);
    }
}

News Registry::take_news(Visit& visit) {
    News news{std::exchange(visit.introductions, {}),
              {},
              swarms_.tallies().version(),
              visit.whereabouts.beacon_v4 || visit.whereabouts.beacon_v6};
    news.counts.reserve(visit.changed_counts.size());
    for (auto const swarm : std::exchange(visit.changed_counts, {})) {
        news.counts.push_back({swarm, swarms_.tallies().of(swarm).count});
    }
    visit.has_new_beacon = false;
    return news;
}

} // namespace quid::tracker
