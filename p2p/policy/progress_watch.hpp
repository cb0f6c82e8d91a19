#pragma once

#include "quid/base/time.hpp"

#include <cstdint>

namespace quid::p2p {

/// Tells for how long a peer that owes us a lot has sent next to nothing.
class ProgressWatch {
public:
    /// `bytes` is the running total that has come.
    void observe(Instant now, bool is_owed, std::int64_t bytes) {
        if (!is_owed || !was_owed_ || bytes >= marked_bytes_ + least_progress) {
            marked_ = now;
            marked_bytes_ = bytes;
        }
        was_owed_ = is_owed;
    }
    /// The peer has moved an exchange on in another way.
    void restart(Instant now) { marked_ = now; }
    [[nodiscard]] Duration silence(Instant now) const { return was_owed_ ? now - marked_ : Duration(); }

    /// After this much silence, an idle seller gets the pieces.
    static constexpr Duration patience = std::chrono::seconds(8);
    /// After this much, a barter is given up even if nobody else has them.
    static constexpr Duration barter_patience = std::chrono::seconds(30);

private:
    /// One block, so that a trickle counts as silence.
    static constexpr std::int64_t least_progress = 16 << 10;

    Instant marked_;
    std::int64_t marked_bytes_ = 0;
    bool was_owed_ = false;
};

} // namespace quid::p2p
