// A prover that skips every check of the holder's, and gives the circuit whatever a test likes.
#pragma once

#include "quid/certificates/circuit/body.hpp"
#include "quid/certificates/circuit/dates.hpp"
#include "quid/certificates/circuit/sha256.hpp"
#include "quid/certificates/prover_process.hpp"
#include "quid/certificates/witness.hpp"
#include "quid/tests/pki/pki.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

using Purpose = cert::Circuit::Purpose;

/// Gives its own answers for values of one kind, by their number. All that follows is worked out from those.
class CheatingCircuit final : public cert::Circuit {
public:
    CheatingCircuit(Purpose purpose, std::string what, std::map<std::size_t, cert::Element> answers)
        : Circuit(purpose), what_(std::move(what)), answers_(std::move(answers)) {}

private:
    cert::Element choose(std::string_view what, cert::Element const& honest) override {
        auto const answer = what == what_ ? answers_.find(asked_++) : answers_.end();
        return answer != answers_.end() ? answer->second : honest;
    }

    std::string what_;
    std::map<std::size_t, cert::Element> answers_;
    std::size_t asked_ = 0;
};

struct Trial {
    Trial(cert::Policy given, cert::Certificate const& certificate, cert::HolderKey& key,
          std::vector<cert::Certificate> const& chain = {})
        : policy(std::move(given)), holding(must(cert::holding_of(policy, certificate, chain))) {
        must(cert::add_key(holding, policy, claim, key));
    }

    [[nodiscard]] cert::Statement statement() const { return {policy, revocations, holding.variant, claim}; }
    [[nodiscard]] std::size_t longest() const { return cert::longest_body(policy.form, holding.variant.key); }

    /// Any bytes, with the authority's signature on them.
    void use_body(Bytes const& body, TestKey& authority) {
        holding.witness.holder = {cert::HiddenMessage::pad(body, longest()),
                                  to_bytes(must(authority.sign(sha256(body))))};
    }

    /// Empty if the values meet every constraint.
    [[nodiscard]] std::string complaint(cert::Circuit&& circuit = cert::Circuit(Purpose::checking)) const {
        cert::constrain_all(circuit, statement(), holding.witness);
        return circuit.first_complaint().value_or("");
    }

    [[nodiscard]] cert::Disclosure disclosure() const {
        cert::Circuit circuit(Purpose::checking);
        auto disclosed = cert::constrain_all(circuit, statement(), holding.witness);
        REQUIRE(circuit.first_complaint().value_or("").empty());
        return disclosed;
    }

    /// Whether or not the values meet the constraints.
    [[nodiscard]] cert::Proof proof() const {
        auto circuit = std::make_unique<cert::Circuit>(Purpose::recording);
        auto disclosed = cert::constrain_all(*circuit, statement(), holding.witness);
        return {holding.variant, std::move(disclosed), must(cert::ProverProcess::prove(std::move(circuit)))};
    }

    cert::Policy policy;
    cert::Revocations revocations{{{}}};
    cert::Claim claim{{{1}}, {{2}}, wall_clock()};
    cert::Holding holding;
};

/// What the circuit says of a body alone, which is quick. Empty if it takes it.
inline std::string complaint_about_body(cert::Policy const& policy, Bytes const& body, cert::KeyKind kind,
                                        Instant time = wall_clock(),
                                        cert::Circuit&& circuit = cert::Circuit(Purpose::checking)) {
    cert::Wires bytes;
    for (auto const byte : cert::HiddenMessage::pad(body, cert::longest_body(policy.form, kind))) {
        bytes.push_back(circuit.wide("byte", byte));
    }
    auto const now = cert::date_number(time);
    auto const issuer = must(cert::Issuer::of(policy.authorities.at(0).certificate));
    auto const read = cert::read_body(circuit, bytes, {policy.form, cert::Role::holder, issuer, kind, now, now});
    // The signature would cover other bytes.
    circuit.or_else("it ends elsewhere");
    circuit.require_equal(read.length, body.size());
    return circuit.first_complaint().value_or("");
}

} // namespace quid::test
