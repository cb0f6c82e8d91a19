#include "quid/daemon/admission/joining.hpp"

#include "quid/base/text.hpp"

#include <fmt/chrono.h>

namespace quid::admission {

Result<Joining> Joining::begin(rpc::Client const& daemon, std::string const& link,
                               std::vector<cert::Certificate> chain) {
    QUID_CHECK(cert::check_prover());
    Joining joining;
    joining.link_ = link;
    joining.chain_ = std::move(chain);
    QUID_TRY(reply, daemon.call(api::ApplyForAccount{link}));
    QUID_TRY(application, from_base64(reply.application).and_then(decode<Application>));
    joining.application_ = std::move(application);
    auto const& offer = joining.application_.offer;
    QUID_TRY(terms, decode<Terms>(offer.terms));
    joining.terms_ = std::move(terms);
    auto const& policy = joining.terms_.policy;
    // A bank that made up a list could learn who is on it from who fails to join.
    auto revocations = joining.terms_.check().and_then([&] { return cert::Revocations::read(policy, offer.lists); });
    if (!revocations) {
        return fail("the community's terms are unsafe or wrong: {}", revocations.error().message);
    }
    if (auto const fresh = revocations->check_fresh(joining.application_.time); !fresh) {
        return fail("nobody can join for now, so tell the bank's operator: {}", fresh.error().message);
    }
    joining.revocations_ = std::move(*revocations);
    QUID_TRY(variant, cert::check_certificate(policy, joining.revocations_, joining.chain_, joining.application_.time));
    joining.variant_ = variant;
    return joining;
}

std::string Joining::what_the_bank_learns() const {
    auto const& form = terms_.policy.form;
    auto text = fmt::format("The bank learns that you have a valid certificate from {}, with a key of the kind {}",
                            cert::subject_of(terms_.policy.authorities.at(variant_.authority).certificate),
                            variant_.key.name());
    for (auto const& rule : form.names) {
        text += rule.values.empty() && rule.domains.empty() ? "" : ", and " + rule.condition();
    }
    for (auto const& rule : form.extensions) {
        text += rule.value ? ", and one given value of the extension " + cert::name_of(rule.id) : "";
    }
    if (form.issued_by) {
        text += fmt::format(", issued by {:%F}", fmt::gmtime(std::chrono::system_clock::to_time_t(*form.issued_by)));
    }
    if (!is_linkable()) {
        return text + ". It does not learn which certificate.";
    }
    return text +
           fmt::format(". This community has no private pseudonyms: with {}, the bank can tell that you asked to "
                       "join. You get an invite that it cannot tell from other holders' invites.",
                       form.pseudonym == cert::PseudonymKind::public_key
                           ? "a copy of your certificate, which the authority has"
                           : "a guess of your " + cert::name_of(form.identifier));
}

Result<Joining::Outcome> Joining::finish(rpc::Client const& daemon, cert::HolderKey& key,
                                         std::stop_token const& stop) const {
    QUID_TRY(proof, cert::prove(terms_.policy, revocations_, chain_, key, application_.claim(), stop));
    auto const credential =
        to_base64(encode(Credential{sha256(encode(application_.offer)), application_.time, std::move(proof)}));
    if (is_linkable()) {
        return daemon.call(api::AskForInvite{link_, credential});
    }
    return daemon.call(api::JoinCommunity{link_, credential});
}

} // namespace quid::admission
