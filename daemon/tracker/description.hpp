// The file by which the operator of a separate tracker makes it known to the bank's.
#pragma once

#include "quid/cashlib/community/server.hpp"

namespace quid::tracker {

[[nodiscard]] std::string describe(community::Server const& tracker);
/// Takes the text however it was wrapped or quoted on its way, and refuses one that was damaged.
[[nodiscard]] Result<community::Server> parse_description(std::string_view text);

} // namespace quid::tracker
