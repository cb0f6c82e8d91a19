// Holders and banks that run other software.
#include "office.hpp"
#include "quid/cashlib/ecash/scheme.hpp"
#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/daemon/services/admission_desk.hpp"
#include "quid/daemon/services/admission_errand.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/zkp/math/integer.hpp"

#include <fstream>
#include <openssl/ec.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using services::AdmissionRefusal;

/// A wallet without a daemon, which sends what a test likes.
struct Caller {
    explicit Caller(LocalCommunity const& community)
        : wallet(must(wallet::Wallet::open(folder / "wallet.db", links, {}))),
          applicant(must(wallet->apply(must(community::parse_link(community.link()))))) {}

    [[nodiscard]] services::AccountKeys keys() const {
        return {applicant.account, applicant.request_key, applicant.proof};
    }
    [[nodiscard]] services::AdmissionErrand errand() { return {links, applicant}; }

    [[nodiscard]] admission::Credential prove(Office& office, Duration back = {}) {
        auto application = must(errand().application());
        application.time -= back;
        auto const policy = must(decode<admission::Terms>(application.offer.terms)).policy;
        auto& key = TestKey::numbered(p_256, 1);
        return {sha256(encode(application.offer)), application.time,
                must(cert::prove(policy, must(cert::Revocations::read(policy, application.offer.lists)),
                                 {office.authority.sign(office.authority.draft(key))}, key, application.claim()))};
    }

    [[nodiscard]] std::optional<AdmissionRefusal> refusal_of(services::AdmissionRequest const& request) {
        auto const reply = must(
            decode<services::AdmissionReply>(must(links.ask_admission(applicant.parameters.bank, encode(request)))));
        auto const* const refusal = std::get_if<AdmissionRefusal>(&reply);
        return refusal != nullptr ? std::optional(*refusal) : std::nullopt;
    }

    TempFolder folder;
    services::ServerLinks links;
    std::unique_ptr<wallet::Wallet> wallet;
    wallet::Applicant applicant;
};

/// The other key under which the certificate's ECDSA signature holds: -K - (2z / r) G.
Bytes twin_of(TestKey const& issuer, cert::Certificate const& certificate) {
    Owned<EC_GROUP, EC_GROUP_free> const curve(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1));
    Owned<BN_CTX, BN_CTX_free> const scratch(BN_CTX_new());
    auto const number = [](ByteView bytes) {
        return Owned<BIGNUM, BN_free>(BN_bin2bn(bytes.data(), static_cast<int>(bytes.size()), nullptr));
    };
    ASN1_BIT_STRING const* signature = nullptr;
    auto const opened = must(cert::open_certificate(certificate));
    X509_get0_signature(&signature, nullptr, opened.get());
    auto const r = number(ByteView(cert::plain_ecdsa_signature(cert::view_of(signature))).first(32));
    auto const z = number(sha256(cert::signed_part(certificate)));
    auto const* const order = EC_GROUP_get0_order(curve.get());
    BN_mod_inverse(r.get(), r.get(), order, scratch.get());
    BN_lshift1(z.get(), z.get());
    BN_mod_mul(z.get(), z.get(), r.get(), order, scratch.get());
    auto key = issuer.public_der();
    auto const encoded = MutableByteView(key).last(65);
    Owned<EC_POINT, EC_POINT_free> const point(EC_POINT_new(curve.get()));
    EC_POINT_oct2point(curve.get(), point.get(), encoded.data(), encoded.size(), nullptr);
    EC_POINT_mul(curve.get(), point.get(), z.get(), point.get(), BN_value_one(), nullptr);
    EC_POINT_invert(curve.get(), point.get(), nullptr);
    EC_POINT_point2oct(curve.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, encoded.data(), encoded.size(),
                       nullptr);
    return key;
}

std::vector<std::string> children_of(Process const& process) {
    std::string all;
    for (auto const& thread : std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process.id()))) {
        std::ifstream list(thread.path() / "children");
        all.append(std::istreambuf_iterator<char>(list), {});
    }
    return all.empty() ? std::vector<std::string>() : split(trim(all), ' ');
}

} // namespace

TEST_CASE("A proof opens no other account, none in another community, and none later") {
    Office office;
    LocalCommunity community;
    LocalCommunity neighbours;
    CommandLine const terms{"--template", office.form()};
    office.admit(community, terms);
    office.admit(neighbours, terms);
    Caller holder(community);
    auto const credential = holder.prove(office);

    Caller thief(community);
    CHECK(thief.refusal_of(services::ProvedWish{thief.keys(), credential}) == AdmissionRefusal::invalid);
    auto keys = holder.keys();
    keys.request_key = thief.applicant.request_key;
    CHECK(thief.refusal_of(services::ProvedWish{keys, credential}) == AdmissionRefusal::invalid);
    CHECK(thief.refusal_of(services::ProvedWish{admission::BlindedInvite{}, credential}) == AdmissionRefusal::invalid);
    CHECK(Caller(neighbours).refusal_of(services::ProvedWish{holder.keys(), credential}) == AdmissionRefusal::invalid);
    auto renamed = credential;
    renamed.proof.disclosure.pseudonym->bytes[0] ^= 1U;
    CHECK(holder.refusal_of(services::ProvedWish{holder.keys(), renamed}) == AdmissionRefusal::invalid);
    // A certificate that has expired since would make a right proof for then.
    CHECK(holder.refusal_of(services::ProvedWish{holder.keys(), holder.prove(office, 2h)}) ==
          AdmissionRefusal::outdated);
    auto ahead = credential;
    ahead.time += 1h;
    CHECK(holder.refusal_of(services::ProvedWish{holder.keys(), ahead}) == AdmissionRefusal::outdated);
    keys = holder.keys();
    keys.proof = thief.applicant.proof;
    CHECK_FALSE(holder.refusal_of(services::ProvedWish{keys, credential}));
    CHECK(community.quid_json({"bank", "accounts"}).empty());

    // A repeat is harmless.
    for (int round = 0; round < 2; ++round) {
        CHECK(std::holds_alternative<Signed<bank::Slip>>(
            must(decode<bank::Reply>(must(holder.errand().join(credential))))));
    }
    CHECK(community.audit().at("granted") == 100);

    office.admit(community, {"--template", office.form(), "--crl",
                             saved(office.folder / "crl", office.authority.revoke({0x1234}))});
    CHECK(holder.refusal_of(services::ProvedWish{holder.keys(), credential}) == AdmissionRefusal::outdated);
    // The bank now offers other terms than the parameters that this holder has seen.
    require_refused(holder.errand().application(), "other terms than it has signed");
}

TEST_CASE("A bank cannot single out a holder by an authority's key that fits only one certificate") {
    Office office;
    auto& issuer = TestKey::numbered(p_256, 0);
    auto& key = TestKey::numbered(p_256, 1);
    auto const certificate = office.authority.sign(office.authority.draft(key));
    TestAuthority const twin(issuer, "Staff", nullptr, [&](Draft& draft) { draft.key = twin_of(issuer, certificate); });
    REQUIRE(cert::is_signed_by(must(cert::open_certificate(certificate)).get(),
                               must(cert::open_certificate(twin.certificate())).get()));
    LocalCommunity community;
    auto const link =
        std::string(trim(community.quid({"bank", "admit", "--ca", saved(office.folder / "twin.pem", twin.certificate()),
                                         "--credit", "1", "--template", office.form()})));
    MemberDaemon holder;
    CommandLine join{"join", link, "--certificate",
                     saved(office.folder / "ada.pem", pem_of("CERTIFICATE", certificate) + key.pem())};
    require_failure(holder.try_quid(join), "does not vouch for the key");
    join.insert(join.end(), {"--certificate", office.authority_file});
    require_failure(holder.try_quid(join), "does not vouch for the key");

    // A certificate that does not name its authority's key needs the authority's own beside it.
    office.admit(community, {"--template", office.form()});
    auto bare = office.authority.draft(key);
    bare.extensions.erase("authorityKeyIdentifier");
    join[3] = office.issue(key, bare);
    require_failure(holder.try_quid({"join", link, "--certificate", join[3]}), "does not vouch for the key");
    holder.quid(join);
    CHECK(holder.credits("total") == 100);
}

TEST_CASE("A holder is told every condition, and must agree to one that names people") {
    Office office;
    LocalCommunity community;
    auto const link = office.admit(
        community,
        {"--template", office.form("subject.CN = { is = 'Ada' }\nnames.email = 'hidden'\nissued-by = 2999-01-01\n"
                                   "usage = { forbids = ['nonRepudiation', 'keyAgreement'], purposes = 'clientAuth' "
                                   "}\nextensions.keyUsage = 'hidden'")});
    MemberDaemon holder;
    auto const told = holder.try_quid({"join", link, "--certificate", office.issue(TestKey::numbered(p_256, 1))});
    require_failure(told, "nothing about your certificate has been sent");
    for (auto const* const part : {"CN \"Ada\"", "of the kind email", "2999-01-01", "or keyAgreement",
                                   "purpose clientAuth", "extension keyUsage", "at most 560 bytes", "at most 96 bytes",
                                   "at most 4 attributes", "enough to tell who you are"}) {
        CHECK_THAT(told.err, Catch::Matchers::Contains(part));
    }

    admission::Terms terms{office.authority.policy("issued-by = 2999-01-01")};
    must(terms.check());
    terms.policy.form.issued_by = terms.policy.form.issued_by.value() - 1s;
    require_refused(terms.check(), "could single out");
}

TEST_CASE("A flood of proofs waits in a bounded line, for one process of the lowest priority") {
    Office office;
    LocalCommunity community;
    office.admit(community, {});
    Caller caller(community);
    auto const application = must(caller.errand().application());
    auto const request = encode(services::AdmissionRequest(services::ProvedWish{
        caller.keys(),
        {sha256(encode(application.offer)), application.time, {{0, p_256}, {cert::Pseudonym()}, Bytes(100'000, 1)}}}));
    std::list<RawClient> flood;
    flood.emplace_back(community.port(), 2).post(services::admission_path, request);
    REQUIRE(eventually([&] { return !children_of(community.process()).empty(); }));
    auto const prover = std::stoi(children_of(community.process()).at(0));
    kill(prover, SIGSTOP);
    CHECK(getpriority(PRIO_PROCESS, prover) == 19);

    auto const answered = [&] {
        return std::ranges::count_if(flood, [](RawClient const& client) {
            pollfd ready{client.descriptor(), POLLIN, 0};
            int waiting = 0;
            // A session ticket comes before any answer.
            return poll(&ready, 1, 0) > 0 && ioctl(ready.fd, FIONREAD, &waiting) == 0 && waiting > 300;
        });
    };
    constexpr auto per_address = services::AdmissionDesk::most_waiting_per_address;
    for (std::uint32_t host = 3; host < 13; ++host) {
        for (std::size_t count = 0; count < per_address + 2; ++count) {
            flood.emplace_back(community.port(), host).post(services::admission_path, request);
        }
    }
    auto const turned_away = std::ssize(flood) - 1 - static_cast<std::ptrdiff_t>(services::AdmissionDesk::most_waiting);
    REQUIRE(eventually([&] { return answered() >= turned_away; }));
    // While nothing moves in that line, everything else is served.
    auto& member = community.add_member(50);
    REQUIRE(eventually([&] { return member.credits("coins") > 0; }));
    CHECK(children_of(community.process()).size() == 1);

    // Its death fails one proof, and the rest get their verdicts from the next.
    kill(prover, SIGKILL);
    std::map<AdmissionRefusal, std::ptrdiff_t> verdicts;
    for (auto& client : flood) {
        REQUIRE(client.status() == 200);
        ++verdicts[std::get<AdmissionRefusal>(must(decode<services::AdmissionReply>(as_bytes(client.answer))))];
    }
    CHECK(verdicts[AdmissionRefusal::out_of_order] == 1);
    CHECK(verdicts[AdmissionRefusal::busy] == turned_away);
    CHECK(std::cmp_equal(verdicts[AdmissionRefusal::invalid], services::AdmissionDesk::most_waiting));
}

TEST_CASE("A blind invite needs the bank's signature, and the bank's key cannot mark it") {
    auto const secret = admission::make_invite_secret();
    auto const key = admission::public_key_of(secret);
    must(key.check());
    Bytes const code{1};
    auto const blinded = must(key.blind(code, Bytes{2}));
    CHECK(blinded.bytes != must(key.blind(code, Bytes{3})).bytes);
    auto const answer = must(admission::sign_blindly(secret, blinded));
    auto const signature = must(key.unblind(code, Bytes{2}, answer));
    CHECK(key.has_signed(code, signature));
    CHECK_FALSE(key.has_signed(Bytes{2}, signature));
    CHECK_FALSE(key.has_signed(code, answer));
    require_refused(key.unblind(code, Bytes{3}, answer), "wrongly");
    require_refused(admission::sign_blindly(secret, {Bytes(384, 0xFF)}), "malformed");

    // Under a modulus with a factor that is 1 modulo 65537, few values have a signature that the bank could show.
    for (std::size_t place = 0; place < key.samples.size(); ++place) {
        auto marking = key;
        marking.samples.at(place)[9] ^= 1U;
        require_refused(marking.check(), "could mark");
    }

    Office office;
    LocalCommunity community;
    office.admit(community, {"--template", office.form("pseudonym = 'subject.CN'")});
    Caller forger(community);
    CHECK(forger.refusal_of(services::BlindJoin{forger.keys(), {{1}}, signature}) == AdmissionRefusal::invalid);
    // A wallet keeps to itself an invite under a key that the bank has made for one holder.
    require_refused(forger.errand().join(community::Invite{.code = community::InviteCode{{1}}, .signature = signature}),
                    "it was not sent");
    // An account at once would be one that the pseudonym names.
    CHECK(forger.refusal_of(services::ProvedWish{forger.keys(), forger.prove(office)}) == AdmissionRefusal::invalid);
}

} // namespace quid::test
