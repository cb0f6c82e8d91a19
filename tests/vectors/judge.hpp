// Quid's own verifiers, in the steps that docs/test-vectors.md names.
#pragma once

#include "quid/cashlib/community/parameters.hpp"

#include <nlohmann/json.hpp>

namespace quid::test {

using Json = nlohmann::ordered_json;

/// That of the vectors' arbiter, whose check of escrows is built from it.
inline ecash::EscrowSecret const vectors_escrow_secret{{1, 2, 3}};

/// From community.json.
[[nodiscard]] community::Charter read_charter(Json const& community);

/// The keys `verdict`, and `fails` or `output`, for a vector's input. The kind is "coins", "passes" or "contracts".
[[nodiscard]] Json judge(community::Charter const& charter, std::string_view kind, Json const& input);

} // namespace quid::test
