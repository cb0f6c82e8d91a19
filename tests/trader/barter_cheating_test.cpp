// Either side of a barter cheats.
#include "quid/base/random.hpp"

#include "one_lot.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

/// The first pledges and orders, so it is the buyer of the barter.
struct Swap {
    void trade() {
        bazaar.connect(buyer, seller);
        bazaar.run_for(std::chrono::seconds(15));
        bazaar.close();
    }

    Bazaar bazaar{{.pieces = 16}};
    Trader& buyer = bazaar.add(1000).holding(0, 8).start();
    Trader& seller = bazaar.add(0).holding(8, 16).start();
};

TEST_CASE_METHOD(Swap, "a member who barters garbage loses its collateral, once") {
    buyer.spoils = [](PieceIndex) { return true; };
    trade();
    require_banned(seller, buyer, "does not decrypt");
    auto const pieces_taken = static_cast<std::int64_t>(buyer.pieces.count()) - 8;
    CHECK(pieces_taken > 0);
    CHECK(seller.total() >= pieces_taken);
    CHECK(seller.total() == 8);
    CHECK(buyer.total() == 992);
    require_at_rest(bazaar, seller);
}

TEST_CASE("a pledge covers no barter after ten minutes, when its coins may have been returned") {
    Bazaar bazaar({.pieces = 16});
    auto& buyer = bazaar.add(1000).holding(0, 8).start();
    auto& seller = bazaar.add(0).holding(8, 16).start();
    std::optional<Order> kept_back;
    buyer.filter_messages = [&](Message const& message) {
        auto const* const order = std::get_if<Order>(&message);
        if (order != nullptr && !order->funding && !kept_back) {
            kept_back = *order;
        }
        return !kept_back;
    };
    std::optional<RefusalReason> refused;
    seller.filter_messages = [&](Message const& message) {
        if (auto const* const refusal = std::get_if<Refusal>(&message)) {
            refused = refusal->reason;
        }
        return true;
    };
    auto& pipe = bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return kept_back.has_value(); }));
    bazaar.run_for(1s);
    // Or it would end the connection, on which nothing moves.
    buyer.is_frozen = true;
    auto const is_late = GENERATE(false, true);
    bazaar.run_for(is_late ? 11min : 9min);
    pipe.inject(kept_back.value());
    bazaar.run_for(1s);
    CHECK((refused == RefusalReason::no_collateral) == is_late);
}

TEST_CASE_METHOD(Swap, "the arbiter hands over a barter key that was withheld or wrong, and no money moves") {
    bool const lies = GENERATE(true, false);
    buyer.filter_messages =
        lies ? tamper<Payment>([](Payment& payment) { payment.value = random_value<StreamKey>(); }) : withhold<Payment>;
    // It does not help by confirming.
    buyer.filter_requests = omit_all;
    bazaar.connect(buyer, seller);
    bazaar.run_for(15s);
    CHECK(seller.bans.size() == (lies ? 1 : 0));
    CHECK(seller.pieces.count() > 8);
    buyer.filter_requests = nullptr;
    bazaar.close();
    CHECK(seller.pieces.count() >= buyer.pieces.count());
    CHECK(buyer.total() == 1000);
    require_at_rest(bazaar, seller);
}

TEST_CASE_METHOD(Swap, "a barter partner who sends garbage gets neither key nor collateral") {
    seller.spoils = [](PieceIndex) { return true; };
    trade();
    require_banned(buyer, seller, "does not decrypt");
    CHECK(seller.pieces.count() == 8);
    CHECK(buyer.total() == 1000);
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(Swap, "a pledger that resolves in secret gives up its own key") {
    buyer.filter_messages = withhold<Commitment>;
    buyer.filter_requests = GENERATE(true, false) ? omit<Confirm> : std::function<bool(DisputeRequest const&)>();
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return buyer.pieces.count() > 8; }));
    buyer.crash();
    bazaar.run_for(1min);
    CHECK(seller.pieces.count() >= buyer.pieces.count());
    CHECK(seller.total() == 0);
}

TEST_CASE_METHOD(Swap, "a pledger whose escrowed key does not open loses its collateral") {
    buyer.spoils_escrow = [](EscrowedKey& key) { key.sealed[0] ^= 1U; };
    buyer.filter_messages = withhold<Payment>;
    trade();
    require_banned(seller, buyer, "key that it escrowed");
    CHECK(seller.total() == 8);
    require_at_rest(bazaar, seller);
}

TEST_CASE("a barter of more pieces than a claim can show is refused") {
    Bazaar wide({.pieces = 64});
    auto& pledger = wide.add(1000).holding(0, 32).start();
    auto& partner = wide.add(0).holding(32, 64).start();
    pledger.filter_messages = tamper<Order>([](Order& order) {
        order.pieces.clear();
        p2p::for_each_piece(p2p::PieceSet(64).set(32, 23, true),
                            [&](PieceIndex piece) { order.pieces.push_back(piece); });
    });
    wide.connect(pledger, partner);
    wide.run_for(5s);
    require_banned(partner, pledger, "make no lot");
    CHECK(pledger.ciphertext_received == 0);
}

TEST_CASE("barters in flight never exceed the collateral") {
    Bazaar bazaar({.pieces = 256});
    auto& buyer = bazaar.add(2).holding(0, 128).start();
    auto& seller = bazaar.add(0).holding(128, 256).start();
    buyer.filter_messages = withhold<Payment>;
    bazaar.connect(buyer, seller);
    bazaar.run_for(std::chrono::seconds(8));
    CHECK(buyer.ciphertext_received == 2 << 10);
}

} // namespace
} // namespace quid::test
