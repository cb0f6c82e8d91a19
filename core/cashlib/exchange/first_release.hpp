// The contracts that Quid 0.1.0 stored, and its requests to the arbiter. Such a contract ends under its own rules: it
// has no offer and needs no pass, the seller's claim brings the key, and every award waits for the complaint window.
#pragma once

#include "quid/cashlib/exchange/contract.hpp"

namespace quid::first_release {

[[nodiscard]] inline ContractId id_of(ContractTerms const& terms) {
    return hash_of<ContractId>("quid contract id", terms);
}

/// Signed by the buyer.
struct Agreement {
    static constexpr auto signing_label = "quid contract";

    ContractTerms contract;
    /// Present exactly in a barter.
    std::optional<EscrowedKey> return_key;

    static auto fields(auto& self) { return std::tie(self.contract, self.return_key); }
};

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

} // namespace quid::first_release
