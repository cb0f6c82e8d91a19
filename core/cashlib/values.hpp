// The protocol values that every party names.
#pragma once

#include "quid/base/bytes.hpp"
#include "quid/base/time.hpp"

namespace quid {

/// An amount of money. The decoder refuses one below zero or above `last`, so sums of received amounts cannot overflow.
enum class Credits : std::int64_t { last = std::int64_t{1} << 44 };

constexpr std::int64_t count(Credits amount) {
    return static_cast<std::int64_t>(amount);
}
constexpr std::int64_t format_as(Credits amount) {
    return count(amount);
}
constexpr Credits operator+(Credits a, Credits b) {
    return Credits{count(a) + count(b)};
}
constexpr Credits operator-(Credits a, Credits b) {
    return Credits{count(a) - count(b)};
}
constexpr Credits operator-(Credits a) {
    return Credits{-count(a)};
}
constexpr Credits& operator+=(Credits& a, Credits b) {
    return a = a + b;
}
constexpr Credits& operator-=(Credits& a, Credits b) {
    return a = a - b;
}

/// The hash of the community's root key.
using CommunityId = FixedBytes<struct CommunityIdTag>;
/// One trading connection between two peers. It is never the same twice.
using SessionId = FixedBytes<struct SessionIdTag>;
using SetupId = FixedBytes<struct SetupIdTag>;
using ContractId = FixedBytes<struct ContractIdTag>;
/// The v1 info hash, or the first 20 bytes of the v2 hash of a torrent that has no other.
using TorrentId = FixedBytes<struct TorrentIdTag, 20>;

/// Days since 1970, by the bank's calendar.
enum class Day : std::uint32_t { last = 0x00ff'ffff };
/// What others know a member by for one week. It says nothing of the account.
using Pseudonym = FixedBytes<struct PseudonymTag, 33>;

struct DisputeWindows {
    /// How far ahead a contract's deadline may lie.
    Duration claim{};
    /// How long after the deadline a claim can be voided. A barter claim has a second window of this length.
    Duration complaint{};

    static auto fields(auto& self) { return std::tie(self.claim, self.complaint); }
};

/// What the arbiter's feed says of a claim.
enum class ClaimState : std::uint8_t { open, voided, closed, awarded, last = awarded };

} // namespace quid
