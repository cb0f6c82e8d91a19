// A price of 0.
#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

Trader& add_giver(Bazaar& bazaar) {
    auto& giver = bazaar.add(0);
    giver.terms.price = Price::free;
    return giver;
}

} // namespace

TEST_CASE("A member without credit gets what is free, under any limit, and it counts as free") {
    Bazaar bazaar;
    auto& giver = add_giver(bazaar).seeding();
    auto& taker = bazaar.add(0);
    taker.terms = GENERATE(p2p::TorrentTerms{.price = Price::free, .max_price = Price::free},
                           p2p::TorrentTerms{.price = Price::standard, .budget = Credits{}}, p2p::TorrentTerms());
    bazaar.connect(taker.start(), giver);
    REQUIRE(bazaar.run_until([&] { return taker.is_complete(); }));
    bazaar.close();
    CHECK(taker.tally().free_in_bytes == 64 << 10);
    CHECK(giver.tally().free_out_bytes == 64 << 10);
    CHECK(taker.tally().bought_bytes + giver.tally().sold_bytes == 0);
    CHECK(taker.total() + giver.total() == 0);
    CHECK(bazaar.arbiter->claims() == 0);
}

TEST_CASE("What a member gives is neither bought nor bartered for") {
    Bazaar bazaar({.pieces = 1024, .seed = GENERATE(1U, 2U, 3U)});
    auto& taker = bazaar.add(2000).holding(0, 256).start();
    auto& seller = bazaar.add(0).seeding();
    auto& partner = bazaar.add(2000).holding(256, 768).start();
    auto& giver = add_giver(bazaar).holding(256, 1000);
    giver.terms.max_price = Price::free;
    for (auto* const peer : {&giver.start(), &seller, &partner}) {
        bazaar.connect(taker, *peer);
    }
    REQUIRE(bazaar.run_until([&] { return taker.is_complete(); }));
    bazaar.close();
    CHECK(taker.tally().free_in_bytes == 744 << 10);
    CHECK(taker.tally().bartered_in_bytes == 0);
    CHECK(count(taker.tally().spent) == 24);
    CHECK(giver.tally().received_bytes() == 0);
}

TEST_CASE("A peer that asks nothing and gives nothing does not keep a download from the sellers") {
    Bazaar bazaar;
    auto& taker = bazaar.add(100).start();
    auto& seller = bazaar.add(0).seeding();
    auto& liar = add_giver(bazaar).seeding();
    auto const withheld = GENERATE(Message(Introduction()).index(), Message(Tickets()).index(),
                                   Message(Acceptance()).index(), Message(Offer()).index());
    bool const comes_back = GENERATE(false, true);
    CAPTURE(withheld, comes_back);
    liar.filter_messages = [&](Message const& message) { return message.index() != withheld; };
    auto* pipe = &bazaar.connect(taker, liar);
    bazaar.connect(taker, seller);
    for (int round = 0; round < 20 && !taker.is_complete(); ++round) {
        bazaar.run_for(3s);
        if (comes_back) {
            pipe->is_open = false;
            pipe = &bazaar.connect(taker, liar);
        }
    }
    CHECK(taker.is_complete());
}

TEST_CASE("A slow giver holds back only minutes' worth from a member who allows paying") {
    Bazaar bazaar({.pieces = 512, .piece_bytes = 128 << 10, .is_hollow = true});
    auto& giver = add_giver(bazaar).seeding();
    auto& seller = bazaar.add(0);
    seller.terms.price = Price::standard;
    auto& taker = bazaar.add(100);
    bool const allows_paying = GENERATE(true, false);
    taker.terms = {.price = Price::standard, .max_price = allows_paying ? Price::standard : Price::free};
    // All of it would take 17 minutes.
    bazaar.connect(giver, taker.start()).bytes_per_second = 64 << 10;
    bazaar.connect(taker, seller.seeding());
    CHECK(bazaar.run_until([&] { return taker.is_complete(); }, 5min) == allows_paying);
    CHECK(taker.tally().free_in_bytes > 8 * mebibyte);
    CHECK((taker.tally().bought_bytes > 0) == allows_paying);
}

TEST_CASE("A piece that a giver would take an hour over is bought") {
    Bazaar bazaar({.pieces = 1, .piece_bytes = 16 * mebibyte, .is_hollow = true});
    auto& giver = add_giver(bazaar).seeding();
    auto& seller = bazaar.add(0);
    seller.terms.price = Price::standard;
    auto& taker = bazaar.add(100);
    taker.terms = {.price = Price::standard};
    bazaar.connect(giver, taker.start()).bytes_per_second = 5000;
    bazaar.connect(taker, seller.seeding());
    CHECK_FALSE(bazaar.run_until([&] { return taker.is_complete(); }, 2min));
    CHECK(bazaar.run_until([&] { return taker.is_complete(); }, 2min));
}

TEST_CASE("A giver is not doubtful for having several sessions before its first lot") {
    Bazaar bazaar;
    auto& giver = add_giver(bazaar).seeding();
    auto& taker = bazaar.add(100).start();
    bool is_ready = false;
    giver.filter_messages = [&](Message const& message) {
        return is_ready || !std::holds_alternative<Tickets>(message);
    };
    for (int session = 0; session < 3; ++session) {
        auto& pipe = bazaar.connect(taker, giver);
        bazaar.run_for(1s);
        pipe.is_open = false;
    }
    is_ready = true;
    auto& seller = bazaar.add(0).seeding();
    bazaar.connect(taker, giver);
    bazaar.connect(taker, seller);
    REQUIRE(bazaar.run_until([&] { return taker.is_complete(); }));
    CHECK(count(taker.tally().spent) == 0);
}

TEST_CASE("An order at a price of 0 gets nothing from a seller that asks more") {
    Bazaar bazaar;
    auto& seller = bazaar.add(0).seeding();
    auto& cheat = bazaar.add(0);
    // It is told that the seller asks nothing, and so orders without coins.
    seller.filter_messages = [](Message& message) {
        if (auto* const terms = std::get_if<Terms>(&message)) {
            terms->price = Price::free;
        }
        return true;
    };
    int orders = 0;
    cheat.filter_messages = [&](Message const& message) {
        orders += std::holds_alternative<Order>(message) ? 1 : 0;
        return true;
    };
    bazaar.connect(cheat.start(), seller);
    bazaar.run_for(10s);
    CHECK(orders > 0);
    CHECK(cheat.ciphertext_received == 0);
}

TEST_CASE("Free lots are not held back by the caps on money at stake") {
    Bazaar bazaar({.pieces = 1024, .piece_bytes = mebibyte, .is_hollow = true});
    auto& giver = add_giver(bazaar).seeding();
    auto& taker = bazaar.add(0).start();
    bazaar.connect(taker, giver);
    CHECK(bazaar.run_until([&] { return taker.is_complete(); }, 2s));
}

} // namespace quid::test
