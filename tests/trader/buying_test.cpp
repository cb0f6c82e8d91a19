#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using p2p::WaitReason;

TEST_CASE("a member buys a torrent with real coins, and the seller gains what it spent") {
    Bazaar bazaar({.hash_kind = HashKind::v2_in_blocks, .crypto = Crypto::real});
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100).start();
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }));
    bazaar.run_for(2s);
    CHECK(buyer.total() == 36);
    CHECK(seller.total() == 64);
    CHECK(buyer.tally().bought_bytes == 64 << 10);
    CHECK(count(seller.tally().earned) == 64);
    CHECK(bazaar.arbiter->claims() == 0);
    require_at_rest(bazaar, buyer);
    require_at_rest(bazaar, seller);
}

TEST_CASE("nothing is ordered while the disk is behind") {
    Bazaar bazaar;
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100).start();
    buyer.disk_is_behind = true;
    bazaar.connect(buyer, seller);
    bazaar.run_for(30s);
    CHECK(buyer.ciphertext_received == 0);
    buyer.disk_is_behind = false;
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }));
}

TEST_CASE("the total is the size at the price plus at most a credit a seller, at any piece size and price") {
    auto const piece_bytes = GENERATE(as<std::size_t>(), 700, 16 << 10, 150'000);
    auto const price = Price{GENERATE(1, 1024, 33'333, 7'654'321, 1'000'000'000)};
    auto const sellers = GENERATE(1, 3);
    CAPTURE(piece_bytes, price, sellers);
    Bazaar bazaar({.pieces = 600'000 / piece_bytes, .piece_bytes = piece_bytes});
    auto const cost = count(cost_of(static_cast<std::int64_t>(bazaar.piece_count() * piece_bytes), price));
    auto& buyer = bazaar.add(cost + sellers - 1);
    buyer.terms = {.price = price, .max_price = price};
    buyer.start();
    for (int i = 0; i < sellers; ++i) {
        auto& seller = bazaar.add(0);
        seller.terms.price = price;
        bazaar.connect(buyer, seller.seeding());
    }
    if (!bazaar.run_until([&] { return buyer.is_complete(); }, 100s)) {
        // The last small coins must go back to pay for such a piece, and the bank holds them.
        REQUIRE(cost_of(static_cast<std::int64_t>(piece_bytes), price) > Credits{64});
        bazaar.skip(buyer.swarm().status().wait_ends.value() - bazaar.now());
        REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }, 100s));
    }
    bazaar.close();
    auto const spent = count(buyer.wallet->balance().spent);
    CHECK(spent >= cost);
    CHECK(spent <= cost + sellers - 1);
    std::int64_t earned = 0;
    for (auto& trader : bazaar.traders) {
        earned += count(trader.wallet->balance().earned);
        require_at_rest(bazaar, trader);
    }
    CHECK(earned == spent);
}

TEST_CASE("all sellers within the price limit are used at once, and none above it") {
    Bazaar bazaar({.pieces = 1024});
    auto& buyer = bazaar.add(2000).start();
    auto& first = bazaar.add(0).seeding();
    auto& second = bazaar.add(0).seeding();
    auto& dear = bazaar.add(0);
    dear.terms.price = Price{count(credit_per_kib) + 1};
    bazaar.connect(buyer, dear.seeding());
    bazaar.run_for(5s);
    CHECK(buyer.swarm().status().waiting == WaitReason::price_above_limit);

    bazaar.connect(buyer, first);
    bazaar.connect(buyer, second);
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }));
    bazaar.close();
    CHECK(first.total() > 0);
    CHECK(second.total() > 0);
    CHECK(dear.total() == 0);
}

TEST_CASE("a member with no money gets nothing, and is told why") {
    Bazaar bazaar;
    auto& seller = bazaar.add(0).seeding();
    auto& pauper = bazaar.add(0).start();
    bazaar.connect(pauper, seller);
    bazaar.run_for(10s);
    CHECK(pauper.ciphertext_received == 0);
    CHECK(pauper.swarm().status().waiting == WaitReason::no_credit);

    must(bazaar.economy.bank->grant(bazaar.now(), bank::AccountNumber{2}, Credits{64}));
    CHECK(bazaar.run_until([&] { return pauper.is_complete(); }, 90s));
}

TEST_CASE("spending stops at the budget and at each cap, and goes on when it is raised") {
    Bazaar bazaar;
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100);
    buyer.terms.budget = Credits{10};
    buyer.terms.labels = {"films"};
    bazaar.connect(buyer.start(), seller);
    auto const stops_at = [&](std::size_t credits, WaitReason reason) {
        bazaar.run_for(5s);
        CHECK(buyer.pieces.count() == credits);
        CHECK(buyer.total() == 100 - static_cast<std::int64_t>(credits));
        CHECK(buyer.swarm().status().waiting == reason);
    };
    stops_at(10, WaitReason::budget_used);

    buyer.market().set_caps({.daily = Credits{25}, .by_label = {{"films", Credits{20}}, {"music", Credits{1}}}});
    buyer.terms.budget.reset();
    buyer.set_terms(buyer.terms);
    stops_at(20, WaitReason::spending_cap);

    buyer.crash();
    buyer.start().market().set_caps({.daily = Credits{25}});
    bazaar.connect(buyer, seller);
    stops_at(25, WaitReason::spending_cap);

    bazaar.skip(24h);
    stops_at(50, WaitReason::spending_cap);
}

TEST_CASE("an ordinary torrent spends nothing without a budget") {
    Bazaar bazaar;
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100);
    buyer.terms.price.reset();
    bazaar.connect(buyer.start(), seller);
    bazaar.run_for(5s);
    CHECK(buyer.total() == 100);
    CHECK(buyer.swarm().status().waiting == WaitReason::budget_used);

    buyer.terms.budget = Credits{64};
    buyer.set_terms(buyer.terms);
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }));
}

TEST_CASE("pieces that a peer gives away are not bought, and nor are unwanted ones") {
    Bazaar bazaar;
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100).start();
    std::vector<std::uint8_t> priorities(64, 1);
    std::fill_n(priorities.begin() + 32, 8, 0);
    buyer.swarm().edit_picker().set_priorities(priorities);
    auto& generous = buyer.swarm().add_peer();
    buyer.swarm().set_pieces(generous, p2p::PieceSet(64).set(0, 32, true));
    buyer.swarm().set_gives_free(generous, true);
    bazaar.connect(buyer, seller);
    bazaar.run_for(5s);
    CHECK(buyer.pieces == p2p::PieceSet(64).set(40, 24, true));

    buyer.swarm().set_gives_free(generous, false);
    bazaar.run_for(5s);
    CHECK(buyer.pieces.count() == 56);
}

TEST_CASE("a price can change in the middle of a download") {
    Bazaar bazaar({.pieces = 1024});
    auto& seller = bazaar.add(0);
    seller.terms.price = Price{count(credit_per_kib) / 2};
    auto& buyer = bazaar.add(1100).start();
    bazaar.connect(buyer, seller.seeding());
    REQUIRE(bazaar.run_until([&] { return buyer.pieces.any(); }));
    seller.set_terms({.price = credit_per_kib});
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }));
    bazaar.close();
    CHECK(seller.total() > 512);
    CHECK(seller.total() < 1024);
    CHECK(seller.bans.empty());
    require_at_rest(bazaar, buyer);
}

TEST_CASE("pieces move on from a seller whose connection has stalled") {
    Bazaar bazaar;
    auto& buyer = bazaar.add(200).start();
    auto& slow = bazaar.add(0).seeding();
    auto& quick = bazaar.add(0).seeding();
    auto& pipe = bazaar.connect(slow, buyer);
    slow.filter_messages = [&](Message const& message) {
        pipe.is_clogged = pipe.is_clogged || std::holds_alternative<Acceptance>(message);
        return true;
    };
    bazaar.run_for(5s);
    bazaar.connect(quick, buyer);
    CHECK(bazaar.run_until([&] { return buyer.is_complete(); }, 60s));
}

TEST_CASE("with the bank down, trade goes on within the seller's caps and settles when it is back") {
    Bazaar bazaar({.pieces = 256});
    auto& seller = bazaar.add(0);
    auto const is_per_peer = GENERATE(true, false);
    (is_per_peer ? seller.sold_cap.per_peer : seller.sold_cap.total) = 128 << 10;
    auto& buyer = bazaar.add(300).start();
    seller.seeding();
    bazaar.run_for(1s);
    bazaar.economy.bank_down = true;
    bazaar.connect(buyer, seller);
    bazaar.run_for(100s);
    CHECK(buyer.pieces.any());
    CHECK(buyer.pieces.count() <= 128);
    CHECK(count(seller.wallet->balance().undeposited) == static_cast<std::int64_t>(buyer.pieces.count()));
    CHECK(buyer.swarm().status().waiting != WaitReason::none);

    bazaar.economy.bank_down = false;
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }));
    bazaar.close();
    CHECK(seller.total() == 256);
    require_at_rest(bazaar, buyer);
    require_at_rest(bazaar, seller);
}

TEST_CASE("sellers can tie up no more of a buyer's coins than its caps") {
    Bazaar bazaar({.pieces = 1024});
    auto& buyer = bazaar.add(2000);
    buyer.tied_up_cap = {40 << 10, 100 << 10};
    buyer.start();
    for (int i = 1; i <= 5; ++i) {
        auto& seller = bazaar.add(0).seeding();
        seller.filter_messages = [](Message const& message) { return !std::holds_alternative<Reveal>(message); };
        seller.filter_requests = [](DisputeRequest const&) { return false; };
        bazaar.connect(buyer, seller);
        bazaar.run_for(2s);
        CHECK(count(buyer.wallet->balance().promised) == std::min(40 * i, 100));
    }
}

TEST_CASE("a closing market finishes what is signed and starts nothing") {
    auto const seed = GENERATE(range<std::uint64_t>(1, 9));
    Bazaar bazaar({.pieces = 1024, .seed = seed});
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(1100).start();
    auto& leaver = seed % 2 == 0 ? buyer : seller;
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return buyer.ciphertext_received > 0; }));
    leaver.market().begin_closing(bazaar.now());
    REQUIRE(bazaar.run_until([&] { return !leaver.market().is_busy(); }, 1s));
    leaver.crash();
    leaver.start();
    bazaar.run_for(2s);
    CHECK_FALSE(buyer.is_complete());
    CHECK(buyer.market().disputes().empty());
    CHECK(bazaar.arbiter->claims() == 0);
    CHECK(seller.total() == static_cast<std::int64_t>(buyer.pieces.count()));
}

} // namespace
} // namespace quid::test
