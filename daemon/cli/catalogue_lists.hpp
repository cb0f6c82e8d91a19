// What `quid bank catalogue` prints.
#pragma once

#include "quid/daemon/cli/operator.hpp"

namespace quid::cli {

/// The start of a pseudonym, which is enough to tell publishers apart.
[[nodiscard]] std::string publisher_label(Pseudonym const& publisher);

/// Adds the subcommands that change no entry, and makes `list` the default.
void add_catalogue_lists(Command& group);

} // namespace quid::cli
