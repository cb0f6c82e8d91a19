#include "fixtures.hpp"

#include <future>

namespace quid::zkp::test {
namespace {

/// Commits to x, y and z in group K, and proves the relation between them.
Program about_three(std::string_view group, std::string_view relation) {
    auto const type = group == "Q" ? "integers" : fmt::format("exponents in {}", group);
    return compiled(fmt::format(R"(
        computation: given: group: {0} = <g, h>  {1}: x, y, z
        compute: random exponents in {0}: r, s, t
          A := g^x * h^r  B := g^y * h^s  C := g^z * h^t
        proof: given: group: {0} = <g, h>  elements in {0}: A, B, C
          commitment to x: A = g^x * h^r  commitment to y: B = g^y * h^s  commitment to z: C = g^z * h^t
        prove knowledge of: {1}: x, y, z  exponents in {0}: r, s, t
        such that: {2})",
                                group, type, relation));
}

Values xyz(Integer x, Integer y, Integer z) {
    return {{"x", std::move(x)}, {"y", std::move(y)}, {"z", std::move(z)}};
}

constexpr auto two_groups = R"(
    computation: given: group: G = <g, h>  group: Q = <u, v>  integer of length 257: x  integer: R
    compute: random exponent in G: r  random integer of length 640: s
      A := g^x * h^r  B := u^x * v^s  T := g^(x + R*r)
    proof: given: group: G = <g, h>  group: Q = <u, v>  elements in G: A, T  element in Q: B  integer: R
    prove knowledge of: integer of length 257: x  exponent in G: r  integer of length 640: s
    such that: A = g^x * h^r  B = u^x * v^s  T = g^x * (g^R)^r)";

} // namespace

TEST_CASE("openings of commitments to several values, and their equality") {
    auto const* name = GENERATE("G", "S", "Q", "M");
    auto const& group = all_groups().at(name);
    auto const program = compiled(proof_block(fmt::format("group: {0} = <g[1:3], h> elements in {0}: C, D", name),
                                              fmt::format("exponents in {}: x[1:3], r, s", name),
                                              "C = for(i, 1:3, *, g_i^x_i) * h^r\nD = g_1^x_2 * h^s"));
    auto const& g = group.generators();
    Values values{{"x_1", 5}, {"x_2", -6}, {"x_3", 0}, {"r", 8}, {"s", 9}};
    values.set("C", group.product({{g[0], 5}, {g[1], -6}, {g[3], 8}}));
    require_true(program, values.set("D", group.product({{g[0], -6}, {g[3], 9}})));
    require_false(program, values.set("D", group.product({{g[0], 6}, {g[3], 9}})), "D = g_1^x_2 * h^s");
}

TEST_CASE("sums, products and powers of secrets") {
    auto const* group = GENERATE("G", "S", "Q");
    auto const [relation, x] = GENERATE(table<std::string, int>({{"x = y", 7},
                                                                 {"x = 2*y - z + 1", 18},
                                                                 {"x = y * z", -21},
                                                                 {"x = y^2", 49},
                                                                 {"x + 1 = (y + 1) * (z - 1) * y + z^3", -252},
                                                                 {"A = g^(y*z) * h^r", -21},
                                                                 {"A = (g^y)^z * h^r", -21},
                                                                 {"A = B^z * h^(r - s*z)", -21}}));
    INFO(group << ": " << relation);
    auto const program = about_three(group, relation);
    require_true(program, xyz(x, 7, -3));
    require_false(program, xyz(x + 1, 7, -3), relation);
}

TEST_CASE("quotients of secrets") {
    auto const* relation = GENERATE("x = y / z", "A = g^(y / z) * h^r", "x = y * z^-1");
    auto const program = about_three("G", relation);
    require_true(program, xyz(4, 12, 3));
    require_true(program, xyz(*Integer(3).inverse_mod(*curve().order()), 1, 3));
    require_false(program, xyz(5, 12, 3), relation);
    // x * z = y would hold.
    require_false(program, xyz(0, 0, 0), relation);
}

TEST_CASE("inequalities") {
    auto const secret = about_three("G", "x != y");
    require_true(secret, xyz(1, 2, 0));
    require_false(secret, xyz(2, 2 + *curve().order(), 0), "x != y");

    auto const visible = compiled(proof_block("group: G = <g> elements in G: A, B integer: J", "exponent in G: x",
                                              "A = g^x  A / B != 1  J != 3"));
    auto const& g = curve().generator(0);
    require_true(visible, {{"x", 2}, {"A", g.pow(2)}, {"B", g}, {"J", 4}});
    require_false(visible, {{"x", 1}, {"A", g}, {"B", g}, {"J", 4}}, "A / B != 1");
    require_false(visible, {{"x", 2}, {"A", g.pow(2)}, {"B", g}, {"J", 3}}, "J != 3");
}

TEST_CASE("one secret in two groups") {
    auto const program = compiled(proof_block("group: G = <g> group: Q = <u, v> element in G: A element in Q: B",
                                              "integer of length 257: x", "A = g^x  B = u^x"));
    auto const x = Integer::power_of_two(257) - 1;
    auto const values = [&](Integer const& secret, Integer const& on_curve) {
        return Values{{"x", secret}, {"A", curve().generator(0).pow(on_curve)}, {"B", rsa().generator(0).pow(secret)}};
    };
    require_true(program, values(x, x));
    require_true(program, values(-x, -x));
    require_false(program, values(x, x - 1), "A = g^x");
    require_refused(program.prove(values(x + 1, x + 1), {}), "x is longer than its 257 bits");
}

TEST_CASE("a root in a group whose order only the prover knows") {
    constexpr auto text = R"(
        computation: given: group: F = <Z, H>  element in F: U  integer: v
        compute: random prime in [2^519, 2^519 + 2^119]: e
          d := 1/e  A := (Z / (U * H^v))^d
        proof: given: group: F = <Z, H>  elements in F: A, U  integers: v, e
        prove knowledge of: exponent in F: d
        such that: A = (Z / (U * H^v))^d  A^e * U * H^v = Z)";
    auto const verifier = must(Program::compile({"issue.zkp", text}, {{"F", rsa()}}));
    Values inputs{{"U", rsa().modulus() - 4}, {"v", 77}};
    auto const proved = must(compiled(text).prove(inputs, {}));
    require_refused(verifier.verify(inputs, proved.proof, {}), "no value was given for e");
    require_refused(verifier.prove(inputs, {}), "needs the factors");
    must(verifier.verify(inputs.set("e", proved.values.integer("e")), proved.proof, {}));
    require_refused(verifier.verify(inputs.set("v", 78), proved.proof, {}), "not valid");
}

TEST_CASE("one-bit challenges tell an element from its negative") {
    auto const program = compiled("proof: challenges: 128 of length 1 given: group: F = <H> factored by prover "
                                  "element in F: Z prove knowledge of: integer of length 512: x such that: Z = H^x");
    auto const x = Integer::random_bits(512);
    auto const power = rsa().generator(0).pow(x);
    require_true(program, {{"x", x}, {"Z", power}});
    require_false(program, {{"x", x}, {"Z", rsa().modulus() - power.number()}}, "Z = H^x");
}

TEST_CASE("lists of any length, the empty one too") {
    constexpr auto text = R"(
        computation: given: group: G = <g>  exponent in G: x
        compute: random exponents in G: k[1:n]  for(i, 1:n, K_i := g^k_i)  X := g^x * for(i, 1:n, *, K_i)
        proof: given: group: G = <g>  elements in G: X, K[1:n]
        prove knowledge of: exponents in G: x, k[1:n]
        such that: X = g^(x + for(i, 1:n, +, k_i))  for(i, 0:n-1, K_(i+1) = g^k_(i+1)))";
    ProgramCache cache;
    auto const with = [&](int n) { return must(cache.compile({"list.zkp", text}, all_groups(), {{"n", n}})); };
    for (int const n : {0, 1, 5}) {
        require_true(with(n), {{"x", 3}});
    }
    REQUIRE(&with(1).compiled() == &with(1).compiled());
    require_refused(with(0).verify({}, must(with(1).prove({{"x", 3}}, {})).proof, {}), "not valid");
}

TEST_CASE("the verifier computes what follows from public values, and keeps its own inputs") {
    constexpr auto text = R"(
        computation: given: group: G = <g, h>  exponent in G: x  integer: J
        compute: X := g^x  half := h^J  D := half * X
        proof: given: group: G = <g, h>  elements in G: X, D  integer: J
        prove knowledge of: exponent in G: x
        such that: X = g^x  D != 1)";
    auto const program = compiled(text);
    auto const proved = must(program.prove({{"x", 3}, {"J", 2}}, {}));
    REQUIRE(must(program.carried_elements(proved.proof)).find("D") == nullptr);
    REQUIRE((must(program.verify({{"J", 2}}, proved.proof, {})).element("D") == proved.values.element("D")));
    must(program.verify({{"J", 2}, {"X", proved.values.element("X")}}, proved.proof, {}));
    require_refused(program.verify({{"J", 2}, {"X", curve().generator(0)}}, proved.proof, {}), "another X");
    require_refused(program.verify({{"J", 2}, {"D", curve().generator(0)}}, proved.proof, {}), "another D");
    require_refused(program.verify({}, proved.proof, {}), "no value was given for J");
    require_refused(program.verify({{"J", curve().generator(0)}}, proved.proof, {}), "must be a number");
    require_refused(program.prove({{"x", 0}, {"J", 2}}, {}), "point at infinity");
}

TEST_CASE("a prepared proof takes late inputs, and its randomness serves once") {
    auto const program = compiled(two_groups);
    auto prepared = must(program.prepare({{"x", 5}, {"R", 1}}));
    Values const inputs{{"x", 5}, {"R", 99}};
    auto const first = must(program.prove(inputs, {}, SelfCheck::on, std::move(prepared)));
    must(program.verify(inputs, first.proof, {}));
    // NOLINTNEXTLINE(bugprone-use-after-move): using it again is the misuse under test.
    auto const second = must(program.prove(inputs, {}, SelfCheck::on, std::move(prepared)));
    must(program.verify(inputs, second.proof, {}));
    REQUIRE((first.values.integer("s") != second.values.integer("s")));

    auto const other = must(program.prove({{"x", 6}, {"R", 1}}, {}, SelfCheck::on, must(program.prepare(inputs))));
    must(program.verify({{"R", 1}}, other.proof, {}));
}

TEST_CASE("in a batch, bad proofs neither pass nor fail their neighbours") {
    auto const program =
        compiled(proof_block("group: Q = <u, v> element in Q: B", "integer of length 64: x", "B = u^x"));
    std::vector<Proof> proofs(9);
    std::vector<Claim> claims;
    for (std::size_t i = 0; i < proofs.size(); ++i) {
        // The errors of proofs 0 and 1 are each other's inverse, and would cancel without weights.
        Values const inputs{{"x", i == 5 ? 0 : i}, {"B", rsa().generator(0).pow(i)}};
        proofs[i] = must(program.prove(inputs, {}, SelfCheck::off)).proof;
        claims.push_back({inputs, proofs[i], {}});
    }
    auto const shift_response = [&](std::size_t i, int by) {
        auto const response = std::span(proofs[i].bytes).subspan(first_response());
        std::ranges::copy((Integer::from_bytes(response) + by).to_bytes(response.size()), response.begin());
    };
    shift_response(0, 1);
    shift_response(1, -1);
    claims[7].proof = claims[7].proof.first(3);
    auto const answers = program.verify_batch(claims);
    for (std::size_t i = 0; i < answers.size(); ++i) {
        REQUIRE(answers[i].has_value() == (i > 1 && i != 5 && i != 7));
    }
    REQUIRE_FALSE(program.verify_batch(std::span(claims).first(2)).front().has_value());
    REQUIRE(program.verify_batch({}).empty());
}

TEST_CASE("one program serves many threads") {
    auto const program =
        must(Program::compile({"threads.zkp", two_groups},
                              {{"G", Group::p256({"x", "y"})}, {"Q", must(Group::rsa(rsa().modulus(), {4, 9}))}}));
    std::vector<std::future<bool>> workers(4);
    std::ranges::generate(workers, [&] {
        return std::async(std::launch::async, [&] {
            Values const inputs{{"x", 5}, {"R", 99}};
            return std::ranges::all_of(std::array<int, 8>{}, [&](int) {
                return program.verify(inputs, or_throw(program.prove(inputs, {})).proof, {}).has_value();
            });
        });
    });
    for (auto& worker : workers) {
        REQUIRE(worker.get());
    }
}

} // namespace quid::zkp::test
