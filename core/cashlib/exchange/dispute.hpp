// What members ask of the arbiter, and its answers. Every request can be repeated.
#pragma once

#include "quid/cashlib/exchange/contract.hpp"

namespace quid {

/// How many random pieces a claim must show. A lot that is half garbage passes once in four million tries.
constexpr std::size_t claim_sample_size = 22;

/// Seller. The first one for a contract fixes the key and the draw. Answer: ClaimProgress.
struct OpenClaim {
    static constexpr auto signing_label = "quid open claim";

    EncodedSetup setup;
    Signed<Agreement> agreement;
    StreamKey key;

    static auto fields(auto& self) { return std::tie(self.setup, self.agreement, self.key); }
};

/// Seller: one piece of the draw. Answer: ClaimProgress.
struct ShowPiece {
    static constexpr auto signing_label = "quid show piece";

    ContractId contract;
    PieceEvidence evidence;

    static auto fields(auto& self) { return std::tie(self.contract, self.evidence); }
};

/// Buyer, once the claim exists, whatever its state. Answer: the seller's StreamKey.
struct FetchKey {
    static constexpr auto signing_label = "quid fetch key";

    ContractId contract;

    static auto fields(auto& self) { return std::tie(self.contract); }
};

/// Buyer: a piece of the seller's lot that decrypts wrongly. Answer: ClaimVoided.
struct Complaint {
    static constexpr auto signing_label = "quid complaint";

    ContractId contract;
    PieceEvidence evidence;

    static auto fields(auto& self) { return std::tie(self.contract, self.evidence); }
};

/// Seller, after the complaint window; before that the error is transient. Answer for a buy: Releases. For a barter:
/// the buyer's StreamKey, or Releases if that key does not open or `wrong_piece` shows it wrong in the second window.
struct CollectAward {
    static constexpr auto signing_label = "quid collect award";

    ContractId contract;
    std::optional<PieceEvidence> wrong_piece;

    static auto fields(auto& self) { return std::tie(self.contract, self.wrong_piece); }
};

using DisputeRequest =
    std::variant<Signed<OpenClaim>, Signed<ShowPiece>, Signed<FetchKey>, Signed<Complaint>, Signed<CollectAward>>;

struct ClaimProgress {
    /// The drawn positions that are still to be shown. When there are none, the claim exists.
    BoundedList<std::uint32_t, claim_sample_size> missing;

    static auto fields(auto& self) { return std::tie(self.missing); }
};

struct ClaimVoided {
    static auto fields(auto& /*self*/) { return std::tie(); }
};

using DisputeAnswer = std::variant<ClaimProgress, StreamKey, ClaimVoided, Releases>;

class DisputeLink {
public:
    virtual ~DisputeLink() = default;

    /// Blocks on the network. An error that is a verdict is the arbiter's final word on that request.
    [[nodiscard]] virtual Result<DisputeAnswer> ask(DisputeRequest const& request) = 0;
};

} // namespace quid
