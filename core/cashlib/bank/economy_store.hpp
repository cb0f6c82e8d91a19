// The bank's SQL about how credit comes in and goes round. It decides nothing.
#pragma once

#include "quid/store/database.hpp"

namespace quid::bank {

/// One of the bank's migrations.
inline constexpr char const* economy_schema = R"(
    ALTER TABLE accounts ADD COLUMN last_seen BIGINT;
)";

} // namespace quid::bank
