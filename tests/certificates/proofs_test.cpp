// Real proofs, made and checked by quid-prover. Each takes seconds, so most use the smallest circuit.
#include "trial.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view small_limits =
    "\n[limits]\nbytes = 560\nsubject-bytes = 96\nattributes = 4\nextensions = 8\nnames = 1";

} // namespace

TEST_CASE("A proof holds for its own claim and disclosure, and for no other") {
    TestAuthority const authority(TestKey::numbered(p_256, 0), "Staff");
    auto& key = TestKey::numbered(p_256, 1);
    auto const policy = authority.policy("[subject]\nOU = 'shown'" + std::string(small_limits));
    auto const revocations = must(cert::Revocations::read(policy, {authority.revoke({1, 2})}));
    cert::Claim const claim{{{1}}, {{2}}, wall_clock()};
    auto const certificate = authority.sign(authority.draft(key));
    auto const proof = must(cert::prove(policy, revocations, {certificate}, key, claim));
    CHECK(proof.disclosure.names == std::vector<std::string>{"Füüsika"});
    cert::Verifier verifier(policy, revocations);
    must(verifier.verify(claim, proof));

    for (auto const& other :
         {cert::Claim{{{9}}, claim.message, claim.time}, cert::Claim{claim.scope, {{9}}, claim.time},
          cert::Claim{claim.scope, claim.message, claim.time + 1s}}) {
        require_refused(verifier.verify(other, proof), "wrong");
    }
    auto const refuses = [&](auto const& change) {
        auto changed = proof;
        change(changed);
        auto const verdict = verifier.verify(claim, changed);
        return !verdict && verdict.error().is_verdict();
    };
    CHECK(refuses([](cert::Proof& p) { p.disclosure.pseudonym->bytes[31] ^= 1U; }));
    CHECK(refuses([](cert::Proof& p) { p.disclosure.pseudonym.reset(); }));
    CHECK(refuses([](cert::Proof& p) { p.disclosure.names[0] = "History"; }));
    CHECK(refuses([](cert::Proof& p) { p.disclosure.names[0] += '\0'; }));
    CHECK(refuses([](cert::Proof& p) { p.disclosure.names.clear(); }));
    CHECK(refuses([](cert::Proof& p) { p.variant.authority = 1; }));
    CHECK(refuses([](cert::Proof& p) { p.variant.key = {8192}; }));
    CHECK(refuses([](cert::Proof& p) { p.bytes.clear(); }));
    CHECK(refuses([](cert::Proof& p) { p.bytes.pop_back(); }));
    CHECK(refuses([](cert::Proof& p) { p.bytes.push_back(0); }));
    CHECK(refuses([](cert::Proof& p) { p.bytes.assign(cert::longest_proof + 1, 0); }));
    CHECK(refuses([](cert::Proof& p) { std::ranges::fill(p.bytes, 0xFD); }));
    for (std::size_t place = 1; place < proof.bytes.size(); place += proof.bytes.size() / 16) {
        CHECK(refuses([&](cert::Proof& p) { p.bytes[place] ^= 1U; }));
    }
    must(verifier.verify(claim, proof));
    require_refused(verifier.verify({claim.scope, claim.message, claim.time + 8 * 24h}, proof), "CRL ran out");

    // One that was made under an older CRL says nothing about the newer.
    cert::Verifier later(policy, must(cert::Revocations::read(policy, {authority.revoke({1, 2, 0x1234})})));
    require_refused(later.verify(claim, proof), "wrong");

    auto const again = must(cert::prove(policy, revocations, {certificate}, key, claim));
    CHECK(again.bytes != proof.bytes);
    CHECK(again.disclosure.pseudonym == proof.disclosure.pseudonym);
}

TEST_CASE("The proof of a prover that skips its own checks is refused") {
    auto& authority_key = TestKey::numbered(p_256, 0);
    TestAuthority const authority(authority_key, "Staff");
    auto& key = TestKey::numbered(p_256, 1);
    auto const usual = authority.draft(key);
    Trial trial(authority.policy("pseudonym = 'none'" + std::string(small_limits)), authority.sign(usual), key);
    trial.revocations = must(cert::Revocations::read(trial.policy, {authority.revoke({0x4321})}));
    cert::Verifier verifier(trial.policy, trial.revocations);
    must(verifier.verify(trial.claim, trial.proof()));

    auto expired = usual;
    expired.not_after = der_time(wall_clock() - 1h);
    auto future = usual;
    future.not_before = der_time(wall_clock() + 1h);
    auto& stranger = TestKey::numbered(p_256, 2);
    for (auto const& [reason, draft, signer] :
         {std::tuple("not signed", usual, &stranger), std::tuple("expired", expired, &authority_key),
          std::tuple("not valid yet", future, &authority_key),
          std::tuple("revoked", authority.draft(key, 0x4321), &authority_key),
          std::tuple("another authority", TestAuthority(stranger, "Guest").draft(key), &stranger)}) {
        CAPTURE(reason);
        trial.use_body(draft.body(), *signer);
        REQUIRE_THAT(trial.complaint(), Catch::Matchers::Contains(reason));
        require_refused(verifier.verify(trial.claim, trial.proof()), "wrong");
    }
}

TEST_CASE("Every size of key works, for authorities and holders") {
    auto const [authority_kind, holder_kind] = GENERATE(std::pair(cert::KeyKind{4096}, cert::KeyKind{3072}),
                                                        std::pair(cert::KeyKind{3072}, cert::KeyKind{4096}),
                                                        std::pair(cert::KeyKind{2560}, cert::KeyKind{2056}));
    TestAuthority const authority(TestKey::numbered(authority_kind, 0), "Staff");
    auto& key = TestKey::numbered(holder_kind, 0);
    Trial const trial(authority.policy(fmt::format("keys = '{}'", holder_kind.name())),
                      authority.sign(authority.draft(key)), key);
    CHECK(trial.complaint().empty());
}

} // namespace quid::test
