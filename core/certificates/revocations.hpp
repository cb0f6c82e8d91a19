#pragma once

#include "quid/certificates/policy.hpp"

#include <set>

namespace quid::cert {

/// A serial number, big-endian. For one that a hidden intermediate has revoked, the first bytes tell that one's key.
using RevokedSerial = FixedBytes<struct RevokedSerialTag, 31>;

/// What signed lists say. Prover and verifier must have the same.
struct Revocations {
    static constexpr std::size_t most_serials = 500'000;

    /// Sorted, for each of the policy's authorities.
    std::vector<std::vector<RevokedSerial>> by_authority;
    /// When the first list runs out.
    Instant ends = Instant::max();
    /// When the oldest list was made.
    Instant made = Instant::max();
    /// Of each list, its issuer's name and which of that issuer's lists it is.
    std::set<std::pair<Bytes, Bytes>> scopes;

    /// Each list must be signed by an authority, or by one of the intermediates that an authority has signed.
    [[nodiscard]] static Result<Revocations> read(Policy const& policy, std::vector<RevocationList> const& lists,
                                                  std::vector<Certificate> const& intermediates = {});
    [[nodiscard]] Result<> check_fresh(Instant time) const;
    [[nodiscard]] std::size_t count() const;
};

/// When it was made and when it runs out, if it is an authority's.
[[nodiscard]] Result<Revocations> read_one_source(Policy policy, std::vector<RevocationList> const& lists);

} // namespace quid::cert
