#include "quid/certificates/circuit/statement.hpp"

#include "quid/certificates/circuit/body.hpp"
#include "quid/certificates/circuit/dates.hpp"
#include "quid/certificates/circuit/p256.hpp"
#include "quid/certificates/circuit/revocation.hpp"
#include "quid/certificates/circuit/rsa.hpp"
#include "quid/certificates/circuit/sha256.hpp"

namespace quid::cert {
namespace {

constexpr std::size_t half_digest_bits = 128;

/// The low half first.
std::array<Element, 2> halves_of(ByteView digest) {
    return {Element::from_bytes(digest.last(16)), Element::from_bytes(digest.first(16))};
}

std::array<Element, 2> times_of(Policy const& policy, Claim const& claim) {
    return {date_number(std::min(claim.time, policy.form.issued_by.value_or(claim.time))), date_number(claim.time)};
}

/// The scope, the message, the seed and the guards.
std::vector<Digest> digests_of(Policy const& policy, Claim const& claim) {
    auto const challenges = challenges_for(policy, claim);
    std::vector<Digest> digests{{claim.scope.bytes}, challenges.message, challenges.seed};
    digests.insert(digests.end(), challenges.guards.begin(), challenges.guards.end());
    return digests;
}

Wires shown_digest(Circuit& circuit, Digest const& digest) {
    Wires bits;
    for (auto const& half : halves_of(digest)) {
        std::ranges::move(to_bits(circuit, circuit.shown(half), half_digest_bits), std::back_inserter(bits));
    }
    return bits;
}

void show(Circuit& circuit, Wire const& value) {
    circuit.require_equal(value, circuit.shown(value.value()));
}

void require_signature(Circuit& circuit, KeyKind kind, Wires const& key, ByteView signature, WireView digest) {
    if (kind.is_rsa()) {
        RsaModulus(circuit, key).require_signature(circuit, signature, digest);
    } else {
        CurveKey(circuit, key).require_signature(circuit, signature, digest);
    }
}

Body read_signed(Circuit& circuit, SignedBody const& given, BodyRules const& rules, Wires const& issuers_key) {
    HiddenMessage const message(circuit, given.padded, longest_body(rules.form, rules.key_kind));
    auto body = read_body(circuit, message.bytes(), rules);
    circuit.or_else("its hash is not padded as SHA-256 asks");
    auto const digest = message.digest(circuit, body.length);
    circuit.or_else("its authority has not signed it");
    auto const kind = std::visit([](auto const& issuer) { return issuer.key_kind; }, rules.issuer);
    require_signature(circuit, kind, issuers_key, given.signature, digest);
    return body;
}

Body read_chain(Circuit& circuit, Statement const& statement, Witness const& witness) {
    auto const& form = statement.policy.form;
    auto const times = times_of(statement.policy, statement.claim);
    auto const issuer = or_throw(Issuer::of(statement.policy.authorities.at(statement.variant.authority).certificate));
    auto const& revoked = statement.revocations.by_authority.at(statement.variant.authority);
    BodyRules rules{
        form, Role::holder, issuer, statement.variant.key, circuit.shown(times[0]), circuit.shown(times[1])};
    auto issuers_key = constant_bits(zkp::Integer::from_bytes(issuer.key), 8 * issuer.key.size());
    Wire issuers_mark;
    if (form.hidden_intermediate) {
        auto above = read_signed(circuit, witness.intermediate,
                                 {form, Role::intermediate, issuer, *form.hidden_intermediate, rules.now, rules.now},
                                 issuers_key);
        circuit.or_else("its intermediate is revoked");
        require_unlisted(circuit, above.serial, revoked);
        rules.issuer = above.as_issuer;
        issuers_key = std::move(above.key);
        issuers_mark = mark_of_intermediate(issuers_key);
    }
    auto body = read_signed(circuit, witness.holder, rules, issuers_key);
    circuit.or_else("it is revoked");
    require_unlisted(circuit, body.serial + issuers_mark, revoked);
    return body;
}

/// Its bytes with zeros up to a fixed size, and its length.
Wires padded_name(Circuit& circuit, Field const& name) {
    circuit.or_else(fmt::format("a name that the policy uses is longer than {} bytes", longest_name));
    auto bytes = name.padded(circuit, longest_name);
    bytes.push_back(name.length);
    return bytes;
}

/// Requires that the prover has the key. Returns the bits of a secret that only it has, if the pseudonym needs one.
Wires require_holder(Circuit& circuit, Statement const& statement, Witness const& witness, Wires const& key,
                     std::span<Wires const> digests) {
    auto const& form = statement.policy.form;
    circuit.or_else("the key does not belong to it");
    if (form.pseudonym != PseudonymKind::secret) {
        require_signature(circuit, statement.variant.key, key, witness.message_signature, digests[0]);
        return {};
    }
    if (!statement.variant.key.is_rsa()) {
        // The proof is then the message's signature, since the message is among the values that it shows.
        return CurveKey(circuit, key).require_secret(circuit, witness.secret);
    }
    RsaModulus const modulus(circuit, key);
    modulus.require_signature(circuit, witness.message_signature, digests[0]);
    circuit.or_else("its key is malformed, so that it has no single pseudonym");
    auto secret = modulus.require_signature(circuit, witness.secret, digests[1]);
    modulus.require_reduced_unit(circuit, secret);
    for (std::size_t guard = 0; form.has_guards && guard < guard_count; ++guard) {
        modulus.require_signature(circuit, witness.guards.at(guard), digests[2 + guard]);
    }
    return secret;
}

} // namespace

Challenges challenges_for(Policy const& policy, Claim const& claim) {
    Challenges challenges{hash_of("quid certificate message", policy, claim.scope, claim.message, claim.time),
                          hash_of("quid certificate seed", claim.scope)};
    for (std::uint8_t number = 0; auto& guard : challenges.guards) {
        guard = hash_of("quid certificate guard", claim.scope, number++);
    }
    return challenges;
}

void constrain_certificate(Circuit& circuit, Statement const& statement, Witness const& witness) {
    auto const body = read_chain(circuit, statement, witness);
    for (auto const& name : body.shown) {
        std::ignore = padded_name(circuit, name);
    }
}

Disclosure constrain_all(Circuit& circuit, Statement const& statement, Witness const& witness) {
    auto const body = read_chain(circuit, statement, witness);
    std::vector<Wires> digests;
    for (auto const& digest : digests_of(statement.policy, statement.claim)) {
        digests.push_back(shown_digest(circuit, digest));
    }
    auto source = require_holder(circuit, statement, witness, body.key, std::span(digests).subspan(1));

    Disclosure disclosure;
    for (auto const& name : body.shown) {
        auto const bytes = padded_name(circuit, name);
        for (std::size_t first = 0; first < bytes.size(); first += bytes_per_element) {
            show(circuit, from_bytes(part_of(bytes, first, bytes_per_element)));
        }
        disclosure.names.push_back(name.text());
    }
    switch (statement.policy.form.pseudonym) {
    case PseudonymKind::none:
        return disclosure;
    case PseudonymKind::public_key:
        source = body.key;
        break;
    case PseudonymKind::attribute:
        source = bits_of_bytes(circuit, padded_name(circuit, body.identifier.value()));
        break;
    case PseudonymKind::secret:
        break;
    }
    auto const pseudonym = digest_of_numbers(circuit, {digests[0], source});
    show(circuit, from_bits(part_of(pseudonym, 0, half_digest_bits)));
    show(circuit, from_bits(part_of(pseudonym, half_digest_bits, half_digest_bits)));
    std::ranges::copy(integer_of(pseudonym).to_bytes(32), disclosure.pseudonym.emplace().bytes.begin());
    return disclosure;
}

std::vector<Element> shown_values(Policy const& policy, Claim const& claim, Disclosure const& disclosure) {
    std::vector<Element> values;
    auto const append = [&](auto const& more) { values.insert(values.end(), more.begin(), more.end()); };
    append(times_of(policy, claim));
    for (auto const& digest : digests_of(policy, claim)) {
        append(halves_of(digest));
    }
    for (auto const& name : disclosure.names) {
        auto bytes = to_bytes(as_bytes(name));
        bytes.resize(longest_name);
        bytes.push_back(static_cast<std::uint8_t>(name.size()));
        for (ByteView rest = bytes; !rest.empty(); rest = rest.subspan(std::min(bytes_per_element, rest.size()))) {
            values.push_back(Element::from_bytes(rest.first(std::min(bytes_per_element, rest.size()))));
        }
    }
    if (disclosure.pseudonym) {
        append(halves_of(*disclosure.pseudonym));
    }
    return values;
}

} // namespace quid::cert
