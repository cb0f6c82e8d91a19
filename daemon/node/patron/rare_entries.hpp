#pragma once

#include "quid/daemon/catalogue/copy/copy.hpp"

namespace quid::node {

struct RareEntry {
    /// Without its description and tags.
    catalogue::Entry entry;
    std::int64_t seeders = 0;
};

/// The catalogue's entries that have from 1 to `most_seeders` seeders by this census.
[[nodiscard]] Result<std::vector<RareEntry>>
rare_entries(catalogue::Index& index, std::shared_ptr<tracker::Census const> const& census, std::int64_t most_seeders);

} // namespace quid::node
