#include "fixtures.hpp"

namespace quid::zkp::test {

TEST_CASE("either alternative proves an 'or', with only its own secret") {
    auto const* name = GENERATE("G", "S", "Q", "M");
    auto const program = compiled(proof_block(fmt::format("group: {0} = <g> elements in {0}: X, Y", name),
                                              fmt::format("exponents in {}: x, y", name), "X = g^x or Y = g^y"));
    auto const& g = all_groups().at(name).generator(0);
    Values const given{{"X", g.pow(3)}, {"Y", g.pow(4)}};
    require_true(program, Values(given).set("x", 3));
    require_true(program, Values(given).set("y", 4));
    require_true(program, Values(given).set("x", 9).set("y", 4));
    require_false(program, Values(given).set("x", 4).set("y", 3), "X = g^x or Y = g^y");
    require_false(program, given, "X = g^x or Y = g^y");
}

TEST_CASE("a secret is the same inside and outside an 'or'") {
    auto const [name, type] = GENERATE(table<std::string, std::string>({{"G", "exponent in G"}, {"Q", "integer"}}));
    auto const program = compiled(proof_block(fmt::format("group: {0} = <g, h> element in {0}: X", name), type + ": x",
                                              "X = g^x  x = 1 or x = 2 or { 10 <= x < 20  x^2 = 144 }"));
    auto const with = [&group = all_groups().at(name)](int x) {
        return Values{{"x", x}, {"X", group.generator(0).pow(x)}};
    };
    for (int const x : {1, 2, 12}) {
        require_true(program, with(x));
    }
    for (int const x : {3, -12, 13}) {
        require_false(program, with(x), "x = 1 or");
    }
    require_contains(must(program.explain()), "C#1 = ");
}

TEST_CASE("a secret is the same in two 'or's") {
    auto const program = compiled(proof_block("group: G", "exponent in G: x", "x = 1 or x = 2  x = 3 or x = 2"));
    require_true(program, {{"x", 2}});
    require_false(program, {{"x", 1}}, "x = 3 or x = 2");
}

TEST_CASE("an 'or' over an index") {
    auto const program =
        compiled(proof_block("group: G = <g> elements in G: K[1:4]", "exponent in G: x", "for(i, 1:4, or, K_i = g^x)"));
    Values ring;
    for (std::size_t i = 1; i <= 4; ++i) {
        ring.set("K", i, curve().generator(0).pow(10 * i));
    }
    require_true(program, ring.set("x", 30));
    require_false(program, ring.set("x", 50), "for(i, 1:4, or");
}

TEST_CASE("an alternative that is false in public cannot be taken") {
    auto const program =
        compiled(proof_block("group: G = <g> element in G: X integer: J", "exponent in G: x", "J = 1 or X = g^x"));
    Values const given{{"X", curve().generator(1)}, {"x", 1}};
    require_true(program, Values(given).set("J", 1));
    require_false(program, Values(given).set("J", 2), "J = 1 or");
}

TEST_CASE("an 'or' with repeated challenges") {
    auto const program = compiled("proof: challenges: 16 of length 8 given: group: G = <g> elements in G: X, Y "
                                  "prove knowledge of: exponent in G: x such that: X = g^x or Y = g^x");
    auto const& g = curve().generator(0);
    require_true(program, {{"X", g}, {"Y", g.pow(2)}, {"x", 2}});
    require_false(program, {{"X", g}, {"Y", g.pow(2)}, {"x", 3}}, "X = g^x or");
}

} // namespace quid::zkp::test
