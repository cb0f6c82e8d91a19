#pragma once

#include "quid/daemon/cli/command.hpp"

namespace quid::cli {

/// `quid bank grant` and `quid bank allowance`.
void add_credit_commands(Command& bank);

} // namespace quid::cli
