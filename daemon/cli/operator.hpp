// What the `quid bank` commands share. They work on the bank's stores, whether or not its server runs.
#pragma once

#include "quid/daemon/cli/command.hpp"
#include "quid/daemon/services/server_catalogue.hpp"

namespace quid::cli {

[[nodiscard]] Command::Action on_stores(std::function<Result<>(services::OpenStores const&, Arguments const&)> action);
[[nodiscard]] Command::Action on_bank(Result<> (*action)(bank::Bank&, Arguments const&));
[[nodiscard]] Command::Action on_catalogue(Result<> (*action)(catalogue::server::Keeper&, Arguments const&));

/// A command that takes an account's number, which `account_argument` reads.
Command& add_account_command(Command& bank, std::string name, std::string summary);
[[nodiscard]] bank::AccountNumber account_argument(Arguments const& arguments);

void add_account_commands(Command& bank);
void add_credit_commands(Command& bank);
void add_membership_commands(Command& bank);
void add_admission_command(Command& bank);
void add_book_commands(Command& bank);
void add_profile_commands(Command& bank);
void add_moderation_commands(Command& bank);

} // namespace quid::cli
