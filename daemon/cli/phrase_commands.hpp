// A member's commands about the recovery phrase, and what they share with those that join and restore.
#pragma once

#include "quid/daemon/cli/command.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"

namespace quid::cli {

/// From the file that --phrase-file names, or else from standard input.
[[nodiscard]] Result<std::string> read_phrase(Arguments const& arguments);
void print_recovery(api::Recovery const& recovery);
void print_phrase_place(api::WalletStatus const& wallet);
void print_notices(api::WalletStatus const& wallet);

void add_phrase_commands(Command& quid);

} // namespace quid::cli
