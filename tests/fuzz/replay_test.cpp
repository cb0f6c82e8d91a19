#include "quid/tests/fuzz/targets/targets.hpp"
#include "quid/tests/support/catch.hpp"

#include <random>

namespace quid::test {

TEST_CASE("every fuzz target accepts its samples, and survives changes to them") {
    for (auto const& [name, make] : fuzz_targets()) {
        CAPTURE(name);
        auto const target = make();
        REQUIRE_FALSE(target.samples.empty());
        for (auto const& sample : target.samples) {
            CAPTURE(as_text(sample).substr(0, 40));
            CHECK(target.run(sample));
        }
        std::mt19937 random(1);
        for (int round = 0; round < 40; ++round) {
            auto input = target.samples[random() % target.samples.size()];
            input[random() % input.size()] = static_cast<std::uint8_t>(random());
            input.resize(round % 4 == 0 ? random() % input.size() : input.size());
            CHECK_NOTHROW(target.run(input));
        }
    }
}

} // namespace quid::test
