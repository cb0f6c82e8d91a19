// A default budget has little room for rounding, and a download must end within it.
#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a small download ends within its default budget, however many sell it") {
    auto const kind = GENERATE(std::pair(16, 100), std::pair(16, 1024), std::pair(512, 1100));
    std::size_t const piece_bytes = kind.first << 10;
    Price const price{kind.second};
    auto const sellers_change = GENERATE(false, true);
    CAPTURE(piece_bytes, price, sellers_change);
    constexpr std::int64_t size = 8 * mebibyte;
    Bazaar bazaar({.pieces = size / piece_bytes, .piece_bytes = piece_bytes, .is_hollow = true});
    auto& buyer = bazaar.add(1000);
    buyer.terms = {.price = price, .max_price = price};
    buyer.start();
    CHECK(buyer.swarm().budget() == cost_of(size, price) + Credits{2});
    std::array<Trader*, 6> sellers{};
    for (auto*& seller : sellers) {
        seller = &bazaar.add(0);
        seller->terms.price = price;
        seller->seeding();
    }
    auto const meet_sellers = [&] {
        for (auto* const seller : sellers) {
            bazaar.connect(*seller, buyer).bytes_per_second = 400'000;
        }
    };
    meet_sellers();
    if (sellers_change) {
        REQUIRE(bazaar.run_until([&] { return buyer.pieces.any(); }, 100s));
        std::ranges::for_each(bazaar.pipes, [](Pipe& pipe) { pipe.is_open = false; });
        bazaar.run_for(1s);
        meet_sellers();
    }
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 100s));
    CHECK(buyer.tally().spent <= cost_of(size, price) + Credits{2});
}

TEST_CASE("a download ends within its default budget, though each seller leaves as soon as it was paid in advance") {
    constexpr std::size_t pieces = 100;
    Bazaar bazaar({.pieces = pieces, .piece_bytes = 256 << 10, .is_hollow = true});
    auto& buyer = bazaar.add(1000);
    buyer.terms = {.price = Price::standard, .barters = false};
    buyer.start();
    for (std::size_t visit = 0; visit < 8; ++visit) {
        // Five pieces cost a credit and a quarter.
        auto const before = buyer.pieces.count();
        auto& seller = bazaar.add(0).holding(5 * visit, 5 * visit + 5);
        seller.terms = {.price = Price::standard, .budget = Credits{}, .barters = false};
        bazaar.connect(buyer, seller.start());
        bazaar.run_for(10s);
        CHECK(buyer.pieces.count() >= before + 4);
        std::ranges::for_each(bazaar.pipes, [](Pipe& pipe) { pipe.is_open = false; });
        bazaar.run_for(1s);
    }
    auto& seeder = bazaar.add(0);
    seeder.terms.price = Price::standard;
    bazaar.connect(buyer, seeder.seeding());
    bool const has_ended = bazaar.run_until([&] { return buyer.is_complete(); }, 100s);
    CAPTURE(buyer.pieces.count(), buyer.tally().spent, buyer.swarm().status().waiting);
    CHECK(has_ended);
    CHECK(buyer.tally().spent <= Credits{27});
}

TEST_CASE("sellers that each have less than a credit's worth are paid as far as the margin goes") {
    Bazaar bazaar({.pieces = 64, .piece_bytes = 16 << 10, .is_hollow = true});
    auto& buyer = bazaar.add(100);
    buyer.terms = {.price = Price::standard, .barters = false};
    buyer.start();
    auto const meet = [&](std::size_t first, std::size_t end) {
        auto& seller = bazaar.add(0).holding(first, end);
        seller.terms = {.price = Price::standard, .budget = Credits{}, .barters = false};
        bazaar.connect(buyer, seller.start());
    };
    for (std::size_t first = 0; first < 40; first += 8) {
        meet(first, first + 8);
    }
    bazaar.run_for(30s);
    CHECK(buyer.pieces.count() == 16);
    CHECK(buyer.swarm().status().waiting == p2p::WaitReason::budget_used);

    // The last credit was kept for the rest.
    meet(0, 64);
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }));
    CHECK(buyer.tally().spent == Credits{3});
}

TEST_CASE("the default budget still counts what was bought and is no longer wanted") {
    Bazaar bazaar;
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100).start();
    bazaar.connect(buyer, seller);
    for (std::ptrdiff_t const first : {0, 32}) {
        std::vector<std::uint8_t> priorities(64, 0);
        std::fill_n(priorities.begin() + first, 32, 1);
        buyer.swarm().edit_picker().set_priorities(priorities);
        CHECK(buyer.swarm().budget() <= Credits{first + 32 + 3});
        bazaar.run_for(10s);
        CHECK(std::cmp_equal(buyer.pieces.count(), first + 32));
    }
}

} // namespace
} // namespace quid::test
