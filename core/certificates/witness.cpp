#include "quid/certificates/witness.hpp"

#include "quid/certificates/circuit/body.hpp"
#include "quid/certificates/circuit/sha256.hpp"
#include "quid/certificates/x509.hpp"

namespace quid::cert {
namespace {

Result<SignedBody> body_of(Certificate const& certificate, std::size_t longest) {
    QUID_TRY(opened, open_certificate(certificate));
    auto const body = signed_part(certificate);
    if (body.size() > longest) {
        return fail("it is {} bytes longer than the policy's limit allows", body.size() - longest);
    }
    ASN1_BIT_STRING const* signature = nullptr;
    X509_get0_signature(&signature, nullptr, opened.get());
    bool const is_ecdsa = X509_get_signature_nid(opened.get()) == NID_ecdsa_with_SHA256;
    return SignedBody{HiddenMessage::pad(body, longest),
                      is_ecdsa ? to_bytes(plain_ecdsa_signature(view_of(signature))) : to_bytes(view_of(signature))};
}

/// The one that has signed it, or else one with the name that it gives, of which the circuit will say what is wrong.
std::optional<std::size_t> find_issuer(X509* certificate, std::vector<Certificate> const& candidates) {
    std::optional<std::size_t> named;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        auto const candidate = open_certificate(candidates[place]);
        if (candidate &&
            X509_NAME_cmp(X509_get_issuer_name(certificate), X509_get_subject_name(candidate->get())) == 0 &&
            (!named || is_signed_by(certificate, candidate->get()))) {
            named = place;
        }
    }
    return named;
}

} // namespace

Result<Holding> holding_of(Policy const& policy, Certificate const& holder, std::vector<Certificate> const& chain) {
    auto const& form = policy.form;
    QUID_TRY(highest, open_certificate(holder));
    QUID_TRY(kind, kind_of(X509_get0_pubkey(highest.get())));
    Witness witness;
    if (form.hidden_intermediate) {
        auto const place = find_issuer(highest.get(), chain);
        if (!place) {
            return fail("the certificate of its intermediate {} must come with it",
                        text_of(X509_get_issuer_name(highest.get())));
        }
        QUID_TRY(body, body_of(chain[*place], longest_body(form, *form.hidden_intermediate)));
        witness.intermediate = std::move(body);
        highest = or_throw(open_certificate(chain[*place]));
    }
    std::vector<Certificate> authorities;
    std::ranges::transform(policy.authorities, std::back_inserter(authorities), &Authority::certificate);
    auto const authority = find_issuer(highest.get(), authorities);
    if (!authority) {
        return fail("it comes from another authority, {}", text_of(X509_get_issuer_name(highest.get())));
    }
    if (std::ranges::count(form.keys, kind) == 0) {
        return fail("its key is {}, which the policy does not take", kind.name());
    }
    QUID_TRY(body, body_of(holder, longest_body(form, kind)));
    witness.holder = std::move(body);
    return Holding{{static_cast<std::uint8_t>(*authority), kind}, std::move(witness)};
}

Result<> add_key(Holding& holding, Policy const& policy, Claim const& claim, HolderKey& key) {
    auto& witness = holding.witness;
    bool const needs_secret = policy.form.pseudonym == PseudonymKind::secret;
    if (needs_secret && !holding.variant.key.is_rsa()) {
        auto secret = key.curve_secret();
        if (!secret) {
            return fail("a P-256 key on a card has no private pseudonym, and the policy takes no other kind");
        }
        witness.secret = std::move(*secret);
        return {};
    }
    auto const challenges = challenges_for(policy, claim);
    std::vector<std::pair<Digest, SecretBytes*>> wanted{{challenges.message, &witness.message_signature}};
    if (needs_secret) {
        wanted.emplace_back(challenges.seed, &witness.secret);
        for (std::size_t guard = 0; policy.form.has_guards && guard < guard_count; ++guard) {
            wanted.emplace_back(challenges.guards.at(guard), &witness.guards.at(guard));
        }
    }
    for (auto const& [digest, place] : wanted) {
        QUID_TRY(signature, key.sign(digest));
        *place = std::move(signature);
    }
    return {};
}

} // namespace quid::cert
