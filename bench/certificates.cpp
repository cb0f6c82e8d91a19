// Proofs about certificates. Processor time counts this program and the prover's process together.
#include "usage.hpp"

#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/certificates/prover_process.hpp"
#include "quid/certificates/witness.hpp"
#include "quid/daemon/services/admission_errand.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/pki/pki.hpp"

#include <benchmark/benchmark.h>

#include <fstream>
#include <numeric>
#include <sys/resource.h>
#include <thread>

namespace quid::bench {
namespace {

struct CertificateCase {
    cert::KeyKind authority;
    cert::KeyKind holder;
    std::string form;
    std::uint32_t revoked = 0;
};

/// Of this process, and of its children that have ended.
double seconds_with_children() {
    double sum = 0;
    for (auto const who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage used{};
        getrusage(who, &used);
        sum += static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
               static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
    }
    return sum;
}

double resident_gigabytes(std::string const& process) {
    std::size_t all = 0;
    std::size_t resident = 0;
    std::ifstream("/proc/" + process + "/statm") >> all >> resident;
    return static_cast<double>(resident * getpagesize()) / 1e9;
}

/// Of this process and its children.
double resident_with_children() {
    auto sum = resident_gigabytes("self");
    std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
    for (std::string child; children >> child;) {
        sum += resident_gigabytes(child);
    }
    return sum;
}

void prove_certificate(benchmark::State& state, CertificateCase const& plan) {
    test::TestAuthority const root(test::TestKey::numbered(plan.authority, 0), "Root");
    test::TestAuthority const below(test::TestKey::numbered(plan.authority, 2), "Staff", &root);
    auto const policy = root.policy(plan.form);
    auto const& issuer = policy.form.hidden_intermediate ? below : root;
    auto& key = test::TestKey::numbered(plan.holder, 1);
    std::vector const chain{issuer.sign(issuer.draft(key, 1)), below.certificate()};
    std::vector<std::uint32_t> serials(plan.revoked);
    std::iota(serials.begin(), serials.end(), 1'000'000);
    std::vector const lists{root.revoke(serials)};
    cert::Claim const claim{{{1}}, {{2}}, wall_clock()};
    for ([[maybe_unused]] auto const once : state) {
        std::atomic<double> peak = 0;
        std::jthread watch([&](std::stop_token const& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(Duration(20))) {
                peak = std::max<double>(peak, resident_with_children());
            }
        });
        auto const start = seconds_with_children();
        auto const revocations = or_throw(cert::Revocations::read(policy, lists));
        auto const proof = or_throw(cert::prove(policy, revocations, chain, key, claim));
        state.counters["set_up_and_prove_s"] = seconds_with_children() - start;
        watch = {};
        state.counters["peak_GB"] = peak.load();
        state.counters["proof_KB"] = static_cast<double>(encode(proof).size()) / 1e3;

        // It has one thread, so its time on the clock is its processor time.
        cert::Verifier verifier(policy, revocations);
        for (auto const* const name : {"first_verify_s", "verify_s"}) {
            auto const rounds = name[0] == 'f' ? 1 : 5;
            auto const before = std::chrono::steady_clock::now();
            for (int round = 0; round < rounds; ++round) {
                or_throw(verifier.verify(claim, proof));
            }
            state.counters[name] =
                std::chrono::duration<double>(std::chrono::steady_clock::now() - before).count() / rounds;
        }
        state.counters["verifier_GB"] = resident_with_children() - resident_gigabytes("self");
        cert::Circuit circuit(cert::Circuit::Purpose::checking);
        cert::constrain_all(circuit, {policy, revocations, proof.variant, claim}, {});
        state.counters["constraints"] = static_cast<double>(circuit.system().constraints);
    }
}

/// The time of a member's request, while eight addresses keep the line of proofs full.
void wait_beside_proofs(benchmark::State& state) {
    test::TempFolder const folder;
    test::TestAuthority const authority(test::TestKey::numbered(test::rsa_2048, 0), "Staff");
    test::LocalCommunity community;
    community.quid({"bank", "admit", "--ca", test::saved(folder / "ca.pem", authority.certificate()), "--credit", "1"});
    services::ServerLinks links;
    auto const wallet = or_throw(wallet::Wallet::open(folder / "wallet.db", links, {}));
    auto const applicant = or_throw(wallet->apply(or_throw(community::parse_link(community.link()))));
    auto const application = or_throw(services::AdmissionErrand(links, applicant).application());
    auto const policy = authority.policy();
    auto& key = test::TestKey::numbered(test::rsa_2048, 1);
    // It is right, so each copy costs a whole check.
    auto const request = encode(services::AdmissionRequest(services::ProvedWish{
        services::AccountKeys{applicant.account, applicant.request_key, applicant.proof},
        {sha256(encode(application.offer)), application.time,
         or_throw(cert::prove(policy, {{{}}}, {authority.sign(authority.draft(key))}, key, application.claim()))}}));
    auto& member = community.add_member(1);
    auto const median_ms = [&] {
        std::vector<double> times;
        for (auto const end = wall_clock() + std::chrono::seconds(15); wall_clock() < end;) {
            auto const before = std::chrono::steady_clock::now();
            member.call("wallet-get", {{"refresh", true}});
            times.push_back(
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - before).count());
            std::this_thread::sleep_for(Duration(100));
        }
        std::ranges::sort(times);
        return std::pair(times[times.size() / 2], times.back());
    };
    for ([[maybe_unused]] auto const once : state) {
        std::tie(state.counters["quiet_median_ms"], state.counters["quiet_worst_ms"]) = median_ms();
        std::vector<std::jthread> flood;
        flood.reserve(64);
        for (std::uint32_t number = 0; number < 64; ++number) {
            flood.emplace_back([&, number](std::stop_token const& stop) {
                test::RawClient client(community.port(), 2 + number % 8);
                while (!stop.stop_requested() && client.post(services::admission_path, request) &&
                       client.status() == 200) {
                    std::this_thread::sleep_for(Duration(100));
                }
            });
        }
        std::tie(state.counters["flood_median_ms"], state.counters["flood_worst_ms"]) = median_ms();
        community.stop();
    }
}

[[maybe_unused]] bool const has_certificate_benchmarks = [] {
    using test::p_256;
    using test::rsa_2048;
    for (auto const& [name, plan] : std::vector<std::pair<std::string, CertificateCase>>{
             {"rsa-2048", {rsa_2048, rsa_2048}},
             {"rsa-2048-100000-revoked", {rsa_2048, rsa_2048, "", 100'000}},
             {"rsa-2048-without-guards", {rsa_2048, rsa_2048, "guards = false"}},
             {"rsa-3072", {{3072}, {3072}}},
             {"rsa-4096", {{4096}, {4096}}},
             {"p-256", {p_256, p_256}},
             {"tls", {rsa_2048, rsa_2048, "pseudonym = 'none'", 1000}},
             {"tls-hidden-intermediate",
              {rsa_2048, rsa_2048, "pseudonym = 'none'\nhidden-intermediate = 'rsa-2048'", 1000}}}) {
        benchmark::RegisterBenchmark(("certificates/" + name).c_str(), prove_certificate, plan)
            ->Iterations(1)
            ->Unit(benchmark::kSecond);
    }
    benchmark::RegisterBenchmark("certificates/flood", wait_beside_proofs)->Iterations(1)->Unit(benchmark::kSecond);
    return true;
}();

} // namespace
} // namespace quid::bench
