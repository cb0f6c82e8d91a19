// The values of the e-cash. What the rules must read is in the clear; the rest only a Scheme can read.
#pragma once

#include "quid/base/signature.hpp"
#include "quid/cashlib/values.hpp"

namespace quid::ecash {

using BankKey = Opaque<struct BankKeyTag>;
using BankSecret = Opaque<struct BankSecretTag, SecretBytes>;
/// Shows that a bank key cannot be used to tell members apart.
using KeyProof = Opaque<struct KeyProofTag>;
using KeyId = FixedBytes<struct KeyIdTag>;

[[nodiscard]] KeyId id_of(BankKey const& key);

struct BankKeyPair {
    BankKey key;
    BankSecret secret;
    KeyProof proof;

    static auto fields(auto& self) { return std::tie(self.key, self.secret, self.proof); }
};

/// `sk` follows from this.
using AccountSecret = FixedSecret<struct AccountSecretTag>;
/// `pk`, a compressed point. It names an account, and a double spend reveals it.
using AccountKey = FixedBytes<struct AccountKeyTag, 33>;
using AccountProof = Opaque<struct AccountProofTag>;

/// `size` coins of `denomination` each, under one bank key.
struct PurseShape {
    KeyId key;
    std::uint16_t size = 0;
    Credits denomination{};

    [[nodiscard]] Credits value() const { return Credits{size * count(denomination)}; }
    bool operator==(PurseShape const&) const = default;
    static auto fields(auto& self) { return std::tie(self.key, self.size, self.denomination); }
};

/// The member's share of a purse's secrets follows from this.
using PurseSecret = FixedSecret<struct PurseSecretTag>;
using PurseRequest = Opaque<struct PurseRequestTag>;
using PurseAnswer = Opaque<struct PurseAnswerTag>;
/// The bank's signature with all that it signs.
using Purse = Opaque<struct PurseTag, SecretBytes>;

using Serial = FixedBytes<struct SerialTag, 33>;
/// What the bank's feed shows of a serial.
using SerialHash = FixedBytes<struct SerialHashTag, 12>;

[[nodiscard]] SerialHash short_hash(Serial const& serial);

using TicketNonce = FixedBytes<struct TicketNonceTag>;
/// Says who may deposit a coin, and tells the buyer nothing.
using Ticket = FixedBytes<struct TicketTag>;
/// Ties a coin to a session. It differs for each ticket, so the bank cannot group a session's coins.
using SessionMark = FixedBytes<struct SessionMarkTag>;
/// `R`. Two of them under one serial are a double spend.
using Payee = FixedBytes<struct PayeeTag>;

[[nodiscard]] Ticket ticket_for(AccountKey const& seller, TicketNonce const& nonce);
[[nodiscard]] SessionMark mark_for(SessionId const& session, Ticket const& ticket);

/// All that is public about one offer of a coin. The challenge of the coin's proof covers it.
struct CoinTerms {
    CommunityId community;
    std::uint32_t parameters_version = 0;
    PurseShape shape;
    /// `J`.
    std::uint16_t index = 0;
    Ticket ticket;
    SessionMark session;
    /// Only in the returns of the first release, which remain as evidence.
    bool is_return = false;
    /// The date of a feed that the bank signed, rounded down: the coin was made after it.
    Instant date;
    std::uint64_t revocation_version = 0;

    [[nodiscard]] Payee payee() const;
    static auto fields(auto& self) {
        return std::tie(self.community, self.parameters_version, self.shape, self.index, self.ticket, self.session,
                        self.is_return, self.date, self.revocation_version);
    }
};

using CoinBody = Opaque<struct CoinBodyTag>;

/// Worth nothing, and without a serial, until it is endorsed.
struct Coin {
    CoinTerms terms;
    CoinBody body;

    static auto fields(auto& self) { return std::tie(self.terms, self.body); }
};

using Endorsement = Opaque<struct EndorsementTag, SecretBytes>;
/// Opens a coin's commitment to `sk`. It never leaves the spender.
using OwnerSecret = Opaque<struct OwnerSecretTag, SecretBytes>;
using RevocationProof = Opaque<struct RevocationProofTag>;

struct OwnCoin {
    Coin coin;
    Endorsement endorsement;
    OwnerSecret owner;
};

/// What an endorsement or a release uncovers in a coin.
struct OpenedCoin {
    Serial serial;
    /// `T / g^x2`. One hides its owner; two of one serial name them.
    FixedBytes<struct SpendingTagTag, 33> tag;
    Payee payee;

    static auto fields(auto& self) { return std::tie(self.serial, self.tag, self.payee); }
};

using StubProof = Opaque<struct StubProofTag>;

/// What the bank keeps of a coin that it has checked: the owner's own word that it made this payment.
struct CoinStub {
    PurseShape shape;
    OpenedCoin opened;
    StubProof proof;

    static auto fields(auto& self) { return std::tie(self.shape, self.opened, self.proof); }
};

using EscrowSecret = FixedSecret<struct EscrowSecretTag>;
using EscrowKey = Opaque<struct EscrowKeyTag>;
using Escrow = Opaque<struct EscrowTag>;
using Release = Opaque<struct ReleaseTag>;

/// The arbiter's stand-in for an endorsement, with what it takes to check it.
struct ReleasedEscrow {
    VerifyingKey buyer_key;
    Escrow escrow;
    Release release;

    static auto fields(auto& self) { return std::tie(self.buyer_key, self.escrow, self.release); }
};

struct EndorsedCoin {
    Coin coin;
    std::variant<Endorsement, ReleasedEscrow> opening;

    static auto fields(auto& self) { return std::tie(self.coin, self.opening); }
};

/// All that is public about the return of a coin. The challenge of its proof covers it.
struct ReturnTerms {
    CommunityId community;
    PurseShape shape;
    AccountKey account;
    Serial serial;
    /// The owner promises to make no payment with the coin that is dated later.
    Instant date;

    static auto fields(auto& self) {
        return std::tie(self.community, self.shape, self.account, self.serial, self.date);
    }
};

using ReturnProof = Opaque<struct ReturnProofTag>;

struct ReturnedCoin {
    ReturnTerms terms;
    ReturnProof proof;

    static auto fields(auto& self) { return std::tie(self.terms, self.proof); }
};

} // namespace quid::ecash
