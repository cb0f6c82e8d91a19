// The giver's side of a gift: making out coins for it, and bringing them to the bank with no name.
#pragma once

#include "quid/cashlib/wallet/bank_client.hpp"

namespace quid::wallet {

[[nodiscard]] bank::GiftId id_of_gift(Credentials const& member, community::InviteCode const& code);

/// For one thread at a time. A call that returns a bool says whether it did something.
class Giving {
public:
    Giving(Context& context, BankClient& bank) : context_(context), store_(context.store), bank_(bank) {}

    [[nodiscard]] Result<GiftNumber> begin(Instant now, Credentials const& member, Credits amount, bool is_invite);
    /// Spends some coins on a gift that lacks them. The wallet must be caught up.
    [[nodiscard]] bool make_coins(Instant now, Credentials const& member);
    /// Sends some of the coins that the bank has not answered, or may have lost.
    [[nodiscard]] Result<bool> deliver(Instant now, Credentials const& member);
    /// Asks the bank which of the open gifts have been received.
    [[nodiscard]] Result<> look_up(Credentials const& member);

private:
    [[nodiscard]] Result<> check_means(Credits amount, bool is_invite);
    /// The terms of a gift's coins, but for their shape and place. Nothing if the wallet may not pay now.
    [[nodiscard]] std::optional<ecash::CoinTerms> terms_for(Instant now, Credentials const& member,
                                                            StoredGift const& gift);
    [[nodiscard]] bool ask_for_more(Instant now, Credentials const& member, StoredGift gift);
    void follow_gap(Instant now, Credentials const& member, Instant last_gap);
    [[nodiscard]] Result<bank::GiftReply> send(Credentials const& member, StoredGift const& gift,
                                               std::vector<GiftCoin> const& coins);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
    /// When the coins that a gap may have taken go to the bank again.
    std::optional<Instant> resend_at_;
    Instant pruned_at_;
    /// How often the restocker has been asked for coins since `asking_since_`.
    int times_asked_ = 0;
    Instant asking_since_;
};

} // namespace quid::wallet
