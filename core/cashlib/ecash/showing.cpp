#include "quid/cashlib/ecash/showing.hpp"

namespace quid::ecash {

Digest Showing::pseudonym_scope() const {
    // Day 0 was a Thursday.
    std::uint64_t const week = scope == PassScope::publisher ? 0 : (static_cast<std::uint64_t>(day) + 3) / 7;
    return hash_of("quid pseudonym", community, week, scope);
}

Digest Showing::digest() const {
    return hash_of("quid shown pass", community, day, scope, context);
}

} // namespace quid::ecash
