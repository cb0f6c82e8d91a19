#pragma once

#include "quid/cashlib/exchange/dispute.hpp"

namespace quid::arbiter {

/// All that the arbiter keeps of a contract of the first release. It holds what the claim can be awarded instead of the
/// setup, so that its size is not the claimant's to choose.
struct FirstReleaseClaim {
    ContractTerms contract;
    VerifyingKey buyer_key;
    Duration complaint_window{};
    /// The seller's, as its first request gave it.
    StreamKey key;
    /// The buyer's key in a barter, if its escrow opened.
    std::optional<StreamKey> return_key;
    Releases releases;
    ClaimProgress progress;
    /// Nothing while the claim is half made.
    std::optional<ClaimState> state;

    [[nodiscard]] Instant complaints_end() const { return contract.deadline + complaint_window; }
    /// When the clock alone will end the claim, if it has not ended.
    [[nodiscard]] std::optional<Instant> due() const {
        if (!state) {
            return contract.deadline;
        }
        if (state != ClaimState::open) {
            return std::nullopt;
        }
        return return_key ? complaints_end() + complaint_window : complaints_end();
    }

    static auto fields(auto& self) {
        return std::tie(self.contract, self.buyer_key, self.complaint_window, self.key, self.return_key, self.releases,
                        self.progress, self.state);
    }
};

} // namespace quid::arbiter
