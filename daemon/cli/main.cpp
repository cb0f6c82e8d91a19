#include "quid/daemon/cli/commands.hpp"

int main(int argc, char** argv) {
    using namespace quid::cli;
    Command quid{"quid", "A BitTorrent client in which seeding pays"};
    add_wallet_commands(quid);
    add_bank_commands(quid);
    add_demo_command(quid);
    add_manual_commands(quid);
    return run(quid, argc, argv);
}
