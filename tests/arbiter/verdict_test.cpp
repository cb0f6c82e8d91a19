// How a claim that exists is decided, and forgotten.
#include "court.hpp"

#include <thread>

namespace quid::test {

TEST_CASE("A confirmed purchase is awarded at once, with escrows that the seller never saw") {
    Court court(GENERATE(false, true));
    auto const trade = court.buy(EncryptedLot(30, {4}));
    court.resolve(trade);
    REQUIRE(court.missing_after(trade.collect()).empty());
    court.require_final(sign(trade.seller, trade.confirm().value), "not signed by the contract's buyer");
    court.confirm(trade);
    court.confirm(trade);
    court.require_final(sign(trade.setup.signing_key, trade.collect().value), "not signed by the contract's seller");
    court.require_award(trade.collect(), trade);
    court.require_award(trade.collect(), trade);

    court.require_final(trade.complain(4), "has won");
    court.resolve(trade);
    REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::awarded});
}

TEST_CASE("Only the buyer gets the key of a claim that exists") {
    Court court;
    auto trade = court.buy();
    court.resolve(trade);
    court.require_final(sign(trade.seller, trade.fetch().value), "not signed by the contract's buyer");
    // A thief brings the offer with a setup of its own.
    trade.setup = court.setup();
    trade.commitment = Notary().commit(trade.id(), trade.setup, {});
    court.require_final(court.resolving(trade), "not signed by the contract's buyer");
}

TEST_CASE("A seller that shows every piece is awarded at once, whoever opened the claim") {
    Court court(GENERATE(false, true));
    auto const trade = court.buy(EncryptedLot(GENERATE(1U, 22U)));
    bool const is_resolved = GENERATE(false, true);
    if (is_resolved) {
        court.resolve(trade);
        court.now = Court::complaints_end - Court::tick;
    }
    court.claim(trade);
    court.require_award(trade.collect(), trade);
    court.require_key(trade.fetch(), trade.goods.key);
    REQUIRE(court.states(trade) ==
            (is_resolved ? States{ClaimState::open, ClaimState::awarded} : States{ClaimState::awarded}));
}

TEST_CASE("A claim on a larger lot waits for the complaint window") {
    Court court(GENERATE(false, true));
    auto const trade = court.buy(EncryptedLot(23));
    GENERATE(false, true) ? court.resolve(trade) : court.claim(trade);
    court.now = Court::complaints_end - Court::tick;
    REQUIRE(court.missing_after(trade.show(0)).empty());
    REQUIRE(court.missing_after(trade.collect()).empty());
    REQUIRE(court.states(trade) == States{ClaimState::open});
    court.now = Court::complaints_end;
    REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::awarded});
    court.require_award(trade.collect(), trade);
}

TEST_CASE("A wrong piece voids a claim for good") {
    Court court(GENERATE(false, true));
    auto trade = court.buy(EncryptedLot(20, {Court::spoiled}));
    if (GENERATE(false, true)) {
        trade = court.claim_spoiled();
    } else {
        court.resolve(trade);
    }
    court.now = Court::complaints_end - Court::tick;
    for (auto const& request :
         std::vector<DisputeRequest>{trade.complain(Court::spoiled), trade.complain(Court::spoiled), trade.confirm(),
                                     trade.show(0), trade.collect(), court.resolving(trade), court.claiming(trade)}) {
        court.require_void(request);
    }
    court.require_key(trade.fetch(), trade.goods.key);

    court.now = Court::complaints_end;
    REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::voided});
    REQUIRE_FALSE(court.arbiter->knows(trade.id()));
    court.now = Court::start;
    court.require_final(court.claiming(trade), "deadline has passed");
    court.require_final(court.resolving(trade), "deadline has passed");
    court.require_final(trade.collect(), "no claim");
    REQUIRE(court.states(trade).size() == 2);
}

TEST_CASE("A false or late complaint changes nothing") {
    Court court;
    auto trade = court.claim_spoiled();

    SECTION("a right piece") {
        court.require_final(trade.complain(0), "decrypts rightly");
    }
    SECTION("a piece that the buyer spoiled") {
        auto complaint = trade.complain(0);
        complaint.ciphertext.front() ^= 1;
        court.require_final(complaint, "not in the contract's lot");
        trade.goods.ciphertexts[0].front() ^= 1;
        court.require_final(trade.complain(0), "not in the contract's lot");
    }
    SECTION("by the seller") {
        auto complaint = trade.complain(Court::spoiled);
        complaint.header = sign(trade.seller, complaint.header.value);
        court.require_final(complaint, "not signed by the contract's buyer");
    }
    SECTION("too late") {
        court.now = Court::complaints_end;
        court.require_final(trade.complain(Court::spoiled), "window has ended");
    }
    SECTION("begun in time, and finished too late") {
        auto const hearing = must(court.arbiter->hear(court.now, trade.complain(Court::spoiled).header));
        require_refused(
            court.arbiter->rule(Court::complaints_end, std::get<arbiter::Question>(hearing), Verdict::wrong),
            "window has ended");
    }
    court.now = Court::complaints_end;
    court.require_award(trade.collect(), trade);
}

TEST_CASE("A half-made claim tells nobody whether a piece is right") {
    Court court;
    auto const trade = court.buy(EncryptedLot(3, {1}));
    court.missing_after(court.claiming(trade));
    court.require_final(trade.complain(0), "no claim");
    court.require_final(trade.complain(1), "no claim");
}

TEST_CASE("Of an award and a void that race, the first is final") {
    Court court;
    for (int round = 0; round < 30; ++round) {
        court.economy.now = court.now;
        auto const trade = court.buy(EncryptedLot(1, {0}, 1U << 16));
        court.resolve(trade);
        DisputeRequest const complaint = trade.complain(0);
        auto const windows_end = trade.offer.value.terms.deadline + Court::windows.complaint;
        bool is_void = false;
        std::thread complainer(
            [&] { is_void = court.arbiter->answer(windows_end - 2 * Court::tick, complaint).has_value(); });
        std::this_thread::sleep_for(std::chrono::microseconds(100 * round));
        if (round % 2 == 0) {
            std::ignore = court.ask(trade.confirm());
        } else {
            std::ignore = court.arbiter->feed(windows_end, UINT64_MAX);
        }
        complainer.join();
        court.now = windows_end;
        REQUIRE(court.states(trade) == States{ClaimState::open, is_void ? ClaimState::voided : ClaimState::awarded});
    }
}

TEST_CASE("A resolve that races the feed is either in it or refused") {
    Court court;
    for (int round = 0; round < 30; ++round) {
        auto const trade = court.buy();
        DisputeRequest const request = court.resolving(trade);
        auto const end = court.now + 5min;
        bool got_key = false;
        std::thread resolver([&] { got_key = court.arbiter->answer(end - Court::tick, request).has_value(); });
        std::this_thread::sleep_for(std::chrono::microseconds(150 * round));
        court.now = end;
        auto const states = court.states(trade);
        resolver.join();
        REQUIRE(got_key == !states.empty());
    }
}

TEST_CASE("A barter's seller gets the pledger's key on a confirm, or by showing all its pieces") {
    Court court(GENERATE(false, true));
    auto const trade = court.barter();
    std::string const way = GENERATE("confirmed", "resolved and shown", "claimed");
    if (way != "claimed") {
        court.resolve(trade);
        court.now = Court::complaints_end - Court::tick;
        REQUIRE(court.missing_after(trade.collect()).size() == 3);
        court.require_final(trade.show_wrong_return(0), "not won");
    }
    way == "confirmed" ? court.confirm(trade) : court.claim(trade);
    court.require_key(trade.collect(), trade.return_goods->key);

    // The collateral of an honest pledger cannot be had.
    court.require_final(trade.show_wrong_return(0), "decrypts rightly");
    auto forged = trade;
    forged.return_goods->ciphertexts[0].front() ^= 1;
    court.require_final(forged.show_wrong_return(0), "not in the contract's lot");
    forged.return_goods = trade.goods;
    court.require_final(forged.show_wrong_return(0), "not in the contract's lot");

    court.now = Court::second_window_end - Court::tick;
    REQUIRE(court.states(trade) == States{ClaimState::open});
    court.now = Court::second_window_end;
    REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::closed});
    court.require_key(trade.collect(), trade.return_goods->key);
}

TEST_CASE("A barter's seller that does not win in time gets nothing") {
    Court court(GENERATE(false, true));
    auto trade = court.barter(EncryptedLot(3, {0}));
    if (GENERATE(false, true)) {
        trade.commitment.agreement.value.return_key->sealed[0] ^= 1;
        trade.commitment.agreement = sign(trade.setup.signing_key, trade.commitment.agreement.value);
    }
    court.resolve(trade);
    court.missing_after(trade.show(0));
    court.missing_after(trade.show(1));
    court.now = Court::complaints_end;
    court.missing_after(trade.show(2));
    for (auto const& request :
         std::vector<DisputeRequest>{trade.confirm(), trade.collect(), trade.show_wrong_return(0)}) {
        court.require_final(request, "did not win");
    }
    REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::closed});
}

TEST_CASE("A void barter gives neither the pledger's key nor its collateral") {
    Court court;
    auto const trade = court.barter(EncryptedLot(3, {0}), EncryptedLot(3, {1}));
    court.resolve(trade);
    court.require_void(trade.complain(1));
    court.require_void(trade.collect());
    court.require_void(trade.show_wrong_return(0));
}

TEST_CASE("A pledger that sent garbage loses its collateral, until the second window ends") {
    Court court(GENERATE(false, true));
    auto const trade = court.barter(EncryptedLot(3, {2}));
    court.claim(trade);
    court.require_key(trade.collect(), trade.return_goods->key);

    SECTION("in time") {
        court.now = GENERATE(Instant(Court::start), Court::second_window_end - Court::tick);
        court.require_award(trade.show_wrong_return(2), trade);
        court.now = Court::second_window_end + 1h;
        court.require_award(trade.show_wrong_return(2), trade);
        court.require_award(trade.collect(), trade);
        REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::awarded});
    }
    SECTION("too late") {
        court.now = Court::second_window_end;
        court.require_final(trade.show_wrong_return(2), "has ended");
        REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::closed});
    }
}

TEST_CASE("A pledger's key that does not open forfeits the collateral, and a seller cannot spoil it") {
    Court court;
    auto trade = court.barter();
    auto& agreement = trade.commitment.agreement;
    agreement.value.return_key->sealed[0] ^= 1;
    court.require_final(court.claiming(trade), "not signed by the buyer");

    agreement = sign(trade.setup.signing_key, agreement.value);
    court.resolve(trade);
    REQUIRE(court.missing_after(trade.collect()).size() == 3);
    court.claim(trade);
    court.require_award(trade.collect(), trade);
    REQUIRE(court.states(trade) == States{ClaimState::open, ClaimState::awarded});
}

TEST_CASE("Awards and keys are kept until they are fetched, and a while longer") {
    Court court(GENERATE(false, true));
    auto const trade = GENERATE(false, true) ? court.buy() : court.barter();
    court.claim(trade);
    auto const collect = [&] {
        trade.return_goods ? court.require_key(trade.collect(), trade.return_goods->key)
                           : court.require_award(trade.collect(), trade);
    };

    court.now += std::chrono::days(400);
    collect();
    court.now += arbiter::kept_after_fetch - Court::tick;
    collect();
    court.now += Court::tick;
    court.require_final(trade.collect(), "long ago");

    court.now += std::chrono::days(400);
    court.require_key(trade.fetch(), trade.goods.key);
    court.now += arbiter::kept_after_fetch - Court::tick;
    court.require_key(trade.fetch(), trade.goods.key);
    court.now += Court::tick;
    auto const states = court.states(trade);
    REQUIRE_FALSE(court.arbiter->knows(trade.id()));

    court.require_final(court.claiming(trade), "deadline has passed");
    court.require_final(court.resolving(trade), "offer has ended");
    REQUIRE(court.states(trade) == states);
    REQUIRE(court.arbiter->claims() == 1);
}

TEST_CASE("An award outlasts the buyer's key, and no claim is forgotten while it could be opened again") {
    Court court;
    auto const uncollected = court.buy();
    DisputedTrade const distant(court.setup(), Court::start + std::chrono::days(500), EncryptedLot());
    for (auto const* const trade : {&uncollected, &distant}) {
        court.resolve(*trade);
        court.confirm(*trade);
    }
    court.require_award(distant.collect(), distant);

    court.now += std::chrono::days(400);
    court.require_award(uncollected.collect(), uncollected);
    court.resolve(distant);
    REQUIRE(court.states(distant) == States{ClaimState::open, ClaimState::awarded});
}

} // namespace quid::test
