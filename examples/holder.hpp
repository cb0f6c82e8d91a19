// What the two examples about certificates share.
#pragma once

#include <quid/certificates/proof.hpp>

inline quid::cert::Policy policy_of(std::string const& authority_file, std::string_view form) {
    using namespace quid;
    auto const chain = or_throw(cert::read_certificates(authority_file));
    return {or_throw(cert::issuing_authorities(chain, wall_clock())), or_throw(cert::Template::parse(form))};
}

/// A real verifier passes the authority's CRLs here, and gives holders the same.
inline quid::cert::Revocations no_revocations(quid::cert::Policy const& policy) {
    return quid::or_throw(quid::cert::Revocations::read(policy, {}));
}

/// The file holds a certificate and its key.
inline quid::Result<quid::cert::Proof> prove_with(std::string const& file, quid::cert::Policy const& policy,
                                                  quid::cert::Claim const& claim) {
    QUID_TRY(chain, quid::cert::read_certificates(file));
    QUID_TRY(key, quid::cert::open_key(file));
    return quid::cert::prove(policy, no_revocations(policy), chain, *key, claim);
}
