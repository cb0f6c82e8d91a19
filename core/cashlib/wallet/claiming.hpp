// Taking a gift for the account. A giver takes one back in the same way, so the bank cannot tell it from a receiver.
#pragma once

#include "quid/cashlib/wallet/giving.hpp"

namespace quid::wallet {

[[nodiscard]] bank::GiftClaim claim_for(Credentials const& member, community::InviteCode const& code,
                                        bank::ClaimToken const& token, bool takes_part = false);

/// For a link with which a folder joins. It is the same at each try, since that folder has stored its seed.
[[nodiscard]] bank::ClaimToken joining_token(Credentials const& stranger, community::Invite const& link);

/// For one thread at a time. A claim is stored before it is sent, and sent until it is answered.
class Claiming {
public:
    Claiming(Context& context, BankClient& bank, Giving& giving)
        : context_(context), store_(context.store), bank_(bank), giving_(giving) {}

    /// These return what the account has got.
    [[nodiscard]] Result<Credits> receive(Instant now, Credentials const& member, community::Invite const& link);
    [[nodiscard]] Result<Credits> take_back(Instant now, Credentials const& member, GiftNumber number);
    /// Sends the claims that have no answer. Returns whether there were any.
    [[nodiscard]] Result<bool> go_on(Instant now, Credentials const& member);

private:
    [[nodiscard]] Result<Credits> begin(Instant now, Credentials const& member, StoredGift gift);
    /// An error that is a verdict has ended the claim.
    [[nodiscard]] Result<Credits> finish(Instant now, Credentials const& member, StoredGift gift);
    [[nodiscard]] Result<Credits> take_refusal(StoredGift gift, bank::Refusal refusal);
    void end(StoredGift gift, GiftState state);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
    Giving& giving_;
};

} // namespace quid::wallet
