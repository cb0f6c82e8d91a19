// Contracts that Quid 0.1.0 made end under its rules. Their claims need no pass, and are kept for good, so
// only a community that ran that release takes them, and only up to a cut-off.
#pragma once

#include "quid/cashlib/arbiter/docket.hpp"

namespace quid::arbiter {

class FirstReleaseRules {
public:
    explicit FirstReleaseRules(Docket const& docket) : docket_(docket), store_(*docket.store) {}

    /// After a transient error in making a claim, begin again with this: it tells what is still missing.
    Result<DisputeAnswer> handle(Instant now, Signed<first_release::OpenClaim> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<first_release::ShowPiece> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<FetchKey> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<first_release::Complaint> const& request);
    Result<DisputeAnswer> handle(Instant now, Signed<first_release::CollectAward> const& request);

private:
    [[nodiscard]] Result<FirstReleaseClaim> examine(Instant now, first_release::OpenClaim const& request);
    /// A claim that exists, as it was last stored.
    [[nodiscard]] Result<FirstReleaseClaim> made_claim(ContractId const& contract);
    [[nodiscard]] Result<> check_wrong(LotSummary const& lot, PieceEvidence const& evidence, StreamKey const& key);

    Docket const& docket_;
    ArbiterStore& store_;
};

} // namespace quid::arbiter
