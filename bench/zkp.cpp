// The proofs of the ZKPDL paper's Table 1, and the range proofs, at 3072 bits.
#include "yardstick.hpp"

#include "quid/cashlib/ecash/cl/groups.hpp"
#include "quid/cashlib/primitives/cl_signature.hpp"
#include "quid/cashlib/primitives/verifiable_encryption.hpp"
#include "quid/zkp/math/generate.hpp"
#include "quid/zkp/proof/ranges.hpp"

namespace quid::bench {
namespace {

using zkp::Integer;

/// The two sides of one proof. `prove` keeps its proof for `verify`, and returns its size.
struct ProofSides {
    std::function<std::size_t()> prove;
    std::function<void()> verify;
};

primitives::ClKeyPair const& cl_pair() {
    static auto const pair = primitives::generate_cl_key(4);
    return pair;
}

/// With tables of its own.
zkp::Group fresh_rsa_group() {
    return zkp::with_hashed_generators(or_throw(zkp::Group::rsa(cl_pair().public_key.modulus, {})), 2);
}

/// `secrets` gives the prover's inputs, which may differ each time.
ProofSides program_sides(std::string const& text, zkp::Group const& group,
                         std::function<zkp::Values()> const& secrets) {
    auto const program = or_throw(zkp::Program::compile({"benchmark.zkp", text}, {{"G", group}}));
    auto const proof = std::make_shared<zkp::Proof>();
    return {[=] { return (*proof = or_throw(program.prove(secrets(), {}, zkp::SelfCheck::off)).proof).bytes.size(); },
            [=] { or_throw(program.verify({}, *proof, {})); }};
}

ProofSides discrete_logarithm_sides() {
    return program_sides(R"(
        computation: given: group: G = <g, h>  compute: random exponents in G: x, r  C := g^x * h^r
        proof: given: group: G = <g, h>  element in G: C
        prove knowledge of: exponents in G: x, r  such that: C = g^x * h^r)",
                         zkp::Group::p256({"g", "h"}), [] { return zkp::Values{}; });
}

ProofSides multiplication_sides() {
    return program_sides(R"(
        computation: given: group: G = <g, h>
        compute: random exponents in G: x[2:3], r[1:3]  x_1 := x_2 * x_3  for(i, 1:3, C_i := g^x_i * h^r_i)
        proof: given: group: G = <g, h>  elements in G: C[1:3]
        prove knowledge of: exponents in G: x[1:3], r[1:3]
        such that: for(i, 1:3, C_i = g^x_i * h^r_i)  x_1 = x_2 * x_3)",
                         zkp::Group::p256({"g", "h"}), [] { return zkp::Values{}; });
}

/// Commits to a new random value each time, and proves its range.
ProofSides range_sides(std::string_view method, std::size_t bits) {
    bool const on_curve = method == "bulletproof";
    auto const text =
        fmt::format(R"(
        computation: given: group: G = <g, h>  integer of length {0}: x
        compute: random exponent in G: r  C := g^x * h^r
        proof: given: group: G = <g, h>  element in G: C
        prove knowledge of: integer: x  {1}: r
        such that: C = g^x * h^r  range in G {2}{3}: 0 <= x < 2^{0})",
                    bits, on_curve ? "exponent in G" : "integer of length 3200", method.empty() ? "" : "by ", method);
    return program_sides(text, on_curve ? zkp::Group::p256({"g", "h"}) : fresh_rsa_group(),
                         [=] { return zkp::Values{{"x", Integer::random_bits(bits)}}; });
}

/// Three hidden messages and a public one, as in a purse.
struct ClRun {
    primitives::ClKey key = or_throw(primitives::ClKey::check(cl_pair().public_key));
    primitives::HolderView messages{hidden(), hidden(), hidden(), Integer(64)};
    primitives::PublicView seen = primitives::public_view(messages);
    primitives::ClRequest request = or_throw(key.request(messages, {}));
    primitives::ClAnswer answer = sign();
    primitives::ClSignature signature = accept();
    zkp::Proof shown;

    static primitives::Opening hidden() { return primitives::Opening::of(Integer::random_bits(256)); }
    [[nodiscard]] primitives::ClAnswer sign() const {
        return or_throw(key.sign(cl_pair().secret_key, seen, request.proof, {}));
    }
    [[nodiscard]] primitives::ClSignature accept() const { return or_throw(key.accept(messages, request, answer, {})); }
};

ProofSides cl_recipient_sides() {
    auto const run = std::make_shared<ClRun>();
    return {[=] { return (run->request = or_throw(run->key.request(run->messages, {}))).proof.bytes.size(); },
            [=] { or_throw(run->key.check_request(run->seen, run->request.proof, {})); }};
}

ProofSides cl_issuer_sides() {
    auto const run = std::make_shared<ClRun>();
    return {[=] { return encode(run->answer = run->sign()).size(); }, [=] { run->signature = run->accept(); }};
}

ProofSides cl_possession_sides() {
    auto const run = std::make_shared<ClRun>();
    return {[=] { return (run->shown = or_throw(run->key.show(run->signature, run->messages, {}))).bytes.size(); },
            [=] { or_throw(run->key.verify(run->seen, run->shown, {})); }};
}

/// Of three messages, as in an endorsement.
ProofSides encryption_sides() {
    static auto const pair = primitives::generate_cs_key(3);
    auto const key = or_throw(primitives::CsKey::load(pair.public_key, zkp::Group::p256({"1", "2", "3"})));
    std::vector const messages{Integer::random_bits(256), Integer::random_bits(256), Integer::random_bits(256)};
    auto const commitment = or_throw(key.commit(messages));
    auto const sealed = std::make_shared<primitives::VerifiableCiphertext>();
    return {[=] { return encode(*sealed = or_throw(key.encrypt(messages, as_bytes("label")))).size(); },
            [=] { or_throw(key.verify(*sealed, commitment, as_bytes("label"))); }};
}

/// The coin alone, without its escrow, from a purse that is signed here.
ProofSides coin_sides() {
    auto const group = zkp::with_hashed_generators(fresh_rsa_group(), 7);
    auto const floor = Integer::power_of_two(ecash::cl::e_floor_bit);
    auto const e = zkp::random_prime(floor, floor + Integer::power_of_two(ecash::cl::e_spread_bit));
    zkp::Values inputs{{"sk", Integer::random_bits(256)},
                       {"s", Integer::random_bits(256)},
                       {"t", Integer::random_bits(256)},
                       {"W", 64},
                       {"d", 1},
                       {"v", Integer::random_bits(ecash::cl::v_bits)},
                       {"J", 5},
                       {"payee", Integer::random_bits(255)},
                       {"eprime", e - floor}};
    std::vector<zkp::Power> signed_value{{group.generator(0), 1}};
    for (auto const* name : {"sk", "s", "t", "W", "d", "v"}) {
        signed_value.push_back({group.generator(signed_value.size()), -inputs.integer(name)});
    }
    auto const& [p, q] = cl_pair().secret_key;
    inputs.set("A", group.product(signed_value).pow(e.inverse_mod((p - 1) * (q - 1)).value()));

    auto const program = ecash::cl::KeyGroup(group).coin;
    auto const proof = std::make_shared<zkp::Proof>();
    return {[=] { return (*proof = or_throw(program.prove(inputs, {}, zkp::SelfCheck::off)).proof).bytes.size(); },
            [=] { or_throw(program.verify(inputs, *proof, {})); }};
}

/// One iteration proves and verifies. The counters give each side in yardsticks.
void measure_sides(benchmark::State& state, std::function<ProofSides()> const& make, bool tables) {
    std::ignore = cl_pair();
    auto const before = zkp::table_bytes_in_use();
    zkp::set_table_budget(tables ? before + zkp::default_table_budget : 0);
    auto const sides = make();
    // Tables build themselves on use, and those of the curve are the last. A slow proof gains nothing from them.
    auto const start = processor_seconds();
    for (int i = 0; tables && (i < 4 || (i < 50 && processor_seconds() < start + 0.5)); ++i) {
        sides.prove();
        sides.verify();
    }
    double proving = 0;
    double verifying = 0;
    while (state.KeepRunning()) {
        auto const begun = processor_seconds();
        state.counters["bytes"] = static_cast<double>(sides.prove());
        auto const proved = processor_seconds();
        sides.verify();
        proving += proved - begun;
        verifying += processor_seconds() - proved;
    }
    auto const unit = yardstick_seconds() * static_cast<double>(state.iterations());
    state.counters["prove"] = proving / unit;
    state.counters["verify"] = verifying / unit;
    state.counters["tables_MiB"] = static_cast<double>(zkp::table_bytes_in_use() - before) / (1 << 20);
    zkp::set_table_budget(zkp::default_table_budget);
}

void register_sides(std::string const& name, std::function<ProofSides()> const& make, bool tables, int iterations) {
    benchmark::RegisterBenchmark(name.c_str(), measure_sides, make, tables)
        ->Iterations(iterations)
        ->Unit(benchmark::kMillisecond);
}

bool const zkp_benchmarks_registered = [] {
    std::vector<std::pair<std::string, std::function<ProofSides()>>> const proofs{
        {"discrete_logarithm", discrete_logarithm_sides},
        {"multiplication", multiplication_sides},
        {"range_256", [] { return range_sides("", 256); }},
        {"cl_recipient", cl_recipient_sides},
        {"cl_issuer", cl_issuer_sides},
        {"cl_possession", cl_possession_sides},
        {"verifiable_encryption", encryption_sides},
        {"coin", coin_sides}};
    for (auto const& [name, make] : proofs) {
        register_sides("zkp/" + name + "/no_tables", make, false, 10);
        register_sides("zkp/" + name + "/tables", make, true, 10);
    }
    for (auto const method : zkp::range_method_names) {
        for (auto const bits : method == "bulletproof" ? std::vector<std::size_t>{32, 64}
                                                       : std::vector<std::size_t>{32, 256, 800, 1100, 1400, 1700}) {
            register_sides(
                fmt::format("range/{}/{}", method, bits), [=] { return range_sides(method, bits); }, true, 20);
        }
    }
    return true;
}();

} // namespace
} // namespace quid::bench
