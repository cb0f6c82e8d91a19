#include "quid/cashlib/ledger/prices.hpp"

namespace quid::ledger {

std::vector<DatedPrice> prices_for(Row const& row, community::Charter const& charter,
                                   std::vector<DatedPrice> const& known) {
    auto const* const founding = *charter.at(1);
    std::vector<DatedPrice> prices{{founding->standard_price, founding->era.since}};
    for (std::uint32_t version = 2; version <= row.parameters_version; ++version) {
        if (auto const price = (*charter.at(version))->standard_price; price != prices.back().price) {
            prices.push_back({price, prices.size() < known.size() ? known[prices.size()].since : row.time});
        }
    }
    return prices;
}

} // namespace quid::ledger
