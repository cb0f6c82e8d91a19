#include "quid/daemon/tracker/census.hpp"

#include <algorithm>
#include <numeric>

namespace quid::tracker {
namespace {

constexpr unsigned shelf_bits = 16;

std::size_t shelf_of(TagStart swarm) {
    return static_cast<std::uint64_t>(swarm) >> (64 - shelf_bits);
}

} // namespace

TagStart start_of(SwarmTag const& tag) {
    std::uint64_t bits = 0;
    for (std::size_t at = 0; at < sizeof(bits); ++at) {
        bits = bits << 8U | tag.bytes[at];
    }
    return TagStart{bits};
}

Census Census::with(std::vector<CensusRow> changes) const {
    auto const by_swarm = [](CensusRow const& a, CensusRow const& b) { return a.swarm < b.swarm; };
    std::ranges::stable_sort(changes, by_swarm);
    std::vector<CensusRow> all(rows_.size() + changes.size());
    std::ranges::merge(rows_, changes, all.begin(), by_swarm);

    Census next;
    next.rows_.reserve(all.size());
    next.shelves_.resize((std::size_t{1} << shelf_bits) + 1);
    for (std::size_t at = 0; at < all.size(); ++at) {
        bool const is_replaced = at + 1 < all.size() && all[at + 1].swarm == all[at].swarm;
        if (!is_replaced && all[at].count != Headcount()) {
            next.rows_.push_back(all[at]);
            ++next.shelves_[shelf_of(all[at].swarm) + 1];
        }
    }
    std::partial_sum(next.shelves_.begin(), next.shelves_.end(), next.shelves_.begin());
    return next;
}

Headcount Census::count(SwarmTag const& swarm) const {
    if (rows_.empty()) {
        return {};
    }
    auto const start = start_of(swarm);
    auto const* const end = rows_.data() + shelves_[shelf_of(start) + 1];
    auto const* const found =
        std::lower_bound(rows_.data() + shelves_[shelf_of(start)], end, start,
                         [](CensusRow const& row, TagStart wanted) { return row.swarm < wanted; });
    return found != end && found->swarm == start ? found->count : Headcount();
}

} // namespace quid::tracker
