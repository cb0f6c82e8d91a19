// The life of a setup after it is made: promised, and then spent or free again. Funds describes the first three calls.
#pragma once

#include "quid/cashlib/wallet/context.hpp"

namespace quid::wallet {

class Promises {
public:
    explicit Promises(Context& context) : context_(context), store_(context.store) {}

    [[nodiscard]] Result<> bind_contract(SetupId const& id, ContractId const& contract, Instant deadline);
    void close(Instant now, SetupId const& id);
    [[nodiscard]] Result<Endorsements> spend(Instant now, SetupId const& id);

    /// Belongs in the transaction that stores the arbiter's news.
    void spend_awarded(Instant now);
    /// The bank lists a coin of a setup that is in doubt, so the arbiter awarded it in the time that it has lost.
    void spend_lost_award(Instant now, SetupId const& id);
    /// The closed setups on which no award is possible. Read the bank's feed after this, and then call `free`.
    [[nodiscard]] std::vector<SetupId> lapsed();
    void free(Instant now, SetupId const& id);
    /// Gives a history line to each purchase that has not finished in good time.
    void announce_holds(Instant now, Duration patience);

private:
    void mark_spent(Instant now, StoredSetup& setup, LineKind kind);

    Context& context_;
    WalletStore& store_;
};

} // namespace quid::wallet
