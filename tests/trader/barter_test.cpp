#include "one_lot.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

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
    bazaar.run_for(1s);
    // The collateral is free as soon as there is nothing left to swap.
    CHECK(count(a.wallet->balance().promised + b.wallet->balance().promised) == 0);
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

/// Two members with opposite halves and no credit. The first one orders.
struct Penniless {
    Bazaar bazaar{{.pieces = 16}};
    Trader& first = bazaar.add(0).holding(0, 8).start();
    Trader& second = bazaar.add(0).holding(8, 16).start();
};

TEST_CASE_METHOD(Penniless, "members with no credit swap one piece at a time") {
    second.filter_messages = tamper<quid::Offer>([&](quid::Offer const& offer) {
        CHECK(offer.contract.value.terms.goods.piece_count == 1);
        CHECK(second.store().acquisitions({}).size() + 8 >= first.pieces.count());
    });
    bazaar.connect(first, second);
    REQUIRE(bazaar.run_until([&] { return first.is_complete() && second.is_complete(); }, 5s));
    bazaar.close();
    require_at_rest(bazaar, first);
    require_at_rest(bazaar, second);
}

TEST_CASE_METHOD(Penniless, "without collateral, a lot of two pieces is refused") {
    first.filter_messages = tamper<Order>([](Order& order) { order.pieces = {PieceIndex{8}, PieceIndex{9}}; });
    bazaar.connect(first, second);
    bazaar.run_for(5s);
    CHECK(first.ciphertext_received == 0);
}

TEST_CASE_METHOD(Penniless, "a member that owes a piece gets no other, on any connection, until it delivers") {
    first.spoils = [](PieceIndex) { return true; };
    bazaar.connect(first, second);
    bazaar.connect(first, second);
    bazaar.run_for(1min);
    CHECK(first.pieces.count() == 9);

    // Its ban ends, and we restart, but the debt stays.
    bazaar.run_for(10min);
    second.crash();
    bazaar.connect(first, second.start());
    bazaar.run_for(10s);
    CHECK(first.pieces.count() == 9);

    // When we are the ones who order, its key comes first.
    first.spoils = nullptr;
    bazaar.connect(second, first);
    CHECK(bazaar.run_until([&] { return second.pieces.count() >= 15; }));
    CHECK_FALSE(second.store().conducts(bazaar.now()).at(0).owes_a_piece);
}

TEST_CASE("after an unsigned offer, members with no credit go on swapping the other way round") {
    auto const half = GENERATE(as<std::size_t>(), 1, 8);
    Bazaar bazaar({.pieces = 2 * half, .seed = GENERATE(range<std::uint64_t>(1, 4))});
    auto& first = bazaar.add(0).holding(0, half).start();
    auto& second = bazaar.add(0).holding(half, 2 * half).start();
    int offers = 0;
    second.filter_messages = tamper<quid::Offer>([&](quid::Offer const&) { ++offers; });
    // The first does not sign for a lot that changed on its way.
    auto& pipe = bazaar.connect(first, second);
    pipe.back->garbles_lots = [&](Bytes& lot) { lot[0] ^= static_cast<std::uint8_t>(offers == 0); };
    REQUIRE(bazaar.run_until([&] { return offers == 1; }));
    if (GENERATE(false, true)) {
        second.crash();
        bazaar.connect(first, second.start());
    }
    CHECK(bazaar.run_until([&] { return first.is_complete() && second.is_complete(); }, 25s));
    CHECK(offers == 1);
    bazaar.close();
    require_at_rest(bazaar, first);
    require_at_rest(bazaar, second);
}

TEST_CASE_METHOD(Penniless, "a member that leaves a swap unsigned gains only that piece by sending garbage") {
    first.spoils = [](PieceIndex) { return true; };
    first.filter_messages = withhold<Commitment>;
    first.filter_requests = omit_all;
    bazaar.connect(first, second);
    bazaar.run_for(1min);
    require_banned(second, first, "does not decrypt");
    first.filter_requests = nullptr;
    bazaar.close();
    CHECK(first.pieces.count() == 9);
}

TEST_CASE("the pieces of an unsigned barter are kept for 20 seconds, and then fetched elsewhere") {
    Bazaar bazaar({.pieces = 2});
    auto& pledger = bazaar.add(100).holding(0, 1).start();
    auto& partner = bazaar.add(100).holding(1, 2).start();
    pledger.filter_messages = [&](Message const& message) {
        pledger.is_frozen = pledger.is_frozen || !withhold<Commitment>(message);
        return withhold<Commitment>(message);
    };
    bazaar.connect(pledger, partner);
    REQUIRE(bazaar.run_until([&] { return pledger.is_frozen; }));
    bazaar.connect(partner, bazaar.add(0).seeding());
    CHECK_FALSE(bazaar.run_until([&] { return partner.is_complete(); }, 19s));
    CHECK(bazaar.run_until([&] { return partner.is_complete(); }, 5s));

    // The pledger can still take the offer to the arbiter, which gives us the piece a second time.
    bazaar.pipes.front().is_open = false;
    pledger.is_frozen = false;
    bazaar.close();
    CHECK(partner.store().acquisitions({}).size() == 2);
    require_at_rest(bazaar, partner);
}

TEST_CASE("a barter whose return lot does not come is given up") {
    Bazaar bazaar({.pieces = 2});
    auto& pledger = bazaar.add(100).holding(0, 1).start();
    auto& partner = bazaar.add(0).holding(1, 2).start();
    bool has_given_up = false;
    partner.filter_messages = tamper<Refusal>([&](Refusal const&) { has_given_up = true; });
    bazaar.connect(pledger, partner).swallows_lots = true;
    CHECK(bazaar.run_until([&] { return has_given_up; }, 35s));
    CHECK(partner.store().records().empty());
}

TEST_CASE("a pledger whose lot only trickles yields its pieces to an idle seller") {
    Bazaar bazaar({.pieces = 2});
    auto& pledger = bazaar.add(100).holding(0, 1).start();
    auto& partner = bazaar.add(100).holding(1, 2).start();
    auto& pipe = bazaar.connect(pledger, partner);
    pipe.swallows_lots = true;
    REQUIRE(bazaar.run_until([&] { return pledger.ciphertext_received > 0; }));
    bazaar.connect(partner, bazaar.add(0).seeding());
    auto const start = bazaar.now();
    while (!partner.is_complete() && bazaar.now() < start + 1min) {
        // Just enough never to count as silent.
        pipe.trickle(16 << 10);
        bazaar.run_for(1s);
    }
    CHECK(bazaar.now() - start > 19s);
    CHECK(bazaar.now() - start < 25s);
}

} // namespace
} // namespace quid::test
