#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {

TEST_CASE("False passes outside a session use up their address's turns, and valid ones do not") {
    Bazaar bazaar;
    auto& holder = bazaar.add(0).seeding();
    auto const context = hash_of("a context");
    auto const pass = must(bazaar.add(0).wallet->show_pass(bazaar.now(), PassScope::peer, context, std::nullopt));
    auto const outcomes = [&](std::string const& address, Digest const& checked_for) {
        std::map<bool, int> counts;
        auto const note = [&](Instant, Result<> const& checked) { ++counts[checked.has_value()]; };
        auto const began = bazaar.now();
        for (int begun = 0; begun < 50 && holder.market().check_pass(began, address, pass, checked_for, note);) {
            ++begun;
            bazaar.run_until([&] { return counts[true] + counts[false] == begun; });
        }
        return std::pair(counts[true], counts[false]);
    };
    CHECK(outcomes("stranger", hash_of("another context")) == std::pair(0, 32));
    CHECK(outcomes("member", context) == std::pair(50, 0));
}

} // namespace quid::test
