#include "quid/daemon/tracker/server/swarms.hpp"

namespace quid::tracker {
namespace {

std::vector<Visit*>& list_for(Swarm& swarm, Role role) {
    return role == Role::wanting ? swarm.wanting : swarm.offering;
}

/// One at most, however many daemons the member runs.
Headcount weight_of(Member const& member, TagStart swarm) {
    Headcount weight;
    for (auto const* const visit : member.visits) {
        if (auto const found = visit->places.find(swarm); found != visit->places.end()) {
            weight.seeding |= found->second.role == Role::seeding ? 1U : 0U;
            weight.wanting |= found->second.role == Role::wanting ? 1U : 0U;
        }
    }
    return weight;
}

} // namespace

bool Swarms::place(Visit& visit, SwarmTag const& tag, std::optional<Role> role) {
    auto const start = start_of(tag);
    auto const held = visit.places.find(start);
    bool const was_there = held != visit.places.end();
    if (was_there ? held->second.role == role && held->second.swarm->first == tag : !role) {
        return false;
    }
    auto const before = weight_of(*visit.member, start);
    if (was_there) {
        vacate(start, held->second);
        visit.places.erase(held);
    }
    if (role) {
        auto& swarm = *swarms_.try_emplace(tag).first;
        auto& list = list_for(swarm.second, *role);
        visit.places.emplace(start, Place{&swarm, static_cast<std::uint32_t>(list.size()), *role});
        list.push_back(&visit);
        ++places_;
    }
    auto const after = weight_of(*visit.member, start);
    tallies_.shift(start, before, after);
    return before != after;
}

void Swarms::vacate(TagStart start, Place const& place) {
    auto& swarm = place.swarm->second;
    auto& list = list_for(swarm, place.role);
    list[place.index] = list.back();
    list.back()->places.at(start).index = place.index;
    list.pop_back();
    --places_;
    if (swarm.wanting.empty() && swarm.offering.empty()) {
        swarms_.erase(SwarmTag(place.swarm->first));
    }
}

Swarm const* Swarms::find(SwarmTag const& tag) const {
    auto const found = swarms_.find(tag);
    return found == swarms_.end() ? nullptr : &found->second;
}

} // namespace quid::tracker
