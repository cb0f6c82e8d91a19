// Reads the account's statement and the three feeds, and draws their consequences.
#pragma once

#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/wallet/errands.hpp"
#include "quid/cashlib/wallet/promises.hpp"

namespace quid::wallet {

/// For one thread at a time.
class News {
public:
    News(Context& context, Link& link, BankClient& bank, Errands& errands, Promises& promises)
        : context_(context), store_(context.store), link_(link), bank_(bank), errands_(errands), promises_(promises) {}

    /// Explains in the history how the statement differs from our books, and adopts it. No errand may be unanswered.
    void reconcile(Instant now, bank::Statement const& statement);
    [[nodiscard]] Result<> read_claims(Instant now, Credentials const& member);
    /// These two return the date at which the feed was complete.
    [[nodiscard]] Result<Instant> read_revocations(Credentials const& member);
    [[nodiscard]] Result<Instant> read_serials(Instant now, Credentials const& member);

private:
    /// The feed lists a coin that we have not recorded as spent.
    void strike(Instant now, StoredCoin const& coin, community::SerialEntry const& entry);

    Context& context_;
    WalletStore& store_;
    Link& link_;
    BankClient& bank_;
    Errands& errands_;
    Promises& promises_;
};

} // namespace quid::wallet
