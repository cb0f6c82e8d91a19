#pragma once

#include "quid/certificates/certificate.hpp"

namespace quid::cert {

struct Authority {
    Certificate certificate;
    /// When the first certificate of its chain expires.
    Instant ends;
    /// Then no proof is made or taken without its current revocation list.
    bool has_revocation_list = false;

    /// For an authority that a stranger has named. From one ECDSA signature, anybody can work out a second key that
    /// fits it alone, and a proof under that key names its holder. So the holder's own certificates must vouch for the
    /// key.
    [[nodiscard]] Result<> check_known_from(std::vector<Certificate> const& own) const;

    static auto fields(auto& self) { return std::tie(self.certificate, self.ends, self.has_revocation_list); }
};

/// Those of the certificates that have issued none of the others. The others must make their chains valid at `now`.
[[nodiscard]] Result<std::vector<Authority>> issuing_authorities(std::vector<Certificate> const& chain, Instant now);

/// Prover and verifier must have the same.
struct Policy {
    static constexpr std::size_t most_authorities = 32;

    BoundedList<Authority, most_authorities> authorities;
    Template form;

    /// Refuses one whose circuits cannot be built. A policy from a stranger needs this.
    [[nodiscard]] Result<> check() const;
    /// Sets `has_revocation_list` for the authorities that have signed these, and refuses a list that none has.
    [[nodiscard]] Result<> require_lists(std::vector<RevocationList> const& lists);

    static auto fields(auto& self) { return std::tie(self.authorities, self.form); }
};

} // namespace quid::cert
