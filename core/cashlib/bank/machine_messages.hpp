// What the bank knows of the machines that share an account. docs/ecash.md gives the rules.
#pragma once

#include "quid/cashlib/ledger/row.hpp"

namespace quid::bank {

/// The first has the recovery phrase. An account never uses a number twice.
enum class MachineNumber : std::uint16_t { first = 1, last = 1024 };

constexpr std::uint16_t format_as(MachineNumber machine) {
    return static_cast<std::uint16_t>(machine);
}

/// Linked or awaited at one time. The tracker serves as many daemons of one member.
constexpr std::size_t max_machines = 8;
constexpr Duration machine_link_lifetime = std::chrono::days(1);
/// Of a note, and of the secrets that wait for a new machine.
constexpr std::size_t longest_sealed_part = 256;

/// Each machine numbers its withdrawals in a range of its own.
constexpr std::uint64_t withdrawals_per_machine = std::uint64_t{1} << 40U;

[[nodiscard]] constexpr std::uint64_t first_withdrawal_of(MachineNumber machine) {
    return (static_cast<std::uint64_t>(machine) - 1) * withdrawals_per_machine;
}

[[nodiscard]] constexpr MachineNumber machine_of_withdrawal(std::uint64_t number) {
    return static_cast<MachineNumber>(number / withdrawals_per_machine + 1);
}

enum class MachineState : std::uint8_t {
    /// Its link has not been used.
    awaited,
    linked,
    removed,
    /// It belonged to an earlier recovery phrase. Its withdrawals count as the first machine's.
    former,
    /// Its link was not used in time. The bank stores this as `awaited`.
    expired,
    last = expired,
};

/// What a machine tells the others. Only they can read it, and all have one length.
using SealedNote = BoundedList<std::uint8_t, longest_sealed_part>;
/// The secrets of a new machine. Only its link opens them.
using SealedParcel = BoundedList<std::uint8_t, longest_sealed_part>;

struct MachineEntry {
    MachineNumber number = MachineNumber::first;
    VerifyingKey request_key;
    MachineState state = MachineState::linked;
    std::uint64_t next_withdrawal = 0;
    ledger::Flow withdrawn{};
    std::optional<Instant> last_seen;
    SealedNote note;
    /// As in the order that removed it.
    std::optional<Signature> removal;

    [[nodiscard]] bool is_in_use() const { return state == MachineState::awaited || state == MachineState::linked; }
    static auto fields(auto& self) {
        return std::tie(self.number, self.request_key, self.state, self.next_withdrawal, self.withdrawn, self.last_seen,
                        self.note, self.removal);
    }
};

/// The machines of the present recovery phrase, by number.
struct Roster {
    BoundedList<MachineEntry, static_cast<std::size_t>(MachineNumber::last)> machines;
    /// Of all that the account has had.
    MachineNumber highest = MachineNumber::first;

    /// By all machines but one.
    [[nodiscard]] Credits withdrawn_beside(MachineNumber machine) const;
    static auto fields(auto& self) { return std::tie(self.machines, self.highest); }
};

/// Follows from a link's code, and gets the parcel from the bank.
using LinkTicket = FixedSecret<struct LinkTicketTag>;
/// Tells a repeat from another folder that has the same link.
using ClaimToken = FixedBytes<struct ClaimTokenTag>;

[[nodiscard]] inline Digest hash_of_ticket(LinkTicket const& ticket) {
    return hash_of("quid link door", ticket);
}

/// Only the first machine may give this order. It is refused as `out_of_turn` if the number is taken.
struct LinkMachine {
    MachineNumber number = MachineNumber::first;
    VerifyingKey request_key;
    Digest ticket;
    SealedParcel parcel;

    static auto fields(auto& self) { return std::tie(self.number, self.request_key, self.ticket, self.parcel); }
};

/// The first machine removes any other, and another only itself. One that the bank has lost in a gap is stored as
/// removed, so that it cannot come back.
struct UnlinkMachine {
    MachineNumber number = MachineNumber::first;
    VerifyingKey request_key;
    /// By that key. Without it, the bank could have the coins of a running machine returned by name.
    Signature removal;

    [[nodiscard]] static Digest context(CommunityId const& community) {
        return hash_of("quid machine removal", community);
    }
    static auto fields(auto& self) { return std::tie(self.number, self.request_key, self.removal); }
};

struct ParcelRequest {
    LinkTicket ticket;
    ClaimToken token;

    static auto fields(auto& self) { return std::tie(self.ticket, self.token); }
};

struct ParcelReply {
    SealedParcel parcel;

    static auto fields(auto& self) { return std::tie(self.parcel); }
};

} // namespace quid::bank
