// The file in which an operator keeps the community's root key offline.
#pragma once

#include "quid/base/signature.hpp"
#include "quid/daemon/cli/command.hpp"

namespace quid::cli {

/// The key in the file that --root-key names, if it is given.
[[nodiscard]] Result<std::optional<SigningKey>> root_key_option(Arguments const& arguments);

void add_root_key_commands(Command& bank);

} // namespace quid::cli
