// What keeps failing or changing takes only a bounded share of a member's thread and uplink.
#include "one_lot.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE_METHOD(OneLot, "a swarm that changes in every round does not keep the thread to itself") {
    trade();
    int rounds = 0;
    auto const change_price = [&] { seller.set_terms({.price = Price{1000 + rounds}}); };
    // Each announcement of a price leads to another.
    seller.filter_messages = tamper<Terms>([&](Terms const&) {
        if (++rounds < 1000) {
            change_price();
        }
    });
    change_price();
    seller.market().advance(bazaar.now());
    CHECK(rounds == 64);
    seller.market().tick(bazaar.now());
    CHECK(rounds == 128);
}

TEST_CASE("uploads to the arbiter that keep failing come at growing pauses, though its other answers arrive") {
    OneLot deal({.pieces = 22});
    auto& [bazaar, seller, buyer] = deal;
    SECTION("for the seller's own claim") {
        buyer.filter_messages = withhold<Payment>;
        buyer.filter_requests = omit_all;
    }
    SECTION("for a claim that the buyer opened") {
        buyer.filter_messages = withhold<Commitment>;
        buyer.filter_requests = omit<Confirm>;
    }
    std::vector<Instant> uploads;
    seller.filter_requests = [&](DisputeRequest const& request) {
        if (std::holds_alternative<Evidence>(request)) {
            uploads.push_back(deal.bazaar.now());
        }
        return !std::holds_alternative<Evidence>(request);
    };
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return uploads.size() == 40; }, 10min));
    CHECK(uploads[1] - uploads[0] < 1s);
    CHECK(uploads[39] - uploads[38] > 3s);

    seller.filter_requests = nullptr;
    CHECK(bazaar.run_until([&] { return deal.seller.total() == 22; }));
}

} // namespace
} // namespace quid::test
