// Each cheat skips the holder's checks. A constraint must break; proofs_test.cpp shows that a proof is then refused.
#include "quid/certificates/circuit/p256.hpp"
#include "quid/certificates/circuit/rsa.hpp"
#include "trial.hpp"

#include <set>

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::Contains;
using zkp::Integer;

struct Campus {
    TestKey& authority_key = TestKey::numbered(p_256, 0);
    TestAuthority authority{authority_key, "Staff"};
    TestKey& key = TestKey::numbered(p_256, 1);
    Draft draft = authority.draft(key);

    [[nodiscard]] Trial trial(std::string_view form = "") const {
        Trial made(authority.policy(form), authority.sign(authority.draft(key)), key);
        made.use_body(draft.body(), authority_key);
        return made;
    }

    [[nodiscard]] std::string complaint(std::string_view form = "", Instant time = wall_clock()) const {
        return complaint_about_body(authority.policy(form), draft.body(), p_256, time);
    }
};

Integer block_for(Digest const& digest, std::size_t bytes) {
    auto const tail = "003031300d060960864801650304020105000420" + to_hex(digest);
    return must(Integer::parse("0x0001" + std::string(2 * bytes - 4 - tail.size(), 'f') + tail));
}

/// RSA from any two primes. If 65537 divides p - 1, it signs only one message in 65537, but that in as many ways.
struct RawRsa {
    static constexpr int e = 65537;

    RawRsa(Integer first, Integer second) : p(std::move(first)), q(std::move(second)) {}

    /// One of so many bits that is 1 more than a multiple of `step`.
    static Integer prime(std::string_view label, Integer const& step = 2, std::size_t bits = 1024) {
        auto candidate = (Integer(3) << (bits - 2)) + Integer::derive(Bytes{1}, label, bits - 8);
        for (candidate = candidate - candidate.mod(step) + 1; mpz_probab_prime_p(candidate.get(), 1) == 0;) {
            candidate = candidate + step;
        }
        return candidate;
    }

    [[nodiscard]] Integer modulus() const { return p * q; }

    [[nodiscard]] Integer root(Integer const& block, Integer const& root_of_unity = 1) const {
        auto const order = (p - 1).mod(e) == 0 ? (p - 1) / e : p - 1;
        auto const at_p = block.pow_mod(Integer(e).inverse_mod(order).value(), p) * root_of_unity;
        auto const at_q = block.pow_mod(Integer(e).inverse_mod(q - 1).value(), q);
        return at_q + q * ((at_p - at_q) * q.inverse_mod(p).value()).mod(p);
    }

    [[nodiscard]] SecretBytes sign(Digest const& digest) const { return root(block_for(digest, 256)).to_bytes(256); }

    Integer p;
    Integer q;
};

bool takes_rsa(Integer const& modulus, Integer const& signature, Digest const& digest, bool is_secret = false) {
    cert::Circuit circuit(Purpose::checking);
    cert::RsaModulus const key(circuit, cert::chosen_bits(circuit, "key", modulus, 2048));
    auto const bits =
        key.require_signature(circuit, signature.to_bytes(256), cert::constant_bits(Integer::from_bytes(digest), 256));
    if (is_secret) {
        key.require_reduced_unit(circuit, bits);
    }
    return !circuit.first_complaint();
}

} // namespace

TEST_CASE_METHOD(Campus, "A forged or altered certificate, or another's, breaks a constraint") {
    REQUIRE(trial().complaint().empty());
    auto cheat = trial();
    SECTION("signed by another key, under the authority's name") {
        cheat.use_body(draft.body(), TestKey::numbered(p_256, 2));
        CHECK_THAT(cheat.complaint(), Contains("has not signed it"));
    }
    SECTION("changed after it was signed") {
        draft.not_after = der_time(wall_clock() + 3650 * 24h);
        cheat.holding.witness.holder.padded = cert::HiddenMessage::pad(draft.body(), cheat.longest());
        CHECK_THAT(cheat.complaint(), Contains("has not signed it"));
    }
    SECTION("from another authority") {
        auto& other = TestKey::numbered(p_256, 2);
        cheat.use_body(TestAuthority(other, "Guest").draft(key).body(), other);
        CHECK_THAT(cheat.complaint(), Contains("another authority"));
    }
    SECTION("with a key that the cheat does not have") {
        cheat.holding.witness.secret = TestKey::numbered(p_256, 2).curve_secret().value();
        CHECK_THAT(cheat.complaint(), Contains("does not belong"));
    }
    SECTION("revoked") {
        cheat.revocations = must(cert::Revocations::read(cheat.policy, {authority.revoke({5, 0x1234, 0x9999})}));
        CHECK_THAT(cheat.complaint(), Contains("revoked"));
    }
    SECTION("with fields after the signed bytes") {
        cheat.holding.witness.holder.padded.back() = 0x30;
        CHECK_THAT(cheat.complaint(), Contains("not padded"));
    }
}

TEST_CASE_METHOD(Campus, "A holder's signature counts for one message, scope, time and policy") {
    auto const holder = GENERATE(p_256, rsa_2048);
    auto& own = TestKey::numbered(holder, 1);
    Trial cheat(authority.policy("pseudonym = 'public-key'"), authority.sign(authority.draft(own)), own);
    REQUIRE(cheat.complaint().empty());
    switch (GENERATE(0, 1, 2, 3)) {
    case 0:
        cheat.claim.message.bytes[0] ^= 1U;
        break;
    case 1:
        cheat.claim.scope.bytes[0] ^= 1U;
        break;
    case 2:
        cheat.claim.time += 1h;
        break;
    default:
        cheat.policy.form.has_guards = false;
    }
    CHECK_THAT(cheat.complaint(), Contains("does not belong"));
}

TEST_CASE_METHOD(Campus, "Dates are read as X.509 means them, to the second") {
    Instant const noon = std::chrono::sys_days(2030y / 6 / 15) + 12h;
    draft.not_before = der_time(noon);
    draft.not_after = der_time(noon + 1h);
    CHECK_THAT(complaint("", noon - 1s), Contains("not valid yet"));
    CHECK(complaint("", noon).empty());
    CHECK(complaint("", noon + 1h - 1s).empty());
    CHECK_THAT(complaint("", noon + 1h), Contains("expired"));

    draft.not_before = der_text(0x17, "500101000000Z");
    for (auto const& [tag, text, verdict] : std::vector<std::tuple<std::uint8_t, char const*, std::string>>{
             {0x17, "491231235959Z", ""},
             {0x17, "501231235959Z", "it has expired"},
             {0x17, "991231235959Z", "it has expired"},
             {0x18, "20501231235959Z", ""},
             {0x18, "99991231235959Z", ""},
             {0x18, "19491231235959Z", "it has expired"},
             {0x17, "320229000000Z", ""},
             {0x18, "24000229000000Z", ""},
             {0x18, "21000229000000Z", "its dates are malformed"},
             {0x17, "310229000000Z", "its dates are malformed"},
             {0x17, "310431000000Z", "its dates are malformed"},
             {0x17, "311301000000Z", "its dates are malformed"},
             {0x17, "310100000000Z", "its dates are malformed"},
             {0x17, "310101240000Z", "its dates are malformed"},
             {0x17, "31010100000:Z", "its dates are malformed"},
             {0x18, "310101000000Z", "its dates are malformed"},
             {0x17, "3101010000+0100", "its dates are malformed"}}) {
        CAPTURE(text);
        draft.not_after = der_text(tag, text);
        CHECK(complaint("", noon) == verdict);
    }
}

TEST_CASE_METHOD(Campus, "A certificate from after the policy's last day opens nothing") {
    draft.not_before = der_text(0x17, "250301000000Z");
    CHECK(trial("issued-by = 2025-03-01").complaint().empty());
    CHECK_THAT(trial("issued-by = 2025-02-28").complaint(), Contains("after the policy's last day"));
}

TEST_CASE_METHOD(Campus, "A lookalike within a name or an extension is not the field") {
    constexpr std::string_view form = "[subject]\nO = { is = 'Example University' }";
    auto const lookalike = std::string(as_text(cert::contents_of(der_name({{"O", "Example University"}}))));
    draft.subject = der_name({{"O", "Elsewhere"}, {"CN", lookalike}, {"OU", "Example University"}});
    draft.set("1.3.6.1.4.1.32473.2", der_name({{"O", "Example University"}}));
    auto const policy = authority.policy(form);
    for (std::size_t chosen = 0; chosen < policy.form.limits.attributes; ++chosen) {
        CHECK_THAT(complaint_about_body(policy, draft.body(), p_256, wall_clock(),
                                        CheatingCircuit(Purpose::checking, "choice of a name", {{chosen, 1}})),
                   Contains("it lacks a subject with O"));
    }

    // The cheat has the key in the extension, and not the certificate's own.
    auto& other = TestKey::numbered(p_256, 2);
    draft.set("1.3.6.1.4.1.32473.2", other.public_der());
    auto cheat = trial();
    cheat.holding.witness.secret = other.curve_secret().value();
    CHECK_THAT(cheat.complaint(), Contains("does not belong"));

    draft.not_after = der_time(wall_clock() - 1h);
    draft.set("1.3.6.1.4.1.32473.2", der(0x30, {draft.not_before, der_time(wall_clock() + 1h)}));
    CHECK_THAT(complaint(), Contains("expired"));
}

TEST_CASE_METHOD(Campus, "A domain takes its own addresses in any letter case, and no lookalike") {
    auto const policy = authority.policy("[names]\nemail = { domain = 'example.edu' }");
    auto const [address, is_inside] =
        GENERATE(std::pair("ada@example.edu", true), std::pair("Ada@Physics.EXAMPLE.edu", true),
                 std::pair("ada@notexample.edu", false), std::pair("ada@example.edu.evil.example", false),
                 std::pair("example.edu@evil.example", false), std::pair("edu", false));
    CAPTURE(address);
    // The bytes before a short name must not count as its own.
    draft.set("subjectAltName", der(0x30, {der_text(0x82, "www.example.edu"), der_text(0x81, address)}));
    CHECK(complaint_about_body(policy, draft.body(), p_256).empty() == is_inside);
    for (std::size_t pattern = 0; !is_inside && pattern < 3; ++pattern) {
        auto const complaint =
            complaint_about_body(policy, draft.body(), p_256, wall_clock(),
                                 CheatingCircuit(Purpose::checking, "choice of a pattern", {{pattern, 1}}));
        CHECK_FALSE(complaint.empty());
    }
}

TEST_CASE_METHOD(Campus, "Only one of a card's certificates qualifies, and no extension is overlooked") {
    std::string form;
    std::string reason;
    SECTION("the one for signing") {
        draft.set("keyUsage", {3, 2, 6, 0xC0}, true);
        reason = "includes nonRepudiation";
    }
    SECTION("the one for encryption") {
        draft.set("keyUsage", {3, 2, 5, 0x20}, true);
        reason = "lacks digitalSignature";
    }
    SECTION("a second key usage") {
        draft.extensions["second"] = der_extension("keyUsage", {3, 2, 6, 0x40});
        reason = "an extension twice";
    }
    SECTION("an unknown critical extension") {
        draft.set("1.3.6.1.4.1.32473.2", {5, 0}, true);
        reason = "critical extension";
    }
    SECTION("an authority's own") {
        draft.set("basicConstraints", {0x30, 3, 1, 1, 0xFF});
        reason = "an authority's certificate";
    }
    SECTION("a missing purpose") {
        form = "[usage]\npurposes = 'serverAuth'";
        reason = "lacks serverAuth";
    }
    SECTION("another policy") {
        form = "[extensions]\ncertificatePolicies = { hex = '3000' }";
        reason = "another value";
    }
    SECTION("a missing extension") {
        draft.extensions.erase("keyUsage");
        form = "[extensions]\nkeyUsage = 'hidden'";
        reason = "lacks the extension keyUsage";
    }
    SECTION("two identifiers") {
        draft.subject = der_name({{"serialNumber", "1"}, {"serialNumber", "2"}});
        form = "pseudonym = 'subject.serialNumber'";
        reason = "exactly one serialNumber";
    }
    CHECK_THAT(complaint(form), Contains(reason));
}

TEST_CASE("RSA takes only the whole block of PKCS #1, and only the exponent 65537") {
    RawRsa const rsa(RawRsa::prime("p"), RawRsa::prime("q"));
    auto const digest = sha256(Bytes{1});
    auto const block = block_for(digest, 256);
    REQUIRE(takes_rsa(rsa.modulus(), rsa.root(block), digest));
    // In the digest, the hash's name, the separator, the filling and the type. PSS differs in all of these.
    for (std::size_t const bit : {0, 255, 300, 408, 1000, 2033, 2040}) {
        auto const other = block.bit(bit) ? block - Integer::power_of_two(bit) : block + Integer::power_of_two(bit);
        CHECK_FALSE(takes_rsa(rsa.modulus(), rsa.root(other), digest));
    }

    Campus campus;
    campus.draft.key = TestKey::numbered(rsa_2048, 1).public_der();
    REQUIRE(complaint_about_body(campus.authority.policy(), campus.draft.body(), rsa_2048).empty());
    campus.draft.key.back() = 3;
    CHECK_THAT(complaint_about_body(campus.authority.policy(), campus.draft.body(), rsa_2048), Contains("65537"));
}

TEST_CASE("The secret of an RSA pseudonym is below the modulus, and a unit") {
    RawRsa const rsa(RawRsa::prime("p"), RawRsa::prime("q"));
    Digest digest;
    Integer signature;
    do {
        digest = sha256(digest);
        signature = Integer::from_bytes(rsa.sign(digest));
    } while (signature.bits() > 2044);
    CHECK(takes_rsa(rsa.modulus(), signature, digest, true));
    CHECK(takes_rsa(rsa.modulus(), signature + rsa.modulus(), digest));
    CHECK_FALSE(takes_rsa(rsa.modulus(), signature + rsa.modulus(), digest, true));

    // If 9 divides both the modulus and the block, every multiple of 3 is a root modulo 9.
    Integer prime;
    mpz_nextprime(prime.get(), (Integer::power_of_two(2047) / 9).get());
    while (block_for(digest, 256).mod(9) != 0) {
        digest = sha256(digest);
    }
    auto root = block_for(digest, 256).pow_mod(Integer(RawRsa::e).inverse_mod(prime - 1).value(), prime);
    for (int found = 0; found < 3; root = root + prime) {
        if (root.mod(3) == 0) {
            ++found;
            CHECK(takes_rsa(prime * 9, root, digest));
            CHECK_FALSE(takes_rsa(prime * 9, root, digest, true));
        }
    }
}

TEST_CASE_METHOD(Campus, "A key with several signatures has several pseudonyms without guards, and none with them") {
    constexpr int e = RawRsa::e;
    RawRsa const rsa(RawRsa::prime("malformed", 2 * e, 64), RawRsa::prime("q", 2, 1984));
    auto const has_roots = [&](Digest const& digest) {
        return block_for(digest, 256).pow_mod((rsa.p - 1) / e, rsa.p) == 1;
    };
    auto const [before, after] = cert::key_wrapping(rsa_2048);
    draft.key = to_bytes(cert::contents_of(der(0, {before, to_bytes(rsa.modulus().to_bytes(256)), after})));
    Trial cheat(authority.policy(), authority.sign(draft), TestKey::numbered(rsa_2048, 1));
    cheat.policy.form.has_guards = GENERATE(false, true);

    // A cheat picks its key for the scope. To pick the scope for the key is as good, and quicker.
    auto& [scope, message, time] = cheat.claim;
    while (!has_roots(cert::challenges_for({}, cheat.claim).seed)) {
        scope.bytes = sha256(scope).bytes;
    }
    while (!has_roots(cert::challenges_for(cheat.policy, cheat.claim).message)) {
        message = sha256(message);
    }
    auto const challenges = cert::challenges_for(cheat.policy, cheat.claim);
    auto& witness = cheat.holding.witness;
    witness.message_signature = rsa.sign(challenges.message);
    std::ranges::transform(challenges.guards, witness.guards.begin(),
                           [&](Digest const& guard) { return rsa.sign(guard); });
    std::set<cert::Pseudonym> pseudonyms;
    for (int const base : {1, 2, 3}) {
        witness.secret =
            rsa.root(block_for(challenges.seed, 256), Integer(base).pow_mod((rsa.p - 1) / e, rsa.p)).to_bytes(256);
        if (cheat.policy.form.has_guards) {
            CHECK_THAT(cheat.complaint(), Contains("no single pseudonym"));
        } else {
            CHECK(pseudonyms.insert(cheat.disclosure().pseudonym.value()).second);
        }
    }
}

TEST_CASE_METHOD(Campus, "Each of the four guards is checked") {
    auto& own = TestKey::numbered(rsa_2048, 1);
    Trial cheat(authority.policy(), authority.sign(authority.draft(own)), own);
    cheat.holding.witness.guards.at(GENERATE(0, 1, 2, 3)) = cheat.holding.witness.secret;
    CHECK_THAT(cheat.complaint(), Contains("no single pseudonym"));
}

TEST_CASE("ECDSA takes no zero, no number past the order and no point off the curve") {
    auto& key = TestKey::numbered(p_256, 1);
    auto const order = must(Integer::parse("0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"));
    auto const point = Integer::from_bytes(cert::public_numbers(key.get(), p_256));
    auto const digest = GENERATE(sha256(Bytes{1}), Digest());
    auto const takes = [&](Integer const& public_key, Integer const& r, Integer const& s) {
        cert::Circuit circuit(Purpose::checking);
        cert::CurveKey(circuit, cert::chosen_bits(circuit, "key", public_key, 512))
            .require_signature(circuit, ((r << 256) + s).to_bytes(64),
                               cert::constant_bits(Integer::from_bytes(digest), 256));
        return !circuit.first_complaint();
    };
    auto const signature = Integer::from_bytes(must(key.sign(digest)));
    auto const r = signature >> 256;
    auto const s = signature - (r << 256);
    CHECK(takes(point, r, s));
    CHECK(takes(point, r, order - s));
    CHECK_FALSE(takes(point, r, s + 1));
    CHECK_FALSE(takes(point + 1, r, s));
    for (auto const& nothing : {Integer(0), order}) {
        CHECK_FALSE(takes(point, nothing, nothing));
        CHECK_FALSE(takes(point, r, nothing));
        CHECK_FALSE(takes(point, nothing, s));
    }

    // The key 1 is also the key 1 + order, which would be a second pseudonym.
    auto const base = must(Integer::parse("0x6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"
                                          "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"));
    for (auto const& secret : {Integer(1), order + 1, order - 1}) {
        cert::Circuit circuit(Purpose::checking);
        std::ignore =
            cert::CurveKey(circuit, cert::constant_bits(base, 512)).require_secret(circuit, secret.to_bytes(32));
        CHECK(circuit.first_complaint().has_value() == (secret != 1));
    }
}

TEST_CASE_METHOD(Campus, "A pseudonym follows from the key and the scope, and from nothing else") {
    auto const kind = GENERATE(p_256, rsa_2048);
    auto const pseudonym = [&](std::string_view form, int number, std::uint32_t serial, std::uint8_t scope) {
        auto& own = TestKey::numbered(kind, number);
        Trial made(authority.policy(form), authority.sign(authority.draft(own, serial)), own);
        made.claim = {{{scope}}, sha256(encode(serial)), wall_clock() + serial * 1s};
        must(cert::add_key(made.holding, made.policy, made.claim, own));
        return made.disclosure().pseudonym.value();
    };
    auto const first = pseudonym("guards = false", 1, 1, 1);
    CHECK(pseudonym("[subject]\nCN = 'hidden'", 1, 2, 1) == first);
    CHECK(pseudonym("guards = false", 1, 1, 2) != first);
    CHECK(pseudonym("guards = false", 2, 1, 1) != first);

    // The linkable kinds are what they say: anybody can work out the first, and the second outlives the key.
    auto known = to_bytes(cert::Scope{{1}});
    std::ranges::copy(cert::public_numbers(TestKey::numbered(kind, 1).get(), kind), std::back_inserter(known));
    CHECK(pseudonym("pseudonym = 'public-key'", 1, 1, 1).bytes == sha256(known).bytes);
    CHECK(first.bytes != sha256(known).bytes);
    CHECK(pseudonym("pseudonym = 'subject.CN'", 1, 1, 1) == pseudonym("pseudonym = 'subject.CN'", 2, 2, 1));
}

TEST_CASE_METHOD(Campus, "A hidden intermediate must be the authority's, valid, and allowed to issue") {
    auto const policy = authority.policy("hidden-intermediate = 'p-256'");
    auto& middle_key = TestKey::numbered(p_256, 5);
    auto const with = [&](std::function<void(Draft&)> const& change) {
        TestAuthority const honest(middle_key, "Physics", &authority);
        Trial made(policy, honest.sign(honest.draft(key)), key, {honest.certificate()});
        TestAuthority const changed(middle_key, "Physics", &authority, change);
        auto const body = to_bytes(cert::signed_part(changed.certificate()));
        made.holding.witness.intermediate = {cert::HiddenMessage::pad(body, made.longest()),
                                             to_bytes(must(authority_key.sign(sha256(body))))};
        return made;
    };
    CHECK(with({}).complaint().empty());
    CHECK_THAT(with([](Draft& d) { d.set("basicConstraints", {0x30, 0}); }).complaint(), Contains("basic constraints"));
    CHECK_THAT(with([](Draft& d) { d.extensions.erase("basicConstraints"); }).complaint(),
               Contains("basic constraints"));
    CHECK_THAT(with([](Draft& d) { d.set("keyUsage", {3, 2, 7, 0x80}); }).complaint(), Contains("lacks keyCertSign"));
    CHECK_THAT(with([](Draft& d) { d.set("nameConstraints", {0x30, 0}); }).complaint(), Contains("nameConstraints"));
    CHECK_THAT(with([](Draft& d) { d.not_after = der_time(wall_clock() - 1h); }).complaint(), Contains("expired"));
    CHECK_THAT(with([](Draft& d) { d.subject = der_name({{"CN", "Other"}}); }).complaint(),
               Contains("another authority"));
    CHECK_THAT(with([&](Draft& d) { d.key = key.public_der(); }).complaint(), Contains("has not signed"));

    auto cheat = with({});
    TestAuthority const middle(middle_key, "Physics", &authority);
    TestAuthority const sibling(TestKey::numbered(p_256, 6), "History", &authority);
    auto const complaint_under = [&](cert::RevocationList const& list) {
        cheat.revocations =
            must(cert::Revocations::read(policy, {list}, {middle.certificate(), sibling.certificate()}));
        return cheat.complaint();
    };
    CHECK(complaint_under(authority.revoke({7})) == "its intermediate is revoked");
    CHECK(complaint_under(middle.revoke({0x1234})) == "it is revoked");
    CHECK(complaint_under(sibling.revoke({0x1234, 7})).empty());
    CHECK(complaint_under(authority.revoke({0x1234})).empty());
    cheat.holding.witness.intermediate.signature[5] ^= 1U;
    CHECK_THAT(cheat.complaint(), Contains("has not signed"));
}

} // namespace quid::test
