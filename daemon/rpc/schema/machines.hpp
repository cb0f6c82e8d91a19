// The requests about the machines that share an account.
#pragma once

#include "quid/daemon/rpc/schema/keys.hpp"

namespace quid::api {

enum class MachineState { awaited, linked, unknown };

constexpr auto names_of(MachineState /*any*/) {
    using enum MachineState;
    return std::to_array<Named<MachineState>>({{awaited, "awaited"}, {linked, "linked"}});
}

struct Machine {
    /// The machine that has the recovery phrase is 1.
    std::int64_t id = 0;
    std::string name;
    /// A machine is awaited while its link is unused.
    MachineState state{};
    bool is_this = false;
    /// The credit that it holds in coins.
    std::int64_t coins = 0;
    std::optional<UnixTime> last_seen;

    bool operator==(Machine const&) const = default;

    static constexpr void keys(auto& key) {
        key("id", &Machine::id);
        key("name", &Machine::name);
        key("state", &Machine::state);
        key("this", &Machine::is_this);
        key("coins", &Machine::coins);
        key("last_seen", &Machine::last_seen, nullable);
    }
};

struct MachineList {
    std::vector<Machine> machines;

    static constexpr void keys(auto& key) { key("machines", &MachineList::machines); }
};

struct GetMachines {
    static constexpr Method<MachineList> method{"wallet-machines", Reading::question};
    /// Asks the bank first.
    bool refresh = false;

    static constexpr void keys(auto& key) { key("refresh", &GetMachines::refresh); }
};

struct MachineLink {
    /// `wallet-join` takes it on the other machine.
    std::string link;
    UnixTime expires = 0;

    static constexpr void keys(auto& key) {
        key("link", &MachineLink::link);
        key("expires", &MachineLink::expires);
    }
};

/// Only on the machine that has the recovery phrase.
struct LinkMachine : Nothing {
    static constexpr Method<MachineLink> method{"wallet-link"};
};

/// The machine with the recovery phrase removes any other. A linked machine removes only itself.
struct RemoveMachine {
    static constexpr Method<MachineList> method{"wallet-unlink"};
    std::int64_t id = 0;

    static constexpr void keys(auto& key) { key("id", &RemoveMachine::id, Rule{.least = 1, .is_mandatory = true}); }
};

} // namespace quid::api
