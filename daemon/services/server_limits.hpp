#pragma once

#include "quid/cashlib/arbiter/limits.hpp"

namespace quid::services {

/// docs/server-limits.md lists these, and says what a client is told past each.
struct ServerLimits {
    /// For a handshake, and for a request before the time that its body earns.
    Duration timeout = std::chrono::seconds(20);
    /// How long /health goes by its last trial of a write.
    Duration health_interval = std::chrono::seconds(5);
    /// Anyone can make up a contract of the first release and claim it, and such claims are kept for good.
    int claim_burst = 1000;
    Duration claim_interval = std::chrono::seconds(5);
    /// For all large requests that must be read whole, such as the evidence of the first release.
    std::size_t evidence_bytes = 4 * arbiter::max_request_bytes;
    /// What one party to a claim may upload to no effect, and the time in which it earns another MiB.
    std::size_t wasted_evidence_bytes = 2 * max_piece_bytes;
    Duration wasted_evidence_interval = std::chrono::seconds(1);
    /// For accounts, claims and pseudonyms. The bank has this many, and so has the arbiter. A member can have four
    /// pseudonyms that are good at once, and they must not take all.
    int workers = 8;
};

} // namespace quid::services
