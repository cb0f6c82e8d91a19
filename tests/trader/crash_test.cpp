#include "quid/tests/support/catch.hpp"

#include "quid/tests/bazaar/bazaar.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

enum class Story : std::uint8_t { buy, barter, unpaid_sale, withheld_key, garbage_barter };

/// One exchange between two members, of whom one is about to suffer a fault.
struct Accident {
    Accident(Story plot, bool strikes_buyer) : story(plot), victim(strikes_buyer ? buyer : seller) {
        bool const is_barter = story == Story::barter || story == Story::garbage_barter;
        buyer.holding(0, is_barter ? 1 : 0).start();
        seller.holding(is_barter ? 1 : 0, 2).start();
        if (story == Story::unpaid_sale) {
            buyer.filter_messages = [](Message const& message) { return !std::holds_alternative<Payment>(message); };
            buyer.filter_requests = [](DisputeRequest const&) { return false; };
        } else if (story == Story::withheld_key) {
            seller.filter_messages = [](Message const& message) { return !std::holds_alternative<Reveal>(message); };
        } else if (story == Story::garbage_barter) {
            buyer.spoils = [](PieceIndex) { return true; };
        }
    }

    /// Restarts the victim whenever it is down. With `reconnect` the two meet again, else only the arbiter can help.
    void play(bool reconnect) {
        bazaar.connect(buyer, seller);
        auto const start = bazaar.now();
        auto const stop = start + (bazaar.windows().claim + bazaar.windows().complaint) * 2;
        while (bazaar.now() < stop && (bazaar.now() < start + 5s || is_pending())) {
            bazaar.run_for(2s);
            if (!victim.is_running()) {
                bazaar.restart_arbiter();
                victim.start();
            }
            if (reconnect && !bazaar.are_connected(buyer, seller) && buyer.bans.empty() && seller.bans.empty()) {
                bazaar.connect(buyer, seller);
            }
        }
        victim.crash_at.reset();
        buyer.filter_requests = nullptr;
        bazaar.close();
        // A cheat's wallet learns from the bank's feed that its collateral is gone.
        bazaar.run_for(15s);
    }

    bool is_pending() { return !buyer.store().records().empty() || !seller.store().records().empty(); }

    void require_fair(bool reconnected) {
        require_at_rest(bazaar, victim);
        REQUIRE(buyer.total() + seller.total() == 100);
        auto const paid = static_cast<std::size_t>(seller.total());
        if (story == Story::garbage_barter) {
            REQUIRE((paid > 0 || !buyer.is_complete()));
        } else if (story == Story::barter) {
            REQUIRE(paid == 0);
            REQUIRE(buyer.is_complete() == seller.is_complete());
        } else {
            REQUIRE(paid == buyer.pieces.count());
        }
        if (story == Story::buy || story == Story::barter) {
            REQUIRE(seller.bans.empty());
            REQUIRE(buyer.bans.empty());
            REQUIRE((!reconnected || story == Story::barter || buyer.is_complete()));
        }
    }

    Story story;
    /// Each boundary gets a community of its own, so the windows are short. The model check has the default ones.
    Bazaar bazaar{{.pieces = 2, .windows = {40s, 40s}}};
    Trader& buyer = bazaar.add(100);
    Trader& seller = bazaar.add(0);
    Trader& victim;
};

TEST_CASE("a crash at any boundary costs neither side anything") {
    using Case = std::tuple<Story, bool, bool>;
    auto const [story, strikes_buyer, reconnect] =
        GENERATE(Case{Story::buy, true, false}, Case{Story::buy, true, true}, Case{Story::buy, false, false},
                 Case{Story::buy, false, true}, Case{Story::barter, true, false}, Case{Story::barter, false, false},
                 Case{Story::unpaid_sale, false, false}, Case{Story::withheld_key, true, false},
                 Case{Story::garbage_barter, false, false});
    int boundary = 0;
    for (bool has_crashed = true; has_crashed;) {
        Accident accident(story, strikes_buyer);
        accident.victim.crash_at = ++boundary;
        CAPTURE(story, strikes_buyer, reconnect, boundary);
        accident.play(reconnect);
        accident.require_fair(reconnect);
        has_crashed = accident.victim.boundaries >= boundary;
    }
    CHECK(boundary > 10);
}

TEST_CASE("a disk that fills at any store costs neither side anything") {
    auto const story = GENERATE(Story::buy, Story::barter, Story::unpaid_sale, Story::withheld_key);
    auto const strikes_buyer = GENERATE(true, false);
    int store = 0;
    for (bool has_filled = true; has_filled;) {
        Accident accident(story, strikes_buyer);
        accident.victim.disk_full_at = ++store;
        CAPTURE(story, strikes_buyer, store);
        accident.play(false);
        accident.require_fair(false);
        has_filled = accident.victim.stores >= store;
    }
    CHECK(store > 2);
}

TEST_CASE("disputes end rightly when every other reply of the arbiter is lost") {
    auto const story = GENERATE(Story::unpaid_sale, Story::withheld_key, Story::garbage_barter);
    Accident accident(story, story == Story::withheld_key);
    accident.bazaar.loses_arbiter_reply = [replies = 0]() mutable { return ++replies % 2 == 1; };
    accident.play(false);
    accident.require_fair(false);
    CHECK(accident.seller.total() > 0);
}

TEST_CASE("a power cut that takes the ciphertext costs that lot at most, and blames nobody") {
    Bazaar bazaar({.pieces = 32});
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100).start();
    // Without our signature the seller cannot claim, and we do not resolve for pieces that we have lost.
    bool const has_signature_left = GENERATE(true, false);
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until(
        [&] { return has_signature_left ? seller.states.size() > 2 : !buyer.store().records().empty(); }));
    buyer.crash();
    std::ranges::fill(buyer.spools.begin()->second, 0);
    buyer.start();
    bazaar.close();
    CHECK(buyer.bans.empty());
    CHECK(buyer.total() == (has_signature_left ? 68 : 100));
    require_at_rest(bazaar, buyer);
}

TEST_CASE("a seller that is killed with the payment in its wallet does not claim it again") {
    Bazaar bazaar({.pieces = 32});
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100).start();
    buyer.filter_requests = [](DisputeRequest const&) { return false; };
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return seller.total() == 32; }));
    REQUIRE(seller.store().records().size() == 1);
    seller.crash();
    seller.start();
    bazaar.run_for(10min);
    CHECK(bazaar.arbiter->claims() == 0);
    CHECK(seller.tally().sold_bytes == 32 << 10);
    require_at_rest(bazaar, seller);
}

TEST_CASE("honest members stay whole among cheats and faults") {
    auto const seed = GENERATE(range<std::uint64_t>(1, 13));
    CAPTURE(seed);
    Bazaar bazaar({.pieces = 160, .seed = seed});
    auto const chance = [&](std::uint64_t one_in) { return bazaar.random() % one_in == 0; };
    std::vector<Trader*> all;
    std::vector<Trader*> honest;
    for (std::size_t i = 0; i < 6; ++i) {
        auto& trader = bazaar.add(1000).holding(i == 0 ? 0 : i * 20, i == 0 ? 160 : i * 20 + 30).start();
        all.push_back(&trader);
        if (i < 3 || chance(4)) {
            honest.push_back(&trader);
        } else if (chance(2)) {
            trader.spoils = [period = 1 + bazaar.random() % 40](PieceIndex piece) {
                return position(piece) % period == 0;
            };
        } else {
            trader.filter_messages = [&](Message const&) { return !chance(8); };
        }
    }
    bazaar.loses_arbiter_reply = [&] { return chance(20); };
    for (int round = 0; round < 40; ++round) {
        auto& a = *all[bazaar.random() % all.size()];
        auto& b = *all[bazaar.random() % all.size()];
        if (&a != &b && !bazaar.are_connected(a, b)) {
            bazaar.connect(a, b);
        }
        if (chance(3)) {
            a.crash_at = a.boundaries + static_cast<int>(bazaar.random() % 60);
        } else if (chance(6)) {
            a.disk_full_at = a.stores + 2;
        }
        bazaar.economy.bank_down = chance(5);
        bazaar.economy.arbiter_down = !bazaar.economy.arbiter_down && chance(8);
        bazaar.run_for(std::chrono::seconds(1));
        REQUIRE(bazaar.economy.bank->audit().is_balanced());
        for (auto* const trader : all) {
            if (!trader->is_running()) {
                trader->start();
            }
        }
    }
    bazaar.economy.bank_down = bazaar.economy.arbiter_down = false;
    std::ranges::for_each(all, [](Trader* trader) { trader->crash_at.reset(); });
    bazaar.close();

    std::int64_t money = 0;
    for (auto* const trader : all) {
        money += trader->total();
    }
    CHECK(money == 6000);
    for (auto* const trader : honest) {
        require_at_rest(bazaar, *trader);
        for (auto* const other : honest) {
            CHECK_FALSE(trader->bans.contains(other->pseudonym()));
        }
        auto const tally = trader->tally();
        // Every piece costs a credit, so what it gave and got in pieces and money is even, or in its favour.
        auto const pieces_gained =
            (tally.bought_bytes + tally.bartered_in_bytes - tally.sold_bytes - tally.bartered_out_bytes) >> 10;
        CHECK(trader->total() - 1000 + pieces_gained >= 0);
    }
    CHECK(honest[0]->tally().sold_bytes + honest[1]->tally().bartered_in_bytes + honest[2]->tally().bought_bytes > 0);
}

} // namespace
} // namespace quid::test
