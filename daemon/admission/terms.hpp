#pragma once

#include "quid/certificates/proof.hpp"
#include "quid/daemon/admission/blind_invite.hpp"

namespace quid::admission {

/// On which a community gives holders of certificates an account. Its parameters hold their hash.
struct Terms {
    cert::Policy policy;
    std::int64_t credit = 0;
    /// Exactly if the pseudonym is linkable. A holder then gets a blind invite in place of an account.
    std::optional<InviteKey> invite_key;

    /// Refuses terms that show a name, or under which a key could open two accounts.
    [[nodiscard]] Result<> check() const;

    static auto fields(auto& self) { return std::tie(self.policy, self.credit, self.invite_key); }
};

/// All that a holder needs from the bank.
struct Offer {
    /// Encoded, as they are hashed.
    Bytes terms;
    std::vector<cert::RevocationList> lists;

    static auto fields(auto& self) { return std::tie(self.terms, self.lists); }
};

constexpr std::size_t longest_offer = 40 << 20;

/// What a daemon gives the holder's program.
struct Application {
    Offer offer;
    /// The scope of the pseudonym follows from this alone, so that it outlives every change of the terms.
    Digest community;
    /// It covers the account's keys, or the blinded invite.
    Digest message;
    /// The bank's.
    Instant time;

    [[nodiscard]] cert::Claim claim() const { return {scope_of(community), message, time}; }
    [[nodiscard]] static cert::Scope scope_of(Digest const& community) {
        return hash_of<cert::Scope>("quid admission", community);
    }

    static auto fields(auto& self) { return std::tie(self.offer, self.community, self.message, self.time); }
};

/// What the holder's program gives back, and the daemon passes on.
struct Credential {
    /// The hash of the encoded offer.
    Digest offer;
    Instant time;
    cert::Proof proof;

    static auto fields(auto& self) { return std::tie(self.offer, self.time, self.proof); }
};

} // namespace quid::admission
