// A piece that was paid for is not bought again unless the user says so.
#include "one_lot.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE_METHOD(OneLot, "pieces that went missing wait for the user's say") {
    trade();
    bazaar.close();
    buyer.pieces.reset(0, 8);
    // With room in the budget, so that only the rule holds it back.
    bool const has_budget = GENERATE(true, false);
    buyer.terms.budget = has_budget ? std::optional(Credits{100}) : std::nullopt;
    SECTION("found by a check") {
        buyer.open_torrent();
    }
    SECTION("found at a start") {
        buyer.crash();
        buyer.start();
    }
    SECTION("found when the torrent is added again") {
        buyer.remove_torrent(p2p::PaidPieces::remember);
        buyer.open_torrent();
    }
    trade();
    CHECK(buyer.total() == 68);
    CHECK(buyer.swarm().status().waiting == p2p::WaitReason::paid_before);
    CHECK(buyer.swarm().status().paid_bytes_missing == 8 << 10);

    bazaar.close();
    buyer.store().buy_again({}, buyer.swarm().lost_pieces(), 8 << 10);
    buyer.crash();
    buyer.start();
    trade();
    CHECK(buyer.is_complete());
    CHECK(buyer.total() == 60);

    // The say covered that loss, and no later one.
    bazaar.close();
    buyer.pieces.reset();
    buyer.open_torrent();
    trade();
    CHECK(buyer.total() == 60);
    CHECK(buyer.swarm().status().paid_bytes_missing == 32 << 10);
}

TEST_CASE_METHOD(OneLot, "a user who deleted the data with the torrent can simply buy it anew") {
    trade();
    bazaar.close();
    buyer.remove_torrent(p2p::PaidPieces::forget);
    buyer.pieces.reset();
    buyer.open_torrent();
    trade();
    CHECK(buyer.is_complete());
    CHECK(buyer.total() == 36);
}

TEST_CASE_METHOD(OneLot, "removing and adding a torrent during a dispute costs nothing more") {
    seller.filter_messages = withhold<Reveal>;
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return !buyer.market().disputes().empty(); }));
    REQUIRE(buyer.market().disputes().size() == 1);
    buyer.remove_torrent(GENERATE(p2p::PaidPieces::remember, p2p::PaidPieces::forget));
    if (bool const is_back_after_the_key = GENERATE(false, true); is_back_after_the_key) {
        bazaar.run_for(10min);
        REQUIRE(buyer.total() == 68);
    }
    buyer.open_torrent();
    bazaar.connect(buyer, bazaar.add(0).seeding());
    bazaar.run_for(30s);
    bazaar.close();
    CHECK(buyer.is_complete());
    CHECK(buyer.total() == 68);
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(OneLot, "a lot whose pieces came for free while the arbiter was down is not resolved") {
    buyer.filter_messages = withhold<Commitment>;
    bazaar.connect(buyer, seller);
    bazaar.run_for(1s);
    bazaar.economy.arbiter_down = true;
    bazaar.pipes.back().is_open = false;
    bazaar.run_for(5s);
    REQUIRE(buyer.market().disputes().size() == 1);
    auto const free_pieces = GENERATE(as<std::size_t>(), 31, 32);
    p2p::for_each_piece(p2p::PieceSet(32).set(0, free_pieces, true), [&](PieceIndex piece) { buyer.gain(piece); });
    bazaar.run_for(GENERATE(as<Duration>(), 5s, 2min));
    bazaar.economy.arbiter_down = false;
    bazaar.close();
    CHECK(buyer.is_complete());
    // One missing piece keeps the lot worth its key.
    CHECK(buyer.total() == (free_pieces == 32 ? 100 : 68));
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(OneLot, "a buyer that wakes just before its offer ends resolves at once") {
    seller.filter_messages = withhold<Reveal>;
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return !buyer.store().records().empty(); }));
    bazaar.skip(resolve_window(bazaar.windows()) - 3s);
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 2s));
}

TEST_CASE_METHOD(OneLot, "a paid lot waits only a day for a removed torrent") {
    seller.filter_messages = withhold<Reveal>;
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return !buyer.market().disputes().empty(); }));
    REQUIRE(buyer.market().disputes().size() == 1);
    buyer.remove_torrent(p2p::PaidPieces::remember);
    bazaar.run_for(10min);
    CHECK(buyer.spools.size() == 1);
    bazaar.skip(24h);
    bazaar.run_for(5s);
    CHECK(buyer.spools.empty());
    CHECK(buyer.told("thrown away") == 1);
    CHECK(buyer.store().acquisitions({}).at(0).is_from_before);
}

} // namespace
} // namespace quid::test
