// What a daemon and the bank's server say about joining with a certificate.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/daemon/admission/terms.hpp"

namespace quid::services {

/// An AdmissionRequest, answered with an AdmissionReply.
constexpr std::string_view admission_path = "/admission";
constexpr std::size_t longest_admission_request = cert::longest_proof + (16 << 10);

/// The offer comes in parts, so that asking for it makes the server hold little.
constexpr std::size_t offer_part_bytes = 256 << 10;
/// A proof's time may be so much older than the bank's.
constexpr Duration credential_lifetime = std::chrono::hours(1);
/// For its turn and its check.
constexpr Duration longest_wait_for_verdict = std::chrono::seconds(80);

struct OfferRequest {
    std::uint32_t first_byte = 0;

    static auto fields(auto& self) { return std::tie(self.first_byte); }
};

struct OfferPart {
    /// Of the whole encoded offer.
    Digest digest;
    std::uint32_t size = 0;
    Instant time;
    Bytes bytes;

    static auto fields(auto& self) { return std::tie(self.digest, self.size, self.time, self.bytes); }
};

struct AccountKeys {
    ecash::AccountKey account;
    VerifyingKey request_key;
    ecash::AccountProof proof;

    static auto fields(auto& self) { return std::tie(self.account, self.request_key, self.proof); }
};

/// The account's keys under a private pseudonym, and a blinded invite under a linkable one.
using Wish = std::variant<AccountKeys, admission::BlindedInvite>;

/// What the holder signs. The proof adds the policy, the community and the time.
[[nodiscard]] inline Digest message_for(Wish const& wish) {
    auto const* const keys = std::get_if<AccountKeys>(&wish);
    return keys != nullptr ? hash_of("quid certificate join", keys->account, keys->request_key)
                           : hash_of("quid certificate invite", wish);
}

struct ProvedWish {
    Wish wish;
    admission::Credential credential;

    static auto fields(auto& self) { return std::tie(self.wish, self.credential); }
};

struct BlindJoin {
    AccountKeys keys;
    community::InviteCode code;
    Bytes signature;

    static auto fields(auto& self) { return std::tie(self.keys, self.code, self.signature); }
};

using AdmissionRequest = std::variant<OfferRequest, ProvedWish, BlindJoin>;

enum class AdmissionRefusal : std::uint8_t {
    closed,
    /// The offer has changed, or the proof's time is too far from the bank's.
    outdated,
    invalid,
    /// The pseudonym has had its account or its invite.
    used,
    /// The proof was not checked.
    busy,
    /// The bank lacks its prover, or a fresh CRL.
    out_of_order,
    last = out_of_order,
};

/// The encoded answer to a join.
using JoinReply = Opaque<struct JoinReplyTag>;

using AdmissionReply = std::variant<AdmissionRefusal, OfferPart, JoinReply, admission::BlindSignature>;

} // namespace quid::services
