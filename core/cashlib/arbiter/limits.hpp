// docs/server-limits.md lists these, and says what follows from them.
#pragma once

#include "quid/cashlib/exchange/dispute.hpp"

namespace quid::arbiter {

/// The largest piece with its path, signature and framing. A server may refuse longer requests unread.
constexpr std::size_t max_request_bytes = max_piece_bytes + 4096;
/// Far more than the most coins of a setup, each with proofs against a long revocation list.
constexpr std::size_t max_setup_bytes = std::size_t{4} << 20;
/// Any number of claims can fall due at once, and a request waits for no more of them than this.
constexpr std::size_t changes_per_transaction = 64;
/// How long after its upgrade an arbiter still takes deadlines of contracts of the first release.
constexpr Duration first_release_grace = std::chrono::days(90);
/// A store that no server has kept for this long may be an old copy. A running one writes its date every minute, and
/// the machines of one arbiter may differ by another.
constexpr Duration longest_trusted_pause = std::chrono::minutes(5);

/// How long an arbiter waits for a sign of loss. Running wallets read its feed three times meanwhile.
[[nodiscard]] constexpr Duration wait_for_wallets(DisputeWindows const& windows) {
    return 3 * std::clamp<Duration>(std::min(windows.claim, windows.complaint) / 8, std::chrono::seconds(1),
                                    std::chrono::seconds(30));
}

struct Limits {
    /// Undecided claims of one pseudonym, half-made ones too.
    std::int64_t quota = claim_quota;
    /// For all the claims that one pseudonym ever opens. The quota alone bounds nothing, since a member can make up
    /// both sides of a contract and decide it at once.
    std::size_t allowance_bytes = claim_allowance_bytes;
    /// Claims of the first release have no pass. Past this, the half-made one that has been idle longest is forgotten.
    /// Refusing new ones instead would let a flood keep honest sellers out.
    std::size_t half_made_of_first_release = 16384;
    /// For all the claims of the first release that are opened on one day.
    std::size_t daily_bytes_of_first_release = std::size_t{256} << 20;
};

} // namespace quid::arbiter
