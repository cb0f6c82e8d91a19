// The life of a claim. The comments on the right say what the feed shows.
//
//   half_made ──► open ──► voided                                    voided
//                   ├────► awarded                                   awarded
//                   ├────► key_won ──► key_settled, or awarded       open, then closed or awarded (barter)
//                   └────► lost                                      closed (barter)
#pragma once

#include "quid/cashlib/exchange/dispute.hpp"

namespace quid::arbiter {

/// How long an award or a key is kept after it was first fetched. The reply may have been lost, and the member away.
constexpr Duration kept_after_fetch = std::chrono::days(30);

enum class Stage : std::uint8_t {
    /// The seller has still to show its draw, and the feed lists nothing.
    half_made,
    open,
    voided,
    /// The seller gets the coins.
    awarded,
    /// The seller of a barter gets the pledger's key, and may yet show it wrong.
    key_won,
    key_settled,
    /// The seller of a barter did not win in time, and gets nothing.
    lost,
    last = lost,
};

/// All that the arbiter keeps of one contract. It holds what the claim can be awarded instead of the setup, so that
/// its size is not the claimant's to choose.
struct Claim {
    ContractId id;
    ContractTerms terms;
    VerifyingKey buyer_key;
    DisputeWindows windows;
    /// Whose quota it counts against.
    Pseudonym opener;
    /// Nothing if its escrow did not open.
    std::optional<StreamKey> key;
    /// The pledger's key in a barter, if its escrow opened. This and the award are dropped once nobody is owed them.
    std::optional<StreamKey> return_key;
    std::optional<Award> award;
    ClaimProgress progress;
    Stage stage = Stage::half_made;
    /// When the buyer first got the key.
    std::optional<Instant> key_fetched;
    /// When the seller first got what it is owed now.
    std::optional<Instant> winnings_fetched;

    [[nodiscard]] bool is_undecided() const { return stage == Stage::half_made || stage == Stage::open; }
    [[nodiscard]] std::optional<ClaimState> listed_state() const;
    [[nodiscard]] Instant complaints_end() const { return terms.deadline + windows.complaint; }
    /// After this no request changes the outcome.
    [[nodiscard]] Instant windows_end() const;

    void win();
    void forfeit_collateral();
    void make_void();

    /// When the clock alone will change the claim, if it will.
    [[nodiscard]] std::optional<Instant> due() const;
    /// Makes the change that was due. Returns false if nothing of the claim is needed any more, which is never before
    /// its deadline: so a claim that was forgotten cannot be opened again.
    [[nodiscard]] bool lapse();

    static auto fields(auto& self) {
        return std::tie(self.id, self.terms, self.buyer_key, self.windows, self.opener, self.key, self.return_key,
                        self.award, self.progress, self.stage, self.key_fetched, self.winnings_fetched);
    }
};

} // namespace quid::arbiter
