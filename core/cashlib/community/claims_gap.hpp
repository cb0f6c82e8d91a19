// How members and an arbiter agree that its store has gone back to an older copy. docs/protocol.md has the rules.
#pragma once

#include "quid/cashlib/community/feed.hpp"

namespace quid::community {

/// The arbiter's admission that it has lost a part of its past. It awards no undecided contract from before the gap.
struct ClaimsGap {
    static constexpr std::string_view signing_label = "quid claims gap";

    /// No date that was signed before the gap was found, or that a member had carried forward by then, is later.
    Instant lost_until;

    bool operator==(ClaimsGap const&) const = default;
    static auto fields(auto& self) { return std::tie(self.lost_until); }
};

/// Any entry of the arbiter's feed. A claim is written as a bare ClaimEntry, which every release can read.
struct ClaimsFeedEntry {
    static constexpr FormatVersion format_version = 2;
    using Previous = ClaimEntry;
    static ClaimsFeedEntry upgrade(ClaimEntry const& claim) { return {claim}; }

    std::variant<ClaimEntry, ClaimsGap> news;

    static auto fields(auto& self) { return std::tie(self.news); }
};

/// Any request about the arbiter's feed. A bare FeedRequest is answered with a FeedPage. A dated head that the feed no
/// longer continues is answered with the Signed<ClaimsGap> that explains it.
struct ClaimsFeedRequest {
    static constexpr FormatVersion format_version = 2;
    using Previous = FeedRequest;
    static ClaimsFeedRequest upgrade(FeedRequest const& read) { return {read}; }

    std::variant<FeedRequest, Signed<FeedHead>> asked;

    static auto fields(auto& self) { return std::tie(self.asked); }
};

} // namespace quid::community
