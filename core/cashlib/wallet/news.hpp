// Reads the three feeds, and draws their consequences.
#pragma once

#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/cashlib/wallet/claims_reader.hpp"

namespace quid::wallet {

/// For one thread at a time.
class News {
public:
    News(Context& context, Link& link, BankClient& bank, Promises& promises)
        : context_(context), store_(context.store), bank_(bank), promises_(promises), claims_(context, link, promises) {
    }

    [[nodiscard]] Result<> read_claims(Instant now, Credentials const& member) { return claims_.read(now, member); }
    /// These two return the date at which the feed was complete.
    [[nodiscard]] Result<Instant> read_revocations(Credentials const& member);
    [[nodiscard]] Result<Instant> read_serials(Instant now, Credentials const& member);

private:
    /// A page that continues what we have read. After a gap at the bank, we go back until one does.
    [[nodiscard]] Result<community::FeedPage> next_page(Credentials const& member, community::FeedName feed);
    /// The feed lists a coin that we have not recorded as spent.
    void strike(Instant now, StoredCoin const& coin);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
    Promises& promises_;
    ClaimsReader claims_;
};

} // namespace quid::wallet
