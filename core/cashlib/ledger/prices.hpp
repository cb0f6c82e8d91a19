// The history of the standard price. The parameters give the prices, and the ledger their dates.
#pragma once

#include "quid/cashlib/community/parameters.hpp"
#include "quid/cashlib/ledger/row.hpp"

namespace quid::ledger {

/// What `row` must list, if `known` was listed before it.
[[nodiscard]] std::vector<DatedPrice> prices_for(Row const& row, community::Charter const& charter,
                                                 std::vector<DatedPrice> const& known);

} // namespace quid::ledger
