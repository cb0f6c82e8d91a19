// Gifts: coins that are paid into a pot with no name, and that one account takes out. docs/ecash.md gives the rules.
#pragma once

#include "quid/cashlib/bank/limits.hpp"
#include "quid/cashlib/bank/machine_messages.hpp"
#include "quid/cashlib/community/invite.hpp"

namespace quid::bank {

/// The key that follows from a gift's link.
struct GiftId {
    VerifyingKey key;

    bool operator==(GiftId const&) const = default;
    static auto fields(auto& self) { return std::tie(self.key); }
};

[[nodiscard]] inline SigningKey gift_key(Primitives const& primitives, CommunityId const& community,
                                         community::InviteCode const& code) {
    return primitives.derive<SigningKey>(code, "quid gift key", community);
}

/// It names no account. Without coins, it only asks how the gift stands.
struct GiftCoins {
    CommunityId community;
    GiftId gift;
    /// What the pot is to hold in the end.
    Credits amount{};
    BoundedList<ecash::EndorsedCoin, max_batch> coins;

    /// To which the coins must be made out.
    [[nodiscard]] ecash::Ticket ticket() const { return hash_of<ecash::Ticket>("quid gift ticket", gift, amount); }
    static auto fields(auto& self) { return std::tie(self.community, self.gift, self.amount, self.coins); }
};

struct GiftReply {
    /// All that has been paid into the pot.
    Credits funded{};
    bool is_taken = false;
    /// Some of the coins have no verdict yet, and must come again.
    bool is_put_off = false;

    static auto fields(auto& self) { return std::tie(self.funded, self.is_taken, self.is_put_off); }
};

/// Takes the pot for the account that gives the order.
struct GiftClaim {
    GiftId gift;
    ClaimToken token;
    /// For a giver that takes back what it has not finished.
    bool takes_part = false;
    /// By the gift's key.
    Signature consent;

    [[nodiscard]] Digest context(CommunityId const& community, ecash::AccountKey const& account) const {
        return hash_of("quid gift claim", community, account, token, takes_part);
    }
    static auto fields(auto& self) { return std::tie(self.gift, self.token, self.takes_part, self.consent); }
};

struct GiftReceipt {
    Credits credited{};
    /// What the bank has kept for opening the account.
    Credits fee{};
    /// The closed account whose balance it was.
    std::optional<ecash::AccountKey> replaces;

    static auto fields(auto& self) { return std::tie(self.credited, self.fee, self.replaces); }
};

/// On which members may pay for each other's accounts.
struct InviteTerms {
    /// The smallest gift that opens one.
    Credits least{};
    /// The part of the gift that nobody gets, so that accounts are not free.
    Credits fee{};

    static auto fields(auto& self) { return std::tie(self.least, self.fee); }
};

/// Opens an account with a gift. The slip answers the claim.
struct PaidJoin {
    ecash::AccountKey account;
    VerifyingKey request_key;
    /// As in a JoinRequest.
    ecash::AccountProof proof;
    GiftClaim claim;

    static auto fields(auto& self) { return std::tie(self.account, self.request_key, self.proof, self.claim); }
};

} // namespace quid::bank
