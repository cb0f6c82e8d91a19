#include "court.hpp"

#include "quid/store/database.hpp"

#include <SQLiteCpp/Database.h>

namespace quid::test {

TEST_CASE("First release: a purchase is awarded by the clock, collected or not") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto const trade = court.buy();
    court.claim(trade);

    court.now = Courthouse::complaints_end - Courthouse::tick;
    court.require_not_yet(trade.collect(), "has not ended");
    REQUIRE(court.states(trade) == std::vector{ClaimState::open});

    court.now = Courthouse::complaints_end;
    REQUIRE(court.states(trade) == std::vector{ClaimState::open, ClaimState::awarded});

    court.now += std::chrono::days(400);
    court.require_award(trade.collect(), trade);
    court.require_award(trade.collect(), trade);
    court.require_key(trade.fetch(), trade.goods.key);
    REQUIRE(court.missing_after(trade.open()).empty());
    REQUIRE(court.states(trade).size() == 2);
}

TEST_CASE("First release: only the buyer gets the key, and only the seller the award") {
    FirstReleaseCourt court;
    auto const trade = court.claim_spoiled();
    court.require_final(sign(trade.seller, trade.fetch().value), "not signed by the contract's buyer");
    court.require_final(sign(trade.seller, trade.complain(Courthouse::spoiled).value),
                        "not signed by the contract's buyer");
    court.now = Courthouse::complaints_end;
    court.require_final(sign(trade.setup.signing_key, trade.collect().value), "not signed by the contract's seller");
    court.require_final(Signed<first_release::CollectAward>{trade.collect().value, trade.open().signature},
                        "not signed");
}

TEST_CASE("First release: one spoiled piece voids a claim") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto const trade = court.claim_spoiled();
    court.now = GENERATE(Instant(Courthouse::start), Courthouse::complaints_end - Courthouse::tick);
    REQUIRE(std::holds_alternative<ClaimVoided>(must(court.ask(trade.complain(Courthouse::spoiled)))));

    court.now = Courthouse::second_window_end;
    REQUIRE(std::holds_alternative<ClaimVoided>(must(court.ask(trade.complain(Courthouse::spoiled)))));
    court.require_final(trade.collect(), "void");
    court.claim(trade);
    REQUIRE(court.states(trade) == std::vector{ClaimState::open, ClaimState::voided});
}

TEST_CASE("First release: a false or late complaint changes nothing") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto const trade = court.claim_spoiled();

    SECTION("a right piece") {
        court.require_final(trade.complain(0), "decrypts rightly");
    }
    SECTION("a piece that the buyer spoiled") {
        auto forged = trade;
        forged.goods.ciphertexts[0].front() ^= 1;
        court.require_final(forged.complain(0), "not in the contract's lot");
    }
    SECTION("a right piece under a wrong hash") {
        auto request = trade.complain(0).value;
        request.evidence.piece.hash.bytes[0] ^= 1;
        court.require_final(sign(trade.setup.signing_key, request), "not in the contract's lot");
    }
    SECTION("too late") {
        court.now = Courthouse::complaints_end;
        court.require_final(trade.complain(Courthouse::spoiled), "window has ended");
    }
    SECTION("after the award, on a clock that stepped back") {
        court.now = Courthouse::complaints_end;
        court.require_award(trade.collect(), trade);
        court.now = Courthouse::start;
        court.require_final(trade.complain(Courthouse::spoiled), "window has ended");
    }
    court.now = Courthouse::complaints_end;
    court.require_award(trade.collect(), trade);
}

TEST_CASE("First release: a barter claim gets the buyer's key, and closes without award") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto const trade = court.barter();
    court.claim(trade);
    court.now = Courthouse::complaints_end - Courthouse::tick;
    court.require_not_yet(trade.collect(), "has not ended");

    court.now = Courthouse::complaints_end;
    court.require_key(trade.collect(), trade.return_goods->key);
    court.require_final(trade.collect_collateral(0), "decrypts rightly");
    // The seller's own pieces decrypt wrongly under the buyer's key, and so do pieces that it damaged.
    court.require_final(sign(trade.seller, first_release::CollectAward{trade.id(), trade.goods.evidence(0)}),
                        "not in the contract's");
    auto forged = trade;
    forged.return_goods->ciphertexts[0].front() ^= 1;
    court.require_final(forged.collect_collateral(0), "not in the contract's lot");

    court.now = Courthouse::second_window_end - Courthouse::tick;
    REQUIRE(court.states(trade) == std::vector{ClaimState::open});
    court.now = Courthouse::second_window_end;
    REQUIRE(court.states(trade) == std::vector{ClaimState::open, ClaimState::closed});
    court.require_key(trade.collect(), trade.return_goods->key);
}

TEST_CASE("First release: a buyer who barters garbage loses its collateral, within the second window") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto trade = court.barter(EncryptedLot(3, {2}));
    if (GENERATE(false, true)) {
        trade = court.barter();
        trade.agree(random_value<StreamKey>());
    }
    court.claim(trade);
    court.require_not_yet(trade.collect_collateral(2), "has not ended");

    SECTION("in time") {
        court.now = Courthouse::second_window_end - Courthouse::tick;
        court.require_award(trade.collect_collateral(2), trade);
        court.now += Courthouse::windows.complaint;
        court.require_award(trade.collect(), trade);
        court.require_award(trade.collect_collateral(2), trade);
        REQUIRE(court.states(trade) == std::vector{ClaimState::open, ClaimState::awarded});
    }
    SECTION("too late, also on a clock that stepped back") {
        court.now = Courthouse::second_window_end;
        court.require_final(trade.collect_collateral(2), "has ended");
        court.now = Courthouse::complaints_end;
        court.require_final(trade.collect_collateral(2), "has ended");
        REQUIRE(court.states(trade) == std::vector{ClaimState::open, ClaimState::closed});
    }
}

TEST_CASE("First release: a barter key that does not open forfeits the collateral") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto trade = court.barter();
    // The key of another contract: opening it here would give it to a seller who has not earned it.
    trade.agreement.value.return_key = court.barter().agreement.value.return_key;
    trade.agreement = sign(trade.setup.signing_key, trade.agreement.value);
    court.claim(trade);
    court.now = Courthouse::complaints_end;
    REQUIRE(court.states(trade) == std::vector{ClaimState::open, ClaimState::awarded});
    court.require_award(trade.collect(), trade);
}

TEST_CASE("First release: a seller cannot spoil the barter key to get the collateral") {
    FirstReleaseCourt court;
    auto trade = court.barter();
    trade.agreement.value.return_key->sealed[0] ^= 1;
    court.require_final(trade.open(), "not signed by the buyer");
}

TEST_CASE("First release: a void barter claim does not get the buyer's key") {
    FirstReleaseCourt court;
    for (;;) {
        FirstReleaseTrade const trade(court.setup(), Courthouse::deadline, EncryptedLot(100, {5}), EncryptedLot());
        if (std::ranges::count(court.missing_after(trade.open()), 5) == 0) {
            court.claim(trade);
            must(court.ask(trade.complain(5)));
            court.now = Courthouse::complaints_end;
            court.require_final(trade.collect(), "void");
            return;
        }
    }
}

TEST_CASE("First release: a claim and its line in the feed are stored together or not at all") {
    FirstReleaseCourt court;
    auto const trade = court.buy(EncryptedLot(1));
    court.missing_after(trade.open());

    SQLite::Database store(court.store_file().string(), SQLite::OPEN_READWRITE);
    store.exec("CREATE TRIGGER full BEFORE INSERT ON feeds BEGIN SELECT RAISE(ABORT, 'the disk is full'); END");
    REQUIRE_THROWS(court.ask(trade.show(0)));
    court.require_final(trade.fetch(), "no claim");

    store.exec("DROP TRIGGER full");
    court.claim(trade);
    REQUIRE(court.states(trade) == std::vector{ClaimState::open});
}

} // namespace quid::test
