// Any text is compiled or refused: no crash, no other exception and no long wait.
#include "quid/zkp/math/generate.hpp"
#include "quid/zkp/program.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
    using namespace quid::zkp;
    // Two Mersenne primes. Nothing is proved here, so the factors may be known.
    static auto const modulus = (Integer::power_of_two(521) - 1) * (Integer::power_of_two(127) - 1);
    static Groups const groups{{"G", with_hashed_generators(Group::p256(), 8)},
                               {"Q", with_hashed_generators(quid::or_throw(Group::rsa(modulus, {})), 8)},
                               {"M", with_hashed_generators(quid::or_throw(Group::rsa_squared(modulus, {})), 8)}};

    Source const source{"fuzz.zkp", std::string(quid::as_text({data, size}))};
    if (auto const program = Program::compile(source, groups, {{"n", 2}})) {
        std::ignore = program->explain();
    }
    return 0;
}
