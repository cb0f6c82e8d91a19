#include "quid/daemon/tracker/member/contacts.hpp"

namespace quid::tracker {
namespace {

/// In one /16 of IPv4, or one /48 of IPv6.
bool is_near(Address const& a, Address const& b) {
    return std::equal(a.bytes.begin(), a.bytes.begin() + (is_v4(a) ? 14 : 6), b.bytes.begin());
}

} // namespace

std::optional<Contact> contact_for(Dial const& dial, Surroundings const& surroundings) {
    auto const& tracker = surroundings.tracker;
    auto const of_our_family = std::ranges::find(tracker, is_v4(surroundings.seen_at), is_v4);
    auto const in_use = of_our_family == tracker.end() ? tracker.begin() : of_our_family;
    if (dial.port == 0 || (!dial.address && in_use == tracker.end())) {
        return std::nullopt;
    }
    auto const& address = dial.address ? *dial.address : *in_use;
    auto const scope = scope_of(address);
    bool const is_as_far_as_tracker = scope == Scope::world || std::ranges::any_of(tracker, [&](Address const& own) {
                                          return scope_of(own) <= scope;
                                      });
    bool const may_be_neighbour = scope == Scope::site && dial.way == Way::tcp && surroundings.local_address &&
                                  is_near(address, *surroundings.local_address) && dial.port >= 1024;
    if (scope == Scope::none || !(is_as_far_as_tracker || may_be_neighbour)) {
        return std::nullopt;
    }
    return Contact{{text_of(address), dial.port}, dial.way};
}

bool is_seen_from_inside(Surroundings const& surroundings) {
    auto const scope = scope_of(surroundings.seen_at);
    return (scope == Scope::machine || scope == Scope::site) && !surroundings.tracker.empty() &&
           std::ranges::all_of(surroundings.tracker, [](Address const& own) { return scope_of(own) == Scope::world; });
}

} // namespace quid::tracker
