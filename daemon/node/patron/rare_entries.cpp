#include "quid/daemon/node/patron/rare_entries.hpp"

namespace quid::node {

Result<std::vector<RareEntry>>
rare_entries(catalogue::Index& index, std::shared_ptr<tracker::Census const> const& census, std::int64_t most_seeders) {
    // In pages, so that the user's searches get their turn. Dead entries come last, and are not read.
    catalogue::Query query{.order = catalogue::Order::seeders, .limit = 2000};
    std::vector<RareEntry> rare;
    for (bool has_more = true; has_more; query.offset += query.limit) {
        QUID_TRY(hits, index.search(query, census));
        has_more = hits.page.size() == query.limit && hits.page.back().heads.seeding > 0;
        for (auto& hit : hits.page) {
            if (hit.heads.seeding > 0 && hit.heads.seeding <= most_seeders) {
                hit.entry.listing.description = std::string();
                hit.entry.listing.tags = {};
                rare.push_back({std::move(hit.entry), hit.heads.seeding});
            }
        }
    }
    return rare;
}

} // namespace quid::node
