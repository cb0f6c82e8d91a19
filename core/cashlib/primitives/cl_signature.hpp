// Blind Camenisch-Lysyanskaya signatures on any number of messages.
#pragma once

#include "quid/zkp/math/primes.hpp"
#include "quid/zkp/program.hpp"

namespace quid::primitives {

using zkp::Element;
using zkp::Integer;

/// A message, which lies below the order of P-256, and what hides it in a Pedersen commitment there.
struct Opening {
    Integer message;
    Integer blinder;

    /// With a fresh blinder. A commitment that is used twice links its two uses.
    [[nodiscard]] static Opening of(Integer message);
    [[nodiscard]] Element commitment() const;
    /// Its generators are g and h.
    [[nodiscard]] static zkp::Group const& group();
};

/// One for each message of a key: in the open, or hidden. The holder has openings, and the other party commitments.
using HolderView = std::vector<std::variant<Integer, Opening>>;
using PublicView = std::vector<std::variant<Integer, Element>>;

[[nodiscard]] PublicView public_view(HolderView const& messages);

struct ClPublicKey {
    Integer modulus;
    /// Z, one R for each message, and H.
    std::vector<Integer> bases;
    zkp::Proof proof;

    static auto fields(auto& self) { return std::tie(self.modulus, self.bases, self.proof); }
};

struct ClSecretKey {
    Integer p;
    Integer q;

    static auto fields(auto& self) { return std::tie(self.p, self.q); }
};

struct ClKeyPair {
    ClPublicKey public_key;
    ClSecretKey secret_key;
};

constexpr std::size_t cl_max_messages = 1024;

/// Fewer bits are for tests only.
[[nodiscard]] ClKeyPair generate_cl_key(std::size_t messages, std::size_t modulus_bits = 3072,
                                        zkp::SearchProgress const& progress = {});

struct ClRequest {
    /// For the signer.
    zkp::Proof proof;
    /// Stays with the recipient.
    Integer blinder;

    static auto fields(auto& self) { return std::tie(self.proof, self.blinder); }
};

struct ClAnswer {
    Integer e;
    Integer v;
    zkp::Proof proof;

    static auto fields(auto& self) { return std::tie(self.e, self.v, self.proof); }
};

/// Showing it as it is would let the signer recognise it.
struct ClSignature {
    Integer a;
    Integer e;
    Integer v;

    static auto fields(auto& self) { return std::tie(self.a, self.e, self.v); }
};

/// A key that was checked. Cheap to copy, and safe to use from many threads.
class ClKey {
public:
    /// Verifies the key's proof, which takes a moment: keep the result.
    [[nodiscard]] static Result<ClKey> check(ClPublicKey const& key, std::size_t least_modulus_bits = 3072);

    [[nodiscard]] std::size_t message_count() const { return group_.generators().size() - 2; }

    /// The three steps of issuing. Both parties use the same context.
    [[nodiscard]] Result<ClRequest> request(HolderView const& messages, ByteView context) const;
    [[nodiscard]] Result<ClAnswer> sign(ClSecretKey const& secret, PublicView const& messages,
                                        zkp::Proof const& request, ByteView context) const;
    /// The check that `sign` starts with. Returns the element in which the request hides the messages.
    [[nodiscard]] Result<Element> check_request(PublicView const& messages, zkp::Proof const& request,
                                                ByteView context) const;
    /// Refuses any answer that is no signature, or that could mark the signature.
    [[nodiscard]] Result<ClSignature> accept(HolderView const& messages, ClRequest const& request,
                                             ClAnswer const& answer, ByteView context) const;

    /// Proves possession. Which messages are hidden may differ from issuing, and from one showing to the next.
    [[nodiscard]] Result<zkp::Proof> show(ClSignature const& signature, HolderView const& messages,
                                          ByteView context) const;
    [[nodiscard]] Result<> verify(PublicView const& messages, zkp::Proof const& proof, ByteView context) const;

private:
    struct Arrangement;

    explicit ClKey(zkp::Group group) : group_(std::move(group)) {}
    [[nodiscard]] Result<Arrangement> arrange(PublicView const& messages) const;
    [[nodiscard]] Result<Arrangement> arrange(HolderView const& messages) const;
    [[nodiscard]] Result<zkp::Program> request_program(Arrangement const& arranged) const;
    [[nodiscard]] Result<zkp::Program> program(zkp::Source const& source, Arrangement const& arranged,
                                               zkp::Group const& group) const;

    zkp::Group group_;
    std::shared_ptr<zkp::ProgramCache> programs_ = std::make_shared<zkp::ProgramCache>();
};

} // namespace quid::primitives
