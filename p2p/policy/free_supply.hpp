#pragma once

#include "quid/base/time.hpp"

#include <cstdint>

namespace quid::p2p {

/// Whether a peer that asks no money is worth waiting for. Any stranger can promise pieces, so after a first trial only
/// deeds count, and only while all such peers together deliver at a useful speed.
class FreeSupply {
public:
    /// The torrent has begun to download, or has peers again.
    void start(Instant now) { trial_ends_ = now + patience; }

    void received(Instant now, std::int64_t bytes) {
        unrewarded_bytes_ += bytes;
        if (unrewarded_bytes_ >= useful_bytes) {
            unrewarded_bytes_ = 0;
            useful_until_ = now + patience;
        }
    }

    [[nodiscard]] bool counts_on(Instant now, Instant peers_last_gift) const {
        return now < trial_ends_ || (now < useful_until_ && now < peers_last_gift + patience);
    }

private:
    /// Most clients choose anew every ten seconds whom they serve.
    static constexpr Duration patience = std::chrono::seconds(15);
    static constexpr std::int64_t useful_bytes = 128 << 10;

    Instant trial_ends_;
    Instant useful_until_;
    std::int64_t unrewarded_bytes_ = 0;
};

} // namespace quid::p2p
