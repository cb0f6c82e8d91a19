#pragma once

#include "quid/daemon/rpc/schema/audit.hpp"

namespace quid::cli {

/// A table of the ways in which credit was granted, after an empty line. It prints nothing if there are none.
void print_measures(std::vector<api::LedgerMeasure> const& measures);

} // namespace quid::cli
