// How the machines of an account share its credit. docs/ecash.md gives the reasons.
#pragma once

#include "quid/cashlib/wallet/machine_note.hpp"

namespace quid::wallet {

struct HeardMachine {
    bank::MachineEntry entry;
    std::optional<MachineNote> note;
};

/// For one thread at a time.
class Sharing {
public:
    explicit Sharing(Context& context) : context_(context), store_(context.store) {}

    [[nodiscard]] MachineNote note(Instant now, bank::Generation const& generation);
    /// Takes this machine's share of new income, and gives up coins for a machine that lacks them. `others` are those
    /// in use.
    void take(Instant now, bank::Statement const& statement, std::vector<HeardMachine> const& others);

    /// What the standard stock may take of `available`, of which `kept` stays in the account anyway.
    [[nodiscard]] Credits stockable(Credits available, Credits kept);
    void note_withdrawal(Credits value);
    /// A payment has no coins, so the stock gets more than its share.
    void widen_share(Instant now);
    /// Queues them for a return that is not held.
    void give_up_coins(Credits value);

private:
    [[nodiscard]] bool has_spent_within(Instant now, Duration time);
    [[nodiscard]] bool buys(Instant now);
    void serve(Instant now, HeardMachine const& other);

    Context& context_;
    WalletStore& store_;
    std::int64_t other_buyers_ = 0;
    std::optional<Instant> last_want_;
};

} // namespace quid::wallet
