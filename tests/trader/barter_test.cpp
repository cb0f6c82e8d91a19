#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {
namespace {

TEST_CASE("members with opposite halves swap them on one setup and pay nothing") {
    auto const crypto = GENERATE(Crypto::real, Crypto::modelled);
    Bazaar bazaar({.pieces = 512, .crypto = crypto});
    auto& a = bazaar.add(1000).holding(0, 256).start();
    auto& b = bazaar.add(1000).holding(256, 512).start();
    int setups = 0;
    a.filter_messages = b.filter_messages = [&](Message const& message) {
        auto const* const order = std::get_if<Order>(&message);
        setups += std::holds_alternative<Pledge>(message) || (order != nullptr && order->funding) ? 1 : 0;
        return true;
    };
    bazaar.connect(a, b);
    REQUIRE(bazaar.run_until([&] { return a.is_complete() && b.is_complete(); }));
    bazaar.close();
    CHECK(setups == 1);
    for (auto& trader : bazaar.traders) {
        CHECK(trader.tally().bartered_in_bytes == 256 << 10);
        CHECK(trader.tally().bartered_out_bytes == 256 << 10);
        CHECK(trader.total() == 1000);
        require_at_rest(bazaar, trader);
    }
    CHECK(bazaar.arbiter->claims() == 0);
}

TEST_CASE("one credit of collateral between two members is enough to finish") {
    Bazaar bazaar;
    auto const first_has_it = GENERATE(true, false);
    auto& a = bazaar.add(first_has_it ? 1 : 0).holding(0, 32).start();
    auto& b = bazaar.add(first_has_it ? 0 : 1).holding(32, 64).start();
    bazaar.connect(a, b);
    REQUIRE(bazaar.run_until([&] { return a.is_complete() && b.is_complete(); }));
    bazaar.close();
    CHECK(a.total() == (first_has_it ? 1 : 0));
    require_at_rest(bazaar, a);
    require_at_rest(bazaar, b);
}

TEST_CASE("a member barters as far as it can and buys the rest") {
    Bazaar bazaar({.pieces = 400});
    auto& poor = bazaar.add(1000).holding(0, 100).start();
    auto& rich = bazaar.add(1000).holding(100, 400).start();
    GENERATE(true, false) ? bazaar.connect(poor, rich) : bazaar.connect(rich, poor);
    REQUIRE(bazaar.run_until([&] { return poor.is_complete() && rich.is_complete(); }));
    bazaar.close();
    CHECK(poor.tally().bartered_in_bytes == 100 << 10);
    CHECK(poor.total() == 800);
    CHECK(rich.total() == 1200);
}

TEST_CASE("what a partner would barter is not bought from a seeder") {
    Bazaar bazaar({.pieces = 300});
    auto& a = bazaar.add(1000).holding(0, 100).start();
    auto& b = bazaar.add(1000).holding(100, 200).start();
    bazaar.connect(a, b);
    REQUIRE(bazaar.run_until([&] { return a.ciphertext_received > 0; }));
    auto& seeder = bazaar.add(0).seeding();
    bazaar.connect(a, seeder);
    REQUIRE(bazaar.run_until([&] { return a.is_complete(); }));
    bazaar.close();
    CHECK(seeder.total() == 100);
}

} // namespace
} // namespace quid::test
