// Each group of commands adds itself to `quid`. main.cpp calls these in the order that help shows.
#pragma once

#include "quid/daemon/cli/command.hpp"

namespace quid::cli {

void add_wallet_commands(Command& quid);
void add_audit_command(Command& quid);
void add_bank_commands(Command& quid);
void add_tracker_commands(Command& quid);
void add_demo_command(Command& quid);
void add_sim_commands(Command& quid);
void add_daemon_command(Command& quid);
void add_repair_command(Command& quid);
void add_adding_commands(Command& quid);
void add_import_command(Command& quid);
void add_catalogue_commands(Command& quid);
void add_listing_commands(Command& quid);
void add_changing_commands(Command& quid);
void add_play_command(Command& quid);
void add_seedbox_command(Command& quid);
void add_patron_commands(Command& quid);
void add_rss_commands(Command& quid);
void add_log_command(Command& quid);
void add_blocklist_commands(Command& quid);
void add_operation_commands(Command& quid);
void add_certificate_commands(Command& quid);
void add_zkp_commands(Command& quid);
void add_manual_commands(Command& quid);

} // namespace quid::cli
