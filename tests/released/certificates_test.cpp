#include "vectors.hpp"

#include "quid/certificates/circuit/statement.hpp"
#include "quid/daemon/services/admission_errand.hpp"
#include "quid/daemon/services/admission_setup.hpp"

namespace quid::test {

// If one of these changed, every holder would have a new pseudonym, and so a second account.
TEST_CASE("What a holder signs keeps its known answers") {
    cert::Claim const claim{admission::Application::scope_of(counting_from<Digest>(1)), counting_from<Digest>(2),
                            Instant(Duration(3))};
    auto const challenges = cert::challenges_for({}, claim);
    check_known("certificate challenges",
                encode(std::vector{challenges.message, challenges.seed, challenges.guards[3]}));
    services::AccountKeys const keys{{}, counting_from<VerifyingKey>(4)};
    check_known("certificate messages",
                encode(std::vector{services::message_for(keys), services::message_for(admission::BlindedInvite{{5}})}));
}

TEST_CASE("What a bank stores of a holder keeps its known answers") {
    check_known("admitted",
                hash_of("", bank::invite_of(counting_from<bank::AdmissionToken>(1)),
                        services::token_of(counting_from<community::InviteCode>(2)), services::pseudonym_kind_of({})));
}

TEST_CASE("A blind invite keeps its known answers") {
    auto const secret = known("invite secret", admission::make_invite_secret);
    auto const key = admission::public_key_of(secret);
    auto const blinded = must(key.blind(Bytes{1}, Bytes{2}));
    check_known("invite key", sha256(encode(key)));
    check_known("blinded invite", sha256(blinded));
    services::InviteDraft const draft(
        wallet::applicant_secret(counting_from<wallet::Seed>(1), counting_from<CommunityId>(2)));
    check_known("invite draft", hash_of("", draft.code, sha256(draft.blinder)));
    auto const link = to_link(community::Invite{"https://bank.example.org:7450",
                                                counting_from<CommunityId>(1),
                                                counting_from<community::InviteCode>(2),
                                                community::LinkKind::blind_invite,
                                                {3, 4}});
    check_known("blind invite link", as_bytes(link));
    CHECK(must(community::parse_link(link)).signature == Bytes{3, 4});
}

TEST_CASE("Parameters with terms for certificates keep their layout") {
    community::Parameters parameters{.version = 2};
    parameters.admission = counting_from<Digest>(1);
    check_known("parameters with admission", encode(parameters));
    CHECK(must(decode<community::Parameters>(encode(parameters))).admission == parameters.admission);
}

} // namespace quid::test
