#pragma once

#include "quid/cashlib/community/standard_price.hpp"
#include "quid/daemon/cli/command.hpp"

namespace quid::cli {

/// Tells the operator what a change that has been made means, and the members by a notice, which replaces that of the
/// change before. The price stands even if the notice cannot be posted.
void announce_standard_price(Arguments const& arguments, Price before, Price now);

} // namespace quid::cli
