// What the machines of an account tell each other through the bank, and what a new one gets from the first.
#pragma once

#include "quid/cashlib/wallet/context.hpp"

namespace quid::wallet {

/// Padded with zeros, so that all notes have one length.
using MachineName = FixedBytes<struct MachineNameTag, 64>;

struct MachineNote {
    MachineName name;
    /// Of the visit that carried it.
    bank::Generation generation;
    /// By its own clock.
    Instant written;
    /// Free or promised.
    Credits coins{};
    /// What it needs in the account before a purchase can go on.
    Credits lacking{};
    /// It keeps a stock, and so takes a share of the account's income.
    bool buys = false;
    std::uint64_t next_withdrawal = 0;
    /// At least all that it has withdrawn, if `has_all_purses`.
    ledger::Flow withdrawn{};
    bool has_all_purses = false;

    static auto fields(auto& self) {
        return std::tie(self.name, self.generation, self.written, self.coins, self.lacking, self.buys,
                        self.next_withdrawal, self.withdrawn, self.has_all_purses);
    }
};

[[nodiscard]] MachineName to_machine_name(std::string_view name);
/// Harmless to print.
[[nodiscard]] std::string text_of(MachineName const& name);

[[nodiscard]] bank::SealedNote seal_note(Credentials const& member, MachineNote const& note, ecash::Scheme& scheme);
/// Nothing unless that machine has sealed it.
[[nodiscard]] std::optional<MachineNote> open_note(Credentials const& member, bank::MachineEntry const& entry);

struct MachineParcel {
    Seed seed;
    Linkage linkage;

    static auto fields(auto& self) { return std::tie(self.seed, self.linkage); }
};

/// These take a machine's link.
[[nodiscard]] bank::LinkTicket ticket_of(Primitives const& primitives, community::Invite const& link);
[[nodiscard]] bank::SealedParcel seal_parcel(Primitives const& primitives, community::Invite const& link,
                                             MachineParcel const& parcel);
[[nodiscard]] Result<MachineParcel> open_parcel(Primitives const& primitives, community::Invite const& link,
                                                bank::SealedParcel const& sealed);

} // namespace quid::wallet
