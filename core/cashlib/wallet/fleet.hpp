// The machines of an account, as one of them sees them: linking, removing, and what the bank says of the others.
#pragma once

#include "quid/cashlib/wallet/errands.hpp"
#include "quid/cashlib/wallet/sharing.hpp"

namespace quid::wallet {

/// For one thread at a time.
class Fleet {
public:
    Fleet(Context& context, BankClient& bank, Errands& errands, Audit& audit, Sharing& sharing);

    /// Returns the link with which another machine joins.
    [[nodiscard]] Result<community::Invite> link(Instant now, Credentials const& member);
    /// Removes another machine, whose coins `go_on` then returns, or else this one.
    [[nodiscard]] Result<> unlink(Instant now, Credentials const& member, bank::MachineNumber number);

    /// For a visit.
    [[nodiscard]] bank::SealedNote note(Instant now, Credentials const& member, bank::Generation const& generation);
    /// Takes a slip that has the roster, unless the account has only ever had one machine.
    void take_roster(Credentials const& member, Signed<bank::Slip> const& slip);
    /// Once the books have the visit's statement.
    void share_out(Instant now, bank::Statement const& statement);
    /// What the other machines may have withdrawn, by the slip.
    [[nodiscard]] Credits withdrawn_elsewhere(bank::Slip const& slip);
    /// Another machine, which seems to be running, has coins that this one waits for.
    [[nodiscard]] bool awaits_coins(Instant now);

    /// On the first machine: takes one step towards having the coins of removed machines. An account that is moving to
    /// a new phrase has all others removed. Returns whether it did something.
    [[nodiscard]] Result<bool> go_on(Instant now, Credentials const& member);

private:
    /// What the bank has said that a machine withdrew, and the newest note of that machine then.
    struct Charge {
        ledger::Flow withdrawn{};
        bank::Generation since;
    };

    void show_roster(Credentials const& member, bank::Roster roster);
    /// Only the first machine can tell these.
    void check_listing(Credentials const& member, Signed<bank::Slip> const& slip);
    [[nodiscard]] bool has_derived_key(Credentials const& member, bank::MachineEntry const& entry);
    [[nodiscard]] bool is_proved_removed(Credentials const& member, bank::MachineEntry const& entry);
    void check_against_notes(Signed<bank::Slip> const& slip);
    [[nodiscard]] Credits unlisted_in(bank::Slip const& slip);
    [[nodiscard]] std::optional<bank::MachineState> state_of(bank::MachineNumber number) const;
    [[nodiscard]] bool is_in_use(bank::MachineNumber number) const;
    [[nodiscard]] Result<> remove(Credentials const& member, bank::MachineNumber number);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
    Errands& errands_;
    Audit& audit_;
    Sharing& sharing_;
    bank::Roster roster_;
    /// Those in use.
    std::vector<HeardMachine> others_;
    std::map<bank::MachineNumber, Charge> charges_;
    Instant last_gap_;
    /// Each takes several multiplications, and every visit lists them all.
    std::map<bank::MachineNumber, VerifyingKey> request_keys_;
};

} // namespace quid::wallet
