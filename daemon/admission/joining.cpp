#include "quid/daemon/admission/joining.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/admission/notice.hpp"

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
    QUID_CHECK(policy.authorities.at(variant.authority).check_known_from(joining.chain_));
    joining.variant_ = variant;
    return joining;
}

std::string Joining::what_the_bank_learns() const {
    return notice_of(terms_.policy, variant_);
}

bool Joining::needs_consent() const {
    return is_linkable() || names_people(terms_.policy.form);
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
