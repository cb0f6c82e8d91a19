// How many members seed and want each torrent of a community.
#pragma once

#include "quid/daemon/tracker/swarm.hpp"

namespace quid::tracker {

/// The first 8 bytes of a SwarmTag. Joining a swarm takes the whole tag.
enum class TagStart : std::uint64_t { last = ~std::uint64_t{0} };

[[nodiscard]] TagStart start_of(SwarmTag const& tag);

struct CensusRow {
    TagStart swarm{};
    Headcount count;

    static auto fields(auto& self) { return std::tie(self.swarm, self.count); }
};

/// A member's copy. It never changes, so any thread may read it.
class Census {
public:
    /// A later row replaces an earlier one for the same swarm, and a row of zeros removes it.
    [[nodiscard]] Census with(std::vector<CensusRow> changes) const;

    /// Zeros for a swarm in which nobody is online. It takes about as long as a lookup in a hash table.
    [[nodiscard]] Headcount count(SwarmTag const& swarm) const;
    [[nodiscard]] std::size_t size() const { return rows_.size(); }

private:
    /// Ascending.
    std::vector<CensusRow> rows_;
    /// For each value of the first 16 bits, and for one past the last: where its rows begin.
    std::vector<std::uint32_t> shelves_;
};

} // namespace quid::tracker
