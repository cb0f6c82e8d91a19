// Resolve and MakeClaim.
#include "court.hpp"

#include <SQLiteCpp/Database.h>

namespace quid::test {

TEST_CASE("Resolving gives the key and opens the seller's claim, as often as it is asked") {
    Court court(GENERATE(false, true));
    auto const trade = court.buy(EncryptedLot(GENERATE(1U, 23U)));
    court.require_final(trade.fetch(), "no claim");
    court.require_final(trade.confirm(), "no claim");
    court.require_final(trade.collect(), "no claim");

    court.now = Court::offers_end - Court::tick;
    court.resolve(trade);
    REQUIRE(court.states(trade) == States{ClaimState::open});
    // The reply was lost, and the buyer comes back late and without a pass.
    court.now = Court::complaints_end - Court::tick;
    court.require_key(trade.resolve({}), trade.goods.key);
    court.require_key(trade.fetch(), trade.goods.key);
    REQUIRE(court.states(trade) == States{ClaimState::open});
    REQUIRE(court.arbiter->claims() == 1);
}

TEST_CASE("An offer that has ended gives no key, also on a time that steps back") {
    Court court(GENERATE(false, true));
    auto const trade = court.buy();
    if (GENERATE(false, true)) {
        court.missing_after(court.claiming(trade));
    }
    court.now = Court::offers_end;
    court.require_final(court.resolving(trade), "offer has ended");
    REQUIRE(court.states(trade).empty());
    court.now = Court::start;
    court.require_final(court.resolving(trade), "offer has ended");
    court.require_final(trade.fetch(), "no claim");

    court.claim(trade);
    court.resolve(trade);
}

TEST_CASE("Nobody gets a key unless the claim is stored and listed") {
    Court court;
    auto const trade = court.buy();
    SQLite::Database store(court.store_file().string(), SQLite::OPEN_READWRITE);
    store.exec("CREATE TRIGGER full BEFORE INSERT ON feeds BEGIN SELECT RAISE(ABORT, 'the disk is full'); END");
    REQUIRE_THROWS(court.ask(court.resolving(trade)));
    court.require_final(trade.fetch(), "no claim");

    store.exec("DROP TRIGGER full");
    court.resolve(trade);
    REQUIRE(court.states(trade) == States{ClaimState::open});
}

TEST_CASE("A claim needs both signatures, the contract's own coins and their escrows") {
    Court court;
    auto trade = court.buy();
    auto& terms = trade.offer.value.terms;
    bool const by_buyer = GENERATE(false, true);
    auto const require_unopened = [&](std::string_view reason) {
        court.require_final(by_buyer ? DisputeRequest(court.resolving(trade)) : court.claiming(trade), reason);
        REQUIRE_FALSE(court.arbiter->knows(trade.id()));
    };

    SECTION("a request that the other side signed") {
        court.require_final(by_buyer ? DisputeRequest(sign(trade.seller, court.resolving(trade).value))
                                     : sign(trade.setup.signing_key, court.claiming(trade).value),
                            "not signed by the contract's");
        REQUIRE(court.keeper->checks == 0);
    }
    SECTION("an offer that the buyer changed") {
        terms.deadline += Court::tick;
        trade.commitment = Notary().commit(trade.id(), trade.setup, {});
        require_unopened("not signed by the seller");
    }
    SECTION("a contract that the seller changed") {
        terms.deadline += Court::tick;
        trade.offer = sign(trade.seller, trade.offer.value);
        require_unopened("another contract");
        trade.commitment.agreement.value.contract = trade.id();
        require_unopened("not signed by the buyer");
    }
    SECTION("another key under the buyer's signature") {
        trade.offer.value.key = escrow_key(random_value<StreamKey>(), trade.setup.facts.arbiter_key, terms.key_label());
        trade.offer = sign(trade.seller, trade.offer.value);
        require_unopened("another contract");
    }
    SECTION("other coins") {
        trade.setup = court.setup();
        trade.sign_again();
        require_unopened("another setup");
    }
    SECTION("a price that is not the coins'") {
        terms.price -= Credits{1};
        trade.sign_again();
        require_unopened("price");
    }
    SECTION("a lot of no pieces") {
        terms.goods.piece_count = 0;
        trade.sign_again();
        require_unopened("malformed");
    }
    SECTION("a barter with more pieces than can be shown") {
        trade = court.barter(EncryptedLot(), EncryptedLot(max_barter_pieces + 1));
        require_unopened("malformed");
    }
    SECTION("a barter without the pledger's key") {
        trade = court.barter();
        trade.commitment = Notary().commit(trade.id(), trade.setup, {});
        require_unopened("malformed");
    }
    SECTION("the escrows of other coins") {
        trade.commitment.escrows = court.setup().escrows;
        require_unopened("escrow");
    }
    SECTION("no escrows") {
        trade.commitment.escrows = {encode(ecash::EscrowList())};
        require_unopened("escrows do not match");
    }
    SECTION("a huge setup") {
        trade.setup.encoded.bytes.resize(arbiter::max_setup_bytes + 1);
        require_unopened("larger than");
    }
}

TEST_CASE("A buyer cannot get a key by copying its escrow into a contract with itself") {
    Court court;
    auto const real = court.buy();
    auto own = court.buy(real.goods);
    own.offer.value.key = real.offer.value.key;
    own.sign_again();
    court.require_void(court.resolving(own));
    court.require_void(own.fetch());

    auto pledged = court.barter();
    pledged.commitment.agreement = sign(pledged.setup.signing_key, Agreement{pledged.id(), real.offer.value.key});
    court.claim(pledged);
    court.require_award(pledged.collect(), pledged);
}

TEST_CASE("A contract whose key does not open is void") {
    Court court(GENERATE(false, true));
    auto trade = GENERATE(false, true) ? court.buy() : court.barter();
    trade.offer.value.key.sealed[0] ^= 1;
    trade.sign_again();
    court.require_void(GENERATE(false, true) ? DisputeRequest(court.resolving(trade)) : court.claiming(trade));
    for (auto const& request : std::vector<DisputeRequest>{court.resolving(trade), court.claiming(trade), trade.fetch(),
                                                           trade.confirm(), trade.show(0), trade.collect()}) {
        court.require_void(request);
    }
    court.now = Court::second_window_end;
    REQUIRE(court.states(trade) == States{ClaimState::voided});
}

TEST_CASE("A seller's claim exists once its draw is shown, before the deadline") {
    Court court(GENERATE(false, true));
    auto const trade = court.buy(EncryptedLot(GENERATE(23U, 300U)));
    auto const drawn = court.missing_after(court.claiming(trade));
    REQUIRE(std::set(drawn.begin(), drawn.end()).size() == claim_sample_size);
    REQUIRE(court.missing_after(trade.claim({})) == drawn);
    for (auto const position : std::span(drawn).subspan(1)) {
        auto const missing = court.missing_after(trade.show(position));
        REQUIRE(court.missing_after(trade.show(position)) == missing);
    }
    REQUIRE(court.states(trade).empty());
    court.require_final(trade.fetch(), "no claim");
    court.require_final(trade.confirm(), "no claim");

    SECTION("in time") {
        court.now = Court::deadline - Court::tick;
        REQUIRE(court.missing_after(trade.show(drawn.front())).empty());
        court.now = Court::deadline;
        REQUIRE(court.missing_after(court.claiming(trade)).empty());
        court.require_key(trade.fetch(), trade.goods.key);
        REQUIRE(court.states(trade) == States{ClaimState::open});
    }
    SECTION("too late") {
        court.now = Court::deadline;
        court.require_final(trade.show(drawn.front()), "no claim");
        court.require_final(court.claiming(trade), "deadline has passed");
        court.now = Court::start;
        court.require_final(court.claiming(trade), "deadline has passed");
        court.require_final(trade.fetch(), "no claim");
        REQUIRE(court.states(trade).empty());
    }
}

TEST_CASE("A seller cannot pass the draw with garbage, or with pieces of its own choice") {
    Court court;
    auto garbage = court.buy(EncryptedLot(3, {1}));
    court.missing_after(court.claiming(garbage));
    court.missing_after(garbage.show(0));
    court.require_final(garbage.show(1), "does not decrypt");
    auto moved = garbage.show(2);
    moved.header.value.position = 1;
    court.require_final(moved, "not signed");
    moved.header = sign(garbage.seller, moved.header.value);
    court.require_final(moved, "not in the contract's lot");
    garbage.goods.ciphertexts[1].back() ^= 1;
    court.require_final(garbage.show(1), "not in the contract's lot");

    auto const large = court.buy(EncryptedLot(50));
    auto const drawn = court.missing_after(court.claiming(large));
    for (std::uint32_t position = 0; position < 50; ++position) {
        if (std::ranges::count(drawn, position) == 0) {
            REQUIRE(court.missing_after(large.show(position)) == drawn);
        }
    }
    REQUIRE(court.states(large).empty());
}

TEST_CASE("A half-made claim does not keep the buyer from resolving, and keeps its commitment") {
    Court court(GENERATE(false, true));
    auto trade = court.barter();
    court.missing_after(court.claiming(trade));
    court.missing_after(trade.show(0));
    auto const pledged = trade.return_goods->key;
    trade.return_goods->key = random_value<StreamKey>();
    trade.sign_again();
    court.resolve(trade);
    REQUIRE(court.states(trade) == States{ClaimState::open});
    REQUIRE(court.missing_after(trade.collect()) == std::vector<std::uint32_t>{1, 2});
    court.confirm(trade);
    court.require_key(trade.collect(), pledged);

    auto const large = court.buy(EncryptedLot(23));
    court.missing_after(court.claiming(large));
    court.resolve(large);
    REQUIRE(court.missing_after(large.collect()).empty());
}

TEST_CASE("No deadline is too far ahead") {
    Court court;
    DisputedTrade const trade(court.setup(), Court::start + std::chrono::days(400), EncryptedLot());
    GENERATE(false, true) ? court.resolve(trade) : court.claim(trade);
    REQUIRE(court.states(trade).size() == 1);
}

} // namespace quid::test
