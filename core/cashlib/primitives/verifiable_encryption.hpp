// Camenisch-Shoup encryption with labels, and a proof that the messages open a commitment on P-256.
#pragma once

#include "quid/zkp/math/primes.hpp"
#include "quid/zkp/program.hpp"

namespace quid::primitives {

using zkp::Element;
using zkp::Integer;

struct CsPublicKey {
    Integer modulus;
    /// d and e, which guard the label, and one a for each message.
    std::vector<Integer> bases;

    static auto fields(auto& self) { return std::tie(self.modulus, self.bases); }
};

struct CsSecretKey {
    /// Those of the public bases.
    std::vector<Integer> logarithms;

    static auto fields(auto& self) { return std::tie(self.logarithms); }
};

struct CsKeyPair {
    CsPublicKey public_key;
    CsSecretKey secret_key;
};

constexpr std::size_t cs_max_messages = 64;

/// The modulus's factors are forgotten: whoever knew them could forge proofs. Fewer bits are for tests only.
[[nodiscard]] CsKeyPair generate_cs_key(std::size_t messages, std::size_t modulus_bits = 3072,
                                        zkp::SearchProgress const& progress = {});

struct CsCiphertext {
    Integer u;
    std::vector<Integer> c;
    Integer v;

    static auto fields(auto& self) { return std::tie(self.u, self.c, self.v); }
};

struct VerifiableCiphertext {
    CsCiphertext ciphertext;
    zkp::Proof proof;

    static auto fields(auto& self) { return std::tie(self.ciphertext, self.proof); }
};

/// Encrypts to a key whose owner both parties trust. Cheap to copy, and safe to use from many threads.
class CsKey {
public:
    /// `commitments` has prime order and a generator for each message. The messages x commit to the product of g_i^x_i.
    [[nodiscard]] static Result<CsKey> load(CsPublicKey const& key, zkp::Group const& commitments,
                                            std::size_t least_modulus_bits = 3072);

    [[nodiscard]] std::size_t message_count() const { return commitments_.generators().size(); }
    [[nodiscard]] Result<Element> commit(std::vector<Integer> const& messages) const;

    /// Each message has at most 256 bits. The ciphertext decrypts under this label only.
    [[nodiscard]] Result<VerifiableCiphertext> encrypt(std::vector<Integer> const& messages, ByteView label) const;
    /// If this passes, `decrypt` with the same label gives an opening of the commitment.
    [[nodiscard]] Result<> verify(VerifiableCiphertext const& sealed, Element const& commitment, ByteView label) const;
    [[nodiscard]] Result<std::vector<Integer>> decrypt(CsSecretKey const& secret, CsCiphertext const& ciphertext,
                                                       ByteView label) const;

private:
    CsKey(zkp::Group squares, zkp::Group commitments, zkp::Program encryption, zkp::Program proof)
        : squares_(std::move(squares)), commitments_(std::move(commitments)), encryption_(std::move(encryption)),
          proof_(std::move(proof)) {}

    [[nodiscard]] Integer label_hash(CsCiphertext const& ciphertext, ByteView label) const;
    /// The ciphertext's checked elements and its hash, as the proof names them.
    [[nodiscard]] Result<zkp::Values> public_values(CsCiphertext const& ciphertext, ByteView label) const;

    zkp::Group squares_;
    zkp::Group commitments_;
    zkp::Program encryption_;
    zkp::Program proof_;
};

} // namespace quid::primitives
