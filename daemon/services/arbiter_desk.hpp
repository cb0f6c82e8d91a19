#pragma once

#include "quid/daemon/http/server.hpp"
#include "quid/daemon/services/arbiter_time.hpp"
#include "quid/daemon/services/community_follower.hpp"
#include "quid/daemon/services/evidence_ration.hpp"
#include "quid/daemon/services/server_limits.hpp"

namespace quid::services {

/// The arbiter's part of a server: its requests, its clock and, if it runs apart, its contact with the bank. Safe to
/// share between threads. A failing store throws.
class ArbiterDesk {
public:
    ArbiterDesk(Stores& stores, ServerLimits const& limits, http::Route const& route_to_bank);

    [[nodiscard]] ArbiterTime& time() { return time_; }

    /// It changes with the feed, and when the clock stops, starts or falls behind. For one thread.
    [[nodiscard]] Digest edition(arbiter::Arbiter& arbiter);
    [[nodiscard]] http::Response read_claims(http::Request const& request);
    [[nodiscard]] http::Response settle_dispute(http::Request const& request);
    /// Refuses evidence by its header, or has it judged as it arrives. Other requests are left to `settle_dispute`.
    [[nodiscard]] http::Preview preview_dispute(http::Request const& request);

private:
    class EvidenceReader;

    /// Calls `work(arbiter, now)`, and stops the clock if the store fails.
    template <class Work>
    auto with_arbiter(Work const& work);

    Stores& stores_;
    Duration claim_interval_;
    TimeRation first_release_claims_;
    EvidenceRation evidence_;
    /// Null beside a bank.
    std::unique_ptr<CommunityFollower> follower_;
    ArbiterTime time_;
    /// The time of the last edition, less that of a steady clock.
    Duration edition_offset_{};
    Instant edition_time_;
    std::jthread ticks_;
};

} // namespace quid::services
