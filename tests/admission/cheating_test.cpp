// Holders and banks that run other software.
#include "office.hpp"
#include "quid/cashlib/ecash/scheme.hpp"
#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/daemon/services/admission_desk.hpp"
#include "quid/daemon/services/admission_errand.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/zkp/math/integer.hpp"

#include <fstream>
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
    // An account at once would be one that the pseudonym names.
    CHECK(forger.refusal_of(services::ProvedWish{forger.keys(), forger.prove(office)}) == AdmissionRefusal::invalid);
}

} // namespace quid::test
