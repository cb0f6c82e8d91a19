// What a buyer asks in its turn, and what it is told of sellers that ask too much.
#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {

TEST_CASE("A buyer asks the average of what its sellers asked, whatever was suggested or rounded") {
    Bazaar bazaar;
    auto& cheap = bazaar.add(0);
    auto& dear = bazaar.add(0);
    cheap.terms = {.price = Price{200}, .max_price = Price::free};
    dear.terms = {.price = Price{1000}, .max_price = Price::free};
    auto& buyer = bazaar.add(100);
    buyer.terms = {.outer_mark = {CommunityId(), Price{1}}};
    bazaar.connect(buyer.start(), cheap.holding(0, 16).start());
    bazaar.connect(buyer, dear.holding(16, 64).start());
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }));
    CHECK(buyer.swarm().status().stance.price == Price{800});
    CHECK(buyer.tally().average_price() == Price{800});

    auto& next = bazaar.add(100);
    next.terms = {.price = Price::standard, .max_price = Price{799}};
    bazaar.connect(next.start(), buyer);
    bazaar.run_for(std::chrono::seconds(10));
    CHECK(next.pieces.none());

    buyer.set_terms({.price = Price{5}});
    CHECK(bazaar.run_until([&] { return next.is_complete(); }));
}

TEST_CASE("The quote for a download that waits for its price limit is enough to finish it") {
    Bazaar bazaar({.pieces = 64, .piece_bytes = mebibyte, .is_hollow = true});
    auto& buyer = bazaar.add(1000);
    buyer.terms = {.price = Price::standard, .max_price = Price{100}};
    buyer.terms.budget = GENERATE(std::optional<Credits>(), std::optional(Credits{10}));
    buyer.start();
    for (auto const& [price, pieces] : {std::pair(512, 10), std::pair(2048, 64), std::pair(4096, 64)}) {
        auto& seller = bazaar.add(0);
        seller.terms = {.price = Price{price}, .max_price = Price::free};
        bazaar.connect(buyer, seller.holding(0, pieces).start());
    }
    bazaar.run_for(std::chrono::seconds(5));
    auto const quote = buyer.swarm().status().quote.value();
    CHECK(quote.price == Price{2048});
    CHECK(quote.cost == Credits{128});
    CHECK(quote.budget.has_value() == buyer.terms.budget.has_value());
    buyer.set_terms({.price = Price::standard, .max_price = quote.price, .budget = quote.budget});
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }));
}

} // namespace quid::test
