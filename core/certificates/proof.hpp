// Proofs that somebody holds a certificate that fits a policy, which do not show the certificate.
//
// They are made and checked by the program quid-prover, which must lie beside the running program or on the PATH.
#pragma once

#include "quid/certificates/holder_key.hpp"
#include "quid/certificates/revocations.hpp"

#include <stop_token>

namespace quid::cert {

/// A holder has one pseudonym in each scope, and those of two scopes cannot be linked.
using Scope = FixedBytes<struct ScopeTag>;
using Pseudonym = FixedBytes<struct PseudonymTag>;

/// What a proof is good for.
struct Claim {
    Scope scope;
    /// The holder signs it.
    Digest message;
    /// The certificate is valid then. The verifier must make sure that it is recent.
    Instant time;
};

/// Each has a circuit of its own, so a proof shows these two.
struct Variant {
    /// Its place in the policy.
    std::uint8_t authority = 0;
    KeyKind key;

    auto operator<=>(Variant const&) const = default;
    static auto fields(auto& self) { return std::tie(self.authority, self.key); }
};

struct Disclosure {
    std::optional<Pseudonym> pseudonym;
    /// For each of the template's `shown_names`.
    BoundedList<std::string, 16> names;

    static auto fields(auto& self) { return std::tie(self.pseudonym, self.names); }
};

constexpr std::size_t longest_proof = 384 << 10;

struct Proof {
    Variant variant;
    Disclosure disclosure;
    Bytes bytes;

    static auto fields(auto& self) { return std::tie(self.variant, self.disclosure, self.bytes); }
};

/// Says why the holder's certificate does not fit. `chain` may have others too, and must have a hidden intermediate.
[[nodiscard]] Result<Variant> check_certificate(Policy const& policy, Revocations const& revocations,
                                                std::vector<Certificate> const& chain, Instant time);

/// It takes some seconds, and gigabytes in another process.
[[nodiscard]] Result<Proof> prove(Policy const& policy, Revocations const& revocations,
                                  std::vector<Certificate> const& chain, HolderKey& key, Claim const& claim,
                                  std::stop_token const& stop = {});

/// Fails if quid-prover cannot be found.
[[nodiscard]] Result<> check_prover();

class ProverProcess;

/// The first proof of a variant takes as long as making one. Further ones are quick, until one of another variant
/// comes.
class Verifier {
public:
    Verifier(Policy policy, Revocations revocations);
    ~Verifier();

    /// A proof that is wrong is refused. Any other error is transient, and says nothing about the proof.
    [[nodiscard]] Result<> verify(Claim const& claim, Proof const& proof, std::stop_token const& stop = {});

private:
    Policy policy_;
    Revocations revocations_;
    Variant variant_;
    std::unique_ptr<ProverProcess> process_;
};

} // namespace quid::cert
