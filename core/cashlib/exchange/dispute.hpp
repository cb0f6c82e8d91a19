// What members ask of the arbiter, and its answers. Every request can be repeated.
#pragma once

#include "quid/cashlib/exchange/first_release.hpp"

namespace quid {

/// How many undecided claims one member may have opened as a buyer, and as many as a seller.
constexpr std::int64_t claim_quota = 1024;
/// What all the claims that a member opens in one role may take up in a week.
constexpr std::size_t claim_allowance_bytes = std::size_t{64} << 20;
/// A claim counts as at least this much of its opener's allowance, which also bounds the entries of the feed.
constexpr std::size_t least_claim_bytes = 2048;

/// The part of an allowance that is open to barters and free lots. A peer can drive a member to those claims at no
/// cost, and so must not get to use up all of it.
[[nodiscard]] constexpr std::size_t allowance_for_any_claim(std::size_t allowance_bytes) {
    return allowance_bytes / 2;
}

/// No less than the arbiter charges for a claim: the contract, the escrows, and their releases, which are smaller.
[[nodiscard]] inline std::size_t most_charged_for(Commitment const& commitment) {
    return least_claim_bytes + 2 * commitment.escrows.bytes.size();
}

/// A contract that both sides have signed, with its coins. Either side can open a claim with it.
struct ClaimPapers {
    EncodedSetup setup;
    Signed<Contract> offer;
    Commitment commitment;

    static auto fields(auto& self) { return std::tie(self.setup, self.offer, self.commitment); }
};

/// What the pass in a request that opens a claim is bound to.
[[nodiscard]] inline Digest claim_pass_context(ContractId const& contract) {
    return hash_of("quid claim pass", contract);
}

/// Buyer, until the offer ends, or whenever the claim exists. It opens the seller's claim. Answer: the contract's
/// StreamKey, or ClaimVoided if that does not open or the claim is void.
struct Resolve {
    static constexpr auto signing_label = "quid resolve";

    ClaimPapers papers;
    ShownPass pass;

    static auto fields(auto& self) { return std::tie(self.papers, self.pass); }
};

/// Seller, before the deadline, or whenever the claim exists. Answer: ClaimProgress, or ClaimVoided.
struct MakeClaim {
    static constexpr auto signing_label = "quid make claim";

    ClaimPapers papers;
    ShownPass pass;

    static auto fields(auto& self) { return std::tie(self.papers, self.pass); }
};

/// Buyer, once the claim exists, whatever its state. Answer: the contract's StreamKey.
struct FetchKey {
    static constexpr auto signing_label = "quid fetch key";

    ContractId contract;

    static auto fields(auto& self) { return std::tie(self.contract); }
};

/// Buyer: every piece is right, so the claim wins at once. Answer: Confirmed, or ClaimVoided if that came first.
struct Confirm {
    static constexpr auto signing_label = "quid confirm";

    ContractId contract;

    static auto fields(auto& self) { return std::tie(self.contract); }
};

/// Seller, once the claim exists. A claim that has won is answered with the Award, or in a barter with the pledger's
/// StreamKey unless the collateral is forfeit. An undecided one is answered with ClaimProgress, and a void one with
/// ClaimVoided.
struct Collect {
    static constexpr auto signing_label = "quid collect";

    ContractId contract;

    static auto fields(auto& self) { return std::tie(self.contract); }
};

enum class EvidenceKind : std::uint8_t {
    /// Seller: a piece that ClaimProgress lists. Answer: ClaimProgress, or ClaimVoided.
    drawn_piece,
    /// Buyer, until the complaint window ends: a piece of the seller's lot that decrypts wrongly. Answer: ClaimVoided.
    complaint,
    /// Seller of a barter, within the second window: a piece that the pledger's key gets wrong. Answer: Award.
    wrong_return,
    last = wrong_return,
};

/// All of a PieceEvidence but its bytes, so that the arbiter can refuse those unread, or judge them as they come.
struct EvidenceHeader {
    static constexpr auto signing_label = "quid evidence";

    ContractId contract;
    EvidenceKind kind{};
    std::uint32_t position = 0;
    PieceFacts piece;
    BoundedList<Digest, 12> path;
    Digest ciphertext_hash;

    static auto fields(auto& self) {
        return std::tie(self.contract, self.kind, self.position, self.piece, self.path, self.ciphertext_hash);
    }
};

struct Evidence {
    Signed<EvidenceHeader> header;
    Bytes ciphertext;

    [[nodiscard]] static Evidence sign(Primitives const& primitives, SigningKey const& key, ContractId const& contract,
                                       EvidenceKind kind, HashKind hash_kind, PieceEvidence const& piece) {
        return {primitives.sign(key, EvidenceHeader{contract, kind, piece.position, piece.piece, piece.path,
                                                    hash_ciphertext(hash_kind, piece.ciphertext)}),
                piece.ciphertext};
    }
    static auto fields(auto& self) { return std::tie(self.header, self.ciphertext); }
};

using DisputeRequest =
    std::variant<Signed<first_release::OpenClaim>, Signed<first_release::ShowPiece>, Signed<FetchKey>,
                 Signed<first_release::Complaint>, Signed<first_release::CollectAward>, Signed<Resolve>,
                 Signed<MakeClaim>, Signed<Confirm>, Signed<Collect>, Evidence>;

struct ClaimProgress {
    /// The positions that the seller has still to show, to make its claim or to win it at once. When there are none,
    /// the claim exists.
    BoundedList<std::uint32_t, claim_sample_size> missing;

    static auto fields(auto& self) { return std::tie(self.missing); }
};

struct ClaimVoided {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

struct Confirmed {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

/// Bare Releases are the award for a contract of the first release.
using DisputeAnswer = std::variant<ClaimProgress, StreamKey, ClaimVoided, Releases, Award, Confirmed>;

class DisputeLink {
public:
    virtual ~DisputeLink() = default;

    /// Blocks on the network. An error that is a verdict is the arbiter's final word on that request.
    [[nodiscard]] virtual Result<DisputeAnswer> ask(DisputeRequest const& request) = 0;
};

} // namespace quid
