// With one honest seller and the arbiter reachable, a download ends soon, whatever the dispute windows are.
#include "one_lot.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using p2p::WaitReason;

template <class Kind>
std::size_t index_of() {
    return Message(Kind()).index();
}

TEST_CASE_METHOD(OneLot, "a seller that vanishes or freezes at any message costs under 20 seconds, and no credit") {
    auto const last_message = GENERATE(index_of<Introduction>(), index_of<Tickets>(), index_of<Order>(),
                                       index_of<Acceptance>(), index_of<quid::Offer>(), index_of<Commitment>(),
                                       index_of<Reveal>(), index_of<Payment>(), index_of<Receipt>());
    bool const freezes = GENERATE(true, false);
    CAPTURE(last_message, freezes);
    auto& pipe = bazaar.connect(buyer, seller);
    bool has_failed = false;
    buyer.filter_messages = seller.filter_messages = [&](Message const& message) {
        if (message.index() == last_message && !std::exchange(has_failed, true)) {
            seller.is_frozen = true;
            pipe.is_open = freezes;
            pipe.back->is_clogged = true;
        }
        return true;
    };
    REQUIRE(bazaar.run_until([&] { return has_failed; }));
    auto& steady = bazaar.add(0).seeding();
    bazaar.connect(buyer, steady);
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }, 12s));
    bazaar.run_for(1min);
    require_at_rest(bazaar, buyer);
    CHECK(buyer.total() == 68);

    // It comes back after all the windows, and its award is still there.
    pipe.is_open = false;
    bazaar.skip(24h);
    seller.is_frozen = false;
    bazaar.close();
    CHECK(seller.total() + steady.total() == 32);
    CHECK(buyer.bans.empty());
    CHECK(seller.bans.empty());
    require_at_rest(bazaar, seller);
}

TEST_CASE("strangers who ask price 1 cannot keep the last pieces from an honest seller") {
    Bazaar bazaar({.pieces = 32});
    auto& buyer = bazaar.add(100).start();
    auto const trick = GENERATE(0, 1, 2);
    std::vector<Trader*> strangers;
    for (int i = 0; i < 3; ++i) {
        auto& stranger = *strangers.emplace_back(&bazaar.add(0));
        stranger.terms.price = Price{1};
        stranger.seeding();
        if (trick == 0) {
            stranger.spoils = [](PieceIndex) { return true; };
        } else {
            stranger.filter_messages = withhold<quid::Offer>;
        }
        bazaar.connect(buyer, stranger);
    }
    bazaar.run_for(1s);
    bazaar.connect(buyer, bazaar.add(0).seeding());
    for (int round = 0; round < 10 && !buyer.is_complete(); ++round) {
        bazaar.run_for(3s);
        // They leave before they would count as silent, and come back from new addresses.
        for (auto& pipe : bazaar.pipes) {
            pipe.is_open = pipe.is_open && (trick != 2 || std::ranges::count(strangers, &pipe.from) == 0);
        }
        for (auto* const stranger : strangers) {
            stranger->address = fmt::format("{} {}", stranger->name, round);
            bazaar.connect(buyer, *stranger);
        }
    }
    CHECK(buyer.is_complete());
    CHECK(buyer.tally().spent == Credits{32});
}

TEST_CASE("a member that only plays at barter cannot keep the last pieces from an honest seller") {
    Bazaar bazaar({.pieces = 32});
    auto& buyer = bazaar.add(100).holding(0, 16).start();
    auto& player = bazaar.add(0).holding(16, 32).start();
    bool const reconnects = GENERATE(true, false);
    player.filter_messages = [&](Message const& message) {
        return std::holds_alternative<Introduction>(message) || std::holds_alternative<Terms>(message) ||
               (!reconnects && std::holds_alternative<Tickets>(message));
    };
    std::array const pipes{&bazaar.connect(player, buyer), &bazaar.connect(player, buyer)};
    bazaar.run_for(500ms);
    bazaar.connect(buyer, bazaar.add(0).seeding());
    for (std::uint32_t round = 1; round < 30 && !buyer.is_complete(); ++round) {
        bazaar.run_for(1s);
        if (reconnects) {
            bazaar.connect(player, buyer);
        }
        // It declines whatever was ordered, on each connection.
        for (auto* const pipe : pipes) {
            for (std::uint32_t order = 1; order <= round && !reconnects; ++order) {
                pipe->inject(Refusal{OrderId{order}, RefusalReason::nothing_wanted});
            }
        }
    }
    CHECK(buyer.is_complete());
}

TEST_CASE_METHOD(OneLot, "a bit that flips on the way or on the seller's disk gets nobody banned") {
    auto& pipe = bazaar.connect(seller, buyer);
    SECTION("on the way") {
        pipe.garbles_lots = [](Bytes& lot) { lot[5] ^= 1U; };
    }
    SECTION("on the disk") {
        seller.has_rotted = [](PieceIndex piece) { return position(piece) == 9; };
    }
    bazaar.run_for(1min);
    bazaar.connect(buyer, bazaar.add(0).seeding());
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 2s));
    CHECK(buyer.bans.empty());
    CHECK(seller.bans.empty());
    CHECK(bazaar.arbiter->claims() == 0);
}

TEST_CASE_METHOD(OneLot, "an order for a piece that the seller no longer has is refused, and no offence") {
    seller.pieces.reset(9);
    seller.open_torrent();
    auto& pipe = bazaar.connect(buyer, seller);
    buyer.swarm().add_piece(*pipe.peer, PieceIndex{9});
    std::optional<RefusalReason> reason;
    seller.filter_messages = tamper<Refusal>([&](Refusal const& refusal) { reason = refusal.reason; });
    bazaar.run_for(5s);
    CHECK(reason == RefusalReason::piece_withdrawn);
    CHECK(seller.bans.empty());
}

TEST_CASE("deadlines go by the arbiter's date, whatever the members' clocks say") {
    Bazaar bazaar({.pieces = 32});
    // Its clock lags the calendar by this outage for good.
    bazaar.economy.arbiter_down = true;
    bazaar.skip(5h);
    bazaar.economy.arbiter_down = false;
    auto& seller = bazaar.add(0);
    auto& buyer = bazaar.add(100);
    seller.clock_error = GENERATE(as<Duration>(), -20min, 13h);
    buyer.clock_error = GENERATE(as<Duration>(), -50min, 50min);
    seller.filter_messages = withhold<Reveal>;
    bazaar.connect(buyer.start(), seller.seeding());
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }, 15s));
    bazaar.run_for(1min);
    CHECK(seller.total() == 32);
}

TEST_CASE_METHOD(OneLot, "an offer ends by the arbiter's signed date, and not before") {
    buyer.filter_messages = withhold<Commitment>;
    buyer.filter_requests = omit_all;
    trade();
    bazaar.pipes.back().is_open = false;
    bazaar.economy.arbiter_down = true;
    bazaar.run_for(3h);
    CHECK(seller.store().records().size() == 1);
    CHECK(count(buyer.wallet->balance().promised) == 32);

    bazaar.economy.arbiter_down = false;
    bool const is_in_time = GENERATE(true, false);
    // In steps, so that the buyer's next try is on the right side of the five minutes.
    for (int step = 0; step < (is_in_time ? 24 : 36); ++step) {
        bazaar.run_for(10s);
    }
    CHECK(seller.store().records().size() == (is_in_time ? 1 : 0));
    buyer.filter_requests = nullptr;
    bazaar.run_for(20s);
    bazaar.close();
    CHECK(buyer.is_complete() == is_in_time);
    CHECK(seller.total() == (is_in_time ? 32 : 0));
    require_at_rest(bazaar, buyer);
    require_at_rest(bazaar, seller);
}

TEST_CASE_METHOD(OneLot, "a seller that has slept gives no key that it could no longer claim for") {
    buyer.filter_messages = tamper<Commitment>([&](Commitment const&) { seller.is_frozen = true; });
    buyer.filter_requests = omit_all;
    trade();
    bazaar.skip(59min);
    seller.filter_messages = tamper<Reveal>([](Reveal const&) { FAIL("the key was revealed"); });
    seller.is_frozen = false;
    bazaar.run_for(1min);
    CHECK(seller.store().records().empty());
}

TEST_CASE(
    "without the arbiter, pieces are bought again after a minute if the margin covers them, or the user says so") {
    // The default margin is 2 credits.
    auto const pieces = GENERATE(as<std::size_t>(), 2, 3);
    OneLot deal({.pieces = pieces});
    auto& [bazaar, seller, buyer] = deal;
    auto& steady = bazaar.add(0).seeding();
    buyer.filter_messages = withhold<Commitment>;
    bazaar.connect(buyer, seller);
    bazaar.run_for(1s);
    bazaar.economy.arbiter_down = true;
    seller.crash();
    buyer.filter_messages = nullptr;
    bazaar.connect(buyer, steady);
    auto const start = bazaar.now();
    bazaar.run_for(55s);
    CHECK(buyer.pieces.none());
    CHECK(buyer.swarm().status().waiting == WaitReason::pieces_in_dispute);
    CHECK(buyer.swarm().status().wait_ends == start + 1min);

    bazaar.run_for(10s);
    REQUIRE(buyer.is_complete() == (pieces == 2));
    if (!buyer.is_complete()) {
        CHECK(buyer.swarm().status().waiting == WaitReason::key_overdue);
        CHECK(buyer.swarm().status().paid_bytes_missing == 3 << 10);
        buyer.swarm().buy_again(buyer.swarm().lost_pieces(), 3 << 10);
        bazaar.run_for(2s);
        CHECK(buyer.is_complete());
    }

    // The first seller never had our signature, and we do not bring it to the arbiter now, even after a restart.
    buyer.crash();
    buyer.start();
    bazaar.economy.arbiter_down = false;
    bazaar.close();
    CHECK(buyer.total() == 100 - static_cast<std::int64_t>(pieces));
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(OneLot, "a clean stop takes a silent seller's contract to the arbiter") {
    seller.filter_messages = withhold<Reveal>;
    bazaar.connect(buyer, seller);
    bazaar.run_for(1s);
    GENERATE(true, false) ? buyer.market().begin_closing(bazaar.now()) : buyer.swarm().wind_down(bazaar.now());
    CHECK(buyer.market().is_busy());
    REQUIRE(bazaar.run_until([&] { return !buyer.market().is_busy(); }, 3s));
    CHECK(buyer.is_complete());
    buyer.crash();
    bazaar.run_for(1min);
    CHECK(seller.total() == 32);
}

TEST_CASE_METHOD(OneLot, "a clean stop claims for a key that was not paid for") {
    buyer.filter_messages = withhold<Payment>;
    buyer.filter_requests = omit_all;
    bazaar.connect(buyer, seller);
    bazaar.run_for(30s);
    seller.market().begin_closing(bazaar.now());
    REQUIRE(bazaar.run_until([&] { return !seller.market().is_busy(); }, 3s));
    seller.crash();
    buyer.crash();
    bazaar.skip(24h);
    seller.start();
    bazaar.run_for(1min);
    CHECK(seller.total() == 32);
}

TEST_CASE("a barter that is resolved after its connection has ended is not bought as well") {
    Bazaar bazaar({.pieces = 2});
    auto& pledger = bazaar.add(100).holding(0, 1).start();
    auto& partner = bazaar.add(100).holding(1, 2).start();
    auto& pipe = bazaar.connect(pledger, partner);
    pledger.filter_messages = tamper<Commitment>([&](Commitment const&) { pipe.is_open = false; });
    REQUIRE(bazaar.run_until([&] { return !pipe.is_open; }));
    bazaar.connect(partner, bazaar.add(0).seeding());
    CHECK(bazaar.run_until([&] { return partner.is_complete(); }, 5s));
    CHECK(partner.total() == 100);
}

TEST_CASE("credit that is on hold is not called no credit, and its end is given") {
    Bazaar bazaar({.pieces = 64});
    // Holds end by the arbiter's clock, which lags by this outage. The user is told the time by its own.
    bazaar.economy.arbiter_down = true;
    bazaar.skip(GENERATE(as<Duration>(), 0h, 5h));
    bazaar.economy.arbiter_down = false;
    auto& seller = bazaar.add(0).holding(0, 32).start();
    auto& buyer = bazaar.add(32).start();
    buyer.filter_messages = withhold<Commitment>;
    buyer.filter_requests = omit_all;
    auto const start = bazaar.now();
    bazaar.connect(buyer, seller);
    bazaar.run_for(1s);
    bazaar.connect(buyer, bazaar.add(0).holding(32, 64).start());
    bazaar.run_for(15s);
    auto const status = buyer.swarm().status();
    CHECK(status.waiting == WaitReason::coins_tied_up);
    CHECK(std::chrono::abs(status.wait_ends.value() - (start + 1h)) < 2s);
    CHECK(std::chrono::abs(buyer.market().disputes().at(0).ends - (start + 1h)) < 2s);
}

TEST_CASE("a member that cannot enter contracts is told what it lacks") {
    Bazaar bazaar;
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100);
    auto reason = WaitReason::arbiter_unreachable;
    buyer.wallet.restart();
    SECTION("the arbiter's date") {
        bazaar.economy.arbiter_down = true;
    }
    SECTION("the right time") {
        buyer.clock_error = -3h;
        reason = WaitReason::wrong_clock;
    }
    bazaar.connect(buyer.start(), seller);
    bazaar.run_for(10s);
    CHECK(buyer.pieces.none());
    CHECK(buyer.swarm().status().waiting == reason);
    bazaar.economy.arbiter_down = false;
    buyer.clock_error = {};
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 70s));
}

} // namespace
} // namespace quid::test
