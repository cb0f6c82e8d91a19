#include "quid/daemon/cli/commands.hpp"

int main(int argc, char** argv) {
    using namespace quid::cli;
    Command quid{"quid", "A BitTorrent client in which seeding pays"};
    add_daemon_command(quid);
    add_adding_commands(quid);
    add_import_command(quid);
    add_catalogue_commands(quid);
    add_listing_commands(quid);
    add_changing_commands(quid);
    add_rss_commands(quid);
    add_play_command(quid);
    add_wallet_commands(quid);
    add_seedbox_command(quid);
    add_patron_commands(quid);
    add_blocklist_commands(quid);
    add_operation_commands(quid);
    add_log_command(quid);
    add_repair_command(quid);
    add_audit_command(quid);
    add_bank_commands(quid);
    add_tracker_commands(quid);
    add_demo_command(quid);
    add_certificate_commands(quid);
    add_zkp_commands(quid);
    add_sim_commands(quid);
    add_manual_commands(quid);
    return run(quid, argc, argv);
}
