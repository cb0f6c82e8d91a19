// Linking, listing and removing the machines of an account.
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/cli/wallet_commands.hpp"
#include "quid/daemon/rpc/schema/machines.hpp"

namespace quid::cli {
namespace {

Result<> print_machine_link(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, api::LinkMachine()));
    arguments.has("--json") ? print_json(reply) : print_line(reply.link);
    return {};
}

Result<> list_machines(Arguments const& arguments) {
    QUID_TRY(reply, ask_wallet(arguments, api::GetMachines{.refresh = true}));
    if (arguments.has("--json")) {
        print_json(reply.machines);
        return {};
    }
    if (reply.machines.empty()) {
        return fail("this machine has been removed from its account");
    }
    Table table({">ID", "Name", ">In coins", "Last seen", ""});
    for (auto const& machine : reply.machines) {
        auto const* const remark = machine.is_this                               ? "this machine"
                                   : machine.state == api::MachineState::awaited ? "its link is not used yet"
                                                                                 : "";
        table.add({std::to_string(machine.id), machine.name.empty() ? "-" : machine.name, std::to_string(machine.coins),
                   machine.last_seen ? local_minute(*machine.last_seen) : "-", remark});
    }
    table.print();
    return {};
}

Result<> unlink_machine(Arguments const& arguments) {
    auto const id = arguments.integer("ID", 1, std::numeric_limits<std::int32_t>::max()).value();
    QUID_TRY(reply, ask_wallet(arguments, api::RemoveMachine{id}));
    if (arguments.has("--json")) {
        print_json(reply.machines);
    } else if (reply.machines.empty()) {
        say("This machine has left the account, and has put its coins back into it.");
    } else {
        say("Machine {} is removed. Any coins that it had go back to the account, and are held there for some hours.",
            id);
        say("If somebody else has that machine now, run `quid new-phrase` at once.");
    }
    return {};
}

} // namespace

void add_machine_commands(Command& quid) {
    auto const add = std::bind_front(add_wallet_command, std::ref(quid));
    add("link", "Print a link with which `quid join` adds one more machine to this account, within a day",
        print_machine_link);
    add("machines", "List the machines of this account", list_machines);
    add("unlink", "Remove a machine from this account", unlink_machine)
        .argument("ID", "The machine's number, as `quid machines` shows it");
}

} // namespace quid::cli
