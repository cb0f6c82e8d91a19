#pragma once

#include "quid/cashlib/bank/bank.hpp"
#include "quid/cashlib/community/parameters_source.hpp"

namespace quid::bank {

/// For the arbiter beside a bank. The bank must outlive it.
[[nodiscard]] community::ParametersSource parameters_source(Bank& bank);

} // namespace quid::bank
