// Proves that a committed age is at least 18, without telling the age.
#include <quid/zkp/program.hpp>

constexpr auto source = R"(
computation:
  given:
    group: G = <g, h>
    integer: age
  compute:
    random exponent in G: r
    C := g^age * h^r
proof:
  given:
    group: G = <g, h>
    element in G: C
    integer: least
  prove knowledge of:
    exponents in G: age, r
  such that:
    C = g^age * h^r
    range: least <= age < 150
)";

int main() {
    using namespace quid;

    auto const group = zkp::Group::p256({"example g", "example h"});
    auto const program = or_throw(zkp::Program::compile({"age.zkp", source}, {{"G", group}}));
    auto const context = as_bytes("the door of the club, tonight");

    auto const proved = or_throw(program.prove({{"age", 34}, {"least", 18}}, context));
    auto const shown = or_throw(program.verify({{"least", 18}}, proved.proof, context));
    fmt::print("{} bytes show that {} holds an age of 18 or more.\n", proved.proof.bytes.size(),
               to_hex(shown.element("C").bytes()));

    auto const too_young = program.prove({{"age", 17}, {"least", 18}}, context);
    if (too_young) {
        return 1;
    }
    fmt::print("At 17: {}\n", too_young.error().message);
}
