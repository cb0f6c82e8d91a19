#include "quid/daemon/services/admission_setup.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/http/fetch.hpp"

namespace quid::services {

Digest pseudonym_kind_of(cert::Template const& form) {
    return hash_of("quid pseudonym kind", form.pseudonym, form.identifier);
}

bank::AdmissionToken token_of(community::InviteCode const& blind_invite) {
    return hash_of<bank::AdmissionToken>("quid blind invite", blind_invite);
}

bool is_web_address(std::string_view source) {
    auto const lower = lower_case(source);
    return lower.starts_with("http://") || lower.starts_with("https://");
}

Result<ListsOfSource> fetch_revocation_lists(http::Client& client, std::string const& source) {
    QUID_TRY(file, is_web_address(source) ? http::fetch(client, source, {.max_body = cert::longest_revocation_list})
                                                .map([](http::Fetched const& fetched) {
                                                    return to_bytes(as_bytes(fetched.response.body));
                                                })
                                          : read_file(source, cert::longest_revocation_list));
    return cert::parse_revocation_lists(file).map_error(
        [&](Error const& error) { return Error{fmt::format("{}: {}", source, error.message)}; });
}

Result<OpenOffer> OpenOffer::of(bank::Admission const& admission, bank::RevocationLists sources) {
    QUID_TRY(terms, decode<admission::Terms>(admission.terms));
    QUID_TRY(settings, decode<AdmissionSettings>(admission.settings));
    admission::Offer offer{admission.terms};
    for (auto const& [source, stored] : sources) {
        QUID_TRY(lists, decode<ListsOfSource>(stored));
        std::ranges::move(lists, std::back_inserter(offer.lists));
    }
    QUID_TRY(revocations, cert::Revocations::read(terms.policy, offer.lists));
    OpenOffer open{std::move(terms), std::move(settings), std::move(sources), std::move(revocations), encode(offer)};
    if (open.encoded.size() > admission::longest_offer) {
        return fail("the CRLs have more than {} in all", format_size(admission::longest_offer));
    }
    open.digest = sha256(open.encoded);
    return open;
}

std::shared_ptr<OpenOffer const> OpenOffer::load(bank::Gate gate) {
    auto const admission = gate.last();
    if (!admission || !gate.is_open_on(*admission)) {
        return nullptr;
    }
    return std::make_shared<OpenOffer const>(or_throw(of(*admission, gate.lists())));
}

Result<> admit_holders(bank::Bank& bank, Instant now, admission::Terms terms, std::vector<std::string> const& sources,
                       std::optional<SigningKey> const& root) {
    QUID_CHECK(cert::check_prover());
    http::Client client;
    bank::RevocationLists stored;
    for (auto const& source : sources) {
        QUID_TRY(lists, fetch_revocation_lists(client, source));
        QUID_CHECK(terms.policy.require_lists(lists));
        stored[source] = encode(lists);
    }
    auto gate = bank.gate();
    auto const before = gate.last();
    QUID_TRY(settings, before ? decode<AdmissionSettings>(before->settings) : AdmissionSettings());
    auto const& form = terms.policy.form;
    if (form.is_linkable()) {
        if (!settings.invite_secret) {
            settings.invite_secret = admission::make_invite_secret();
        }
        terms.invite_key = admission::public_key_of(*settings.invite_secret);
    }
    QUID_CHECK(terms.check());
    bank::Admission const admission{encode(terms), encode_secret(settings), pseudonym_kind_of(form)};
    QUID_TRY(offer, OpenOffer::of(admission, stored));
    QUID_CHECK(offer.revocations.check_fresh(now));
    return gate.open(admission, stored, root);
}

} // namespace quid::services
