#pragma once

#include "quid/base/time.hpp"

#include <mutex>
#include <vector>

namespace quid::p2p {

/// The pieces of a torrent that were found right within the hour, which a seller need not hash again. Whoever reads
/// the files must have it forget the pieces of one that has changed, before handing on what it read. Its times are by
/// the `running_clock`, and any thread may use it.
class FreshHashes {
public:
    /// `read` is when the bytes that were hashed were asked for.
    void note(Instant read, int piece);
    void forget(int piece);
    /// Also ignores later notes of what was read before `now`.
    void forget(Instant now, int first_piece, int last_piece);
    [[nodiscard]] bool vouches_for(Instant now, int piece) const;

private:
    mutable std::mutex mutex_;
    /// Grows as it is needed.
    std::vector<Instant> hashed_;
    Instant last_change_;
};

} // namespace quid::p2p
