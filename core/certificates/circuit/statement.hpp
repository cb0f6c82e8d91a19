// All that a proof says about a certificate. docs/certificate-proofs.md gives it in words.
#pragma once

#include "quid/certificates/circuit/circuit.hpp"
#include "quid/certificates/proof.hpp"

namespace quid::cert {

/// A key whose modulus allows several signatures for a message must have them for five fixed messages. To find one
/// takes about 2^80 tries.
constexpr std::size_t guard_count = 4;

/// The digests that a holder's key signs.
struct Challenges {
    Digest message;
    /// Its signature is an RSA key's secret for the pseudonym.
    Digest seed;
    std::array<Digest, guard_count> guards;
};

[[nodiscard]] Challenges challenges_for(Policy const& policy, Claim const& claim);

struct SignedBody {
    /// As `HiddenMessage::pad` makes it.
    Bytes padded;
    Bytes signature;
};

/// What a prover knows. A verifier leaves it empty.
struct Witness {
    SignedBody holder;
    SignedBody intermediate;
    SecretBytes message_signature;
    /// The seed's signature, or the private key on P-256.
    SecretBytes secret;
    std::array<SecretBytes, guard_count> guards;
};

/// What a circuit is made from.
struct Statement {
    Policy const& policy;
    Revocations const& revocations;
    Variant variant;
    Claim claim;
};

/// Only what needs no private key: that the certificate is good.
void constrain_certificate(Circuit& circuit, Statement const& statement, Witness const& witness);
/// Returns what the witness discloses.
Disclosure constrain_all(Circuit& circuit, Statement const& statement, Witness const& witness);

/// The values that the circuit shows, worked out without it.
[[nodiscard]] std::vector<Element> shown_values(Policy const& policy, Claim const& claim, Disclosure const& disclosure);

} // namespace quid::cert
