#include "court.hpp"

#include "quid/cashlib/arbiter/store.hpp"

#include <thread>

namespace quid::test {

TEST_CASE("First release: a claim exists once all its drawn pieces are shown") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto const pieces = GENERATE(1U, 22U, 23U, 300U);
    auto const trade = court.buy(EncryptedLot(pieces));

    auto const drawn = court.missing_after(trade.open());
    REQUIRE(std::set(drawn.begin(), drawn.end()).size() == std::min<std::size_t>(pieces, claim_sample_size));
    REQUIRE(court.missing_after(trade.open()) == drawn);
    for (auto const position : std::span(drawn).subspan(1)) {
        auto const missing = court.missing_after(trade.show(position));
        REQUIRE(court.missing_after(trade.show(position)) == missing);
    }
    REQUIRE(court.states(trade).empty());
    court.require_final(trade.fetch(), "no claim");

    court.now = Courthouse::deadline - Courthouse::tick;
    REQUIRE(court.missing_after(trade.show(drawn.front())).empty());
    court.require_key(trade.fetch(), trade.goods.key);

    court.now = Courthouse::deadline + Courthouse::tick;
    REQUIRE(court.missing_after(trade.open()).empty());
    REQUIRE(court.missing_after(trade.show(drawn.front())).empty());
    REQUIRE(court.states(trade) == std::vector{ClaimState::open});
    REQUIRE(court.arbiter->claims() == 1);
}

TEST_CASE("First release: the draw reaches every piece, and only the arbiter can foresee it") {
    FirstReleaseCourt court;
    EncryptedLot const goods(44);
    std::set<std::uint32_t> reached;
    for (int i = 0; i < 40; ++i) {
        std::ranges::copy(court.missing_after(court.buy(goods).open()), std::inserter(reached, reached.end()));
    }
    REQUIRE(reached.size() == 44);

    auto const trade = court.buy(goods);
    auto guessed = court.economy.arbiter_secrets;
    guessed.barter = random_value<AgreementSecret>();
    auto store = arbiter::in_memory_store();
    store->set_first_release_cutoff(Courthouse::deadline);
    arbiter::Arbiter other(std::move(store), guessed, court.keeper);
    std::vector<std::uint32_t> const foreseen =
        std::get<ClaimProgress>(must(other.answer(court.now, trade.open()))).missing;
    REQUIRE(foreseen != court.missing_after(trade.open()));
}

TEST_CASE("First release: a claim needs the buyer's own contract, on sound escrows") {
    FirstReleaseCourt court;
    auto trade = court.buy();
    auto& contract = trade.agreement.value.contract;

    SECTION("signed by another than the seller") {
        court.require_final(sign(trade.setup.signing_key, trade.open().value), "not signed by the contract's seller");
        REQUIRE(court.keeper->checks == 0);
    }
    SECTION("a contract that the seller changed") {
        contract.deadline += Courthouse::tick;
        court.require_final(trade.open(), "not signed by the buyer");
    }
    SECTION("a thief who puts in its own key") {
        trade.seller = random_value<SigningKey>();
        contract.seller_key = verifying_key(trade.seller);
        court.require_final(trade.open(), "not signed by the buyer");
    }
    SECTION("another buyer's coins") {
        trade.setup = court.setup();
        court.require_final(trade.open(), "another setup");
        REQUIRE(court.keeper->checks == 0);
    }
    SECTION("a price below the coins") {
        contract.price -= Credits{1};
        trade.agreement = sign(trade.setup.signing_key, trade.agreement.value);
        court.require_final(trade.open(), "price");
    }
    SECTION("a lot of no pieces, which would need no showing") {
        contract.goods.piece_count = 0;
        trade.agreement = sign(trade.setup.signing_key, trade.agreement.value);
        court.require_final(trade.open(), "malformed");
    }
    SECTION("a forged escrow") {
        trade = {court.setup(Courthouse::windows, false), Courthouse::deadline, EncryptedLot()};
        court.require_final(trade.open(), "escrow");
    }
    SECTION("windows that would never end") {
        trade = {court.setup({Courthouse::windows.claim, std::chrono::days(31)}), Courthouse::deadline, EncryptedLot()};
        court.require_final(trade.open(), "windows");
    }
    SECTION("a huge setup") {
        trade.setup.encoded.bytes.resize(arbiter::max_setup_bytes + 1);
        court.require_final(trade.open(), "larger than");
    }
    court.require_not_yet(trade.show(0), "open it first");
}

TEST_CASE("First release: deadlines are taken up to the cut-off, and none by a new store") {
    FirstReleaseCourt court;
    FirstReleaseTrade const trade(court.setup(), Courthouse::first_release_cutoff, EncryptedLot());
    court.claim(trade);
    REQUIRE(court.states(trade) == States{ClaimState::open});

    FirstReleaseTrade const later(court.setup(), Courthouse::first_release_cutoff + Courthouse::tick, EncryptedLot());
    arbiter::Arbiter founded_later(arbiter::in_memory_store(), court.economy.arbiter_secrets, court.keeper);
    for (auto const& answer : {court.ask(later.open()), founded_later.answer(court.now, court.buy().open())}) {
        require_refused(answer, "upgrade Quid");
        REQUIRE(answer.error().kind == ErrorKind::incompatible);
    }
    REQUIRE_FALSE(court.arbiter->knows(later.id()));
}

TEST_CASE("First release: a seller cannot pass the draw without the goods") {
    FirstReleaseCourt court(GENERATE(false, true));

    SECTION("garbage") {
        auto const trade = court.buy(EncryptedLot(3, {1}));
        court.missing_after(trade.open());
        court.missing_after(trade.show(0));
        court.missing_after(trade.show(2));
        court.require_final(trade.show(1), "does not decrypt");
        court.require_final(trade.fetch(), "no claim");
        court.now = Courthouse::second_window_end;
        court.require_final(trade.collect(), "no claim");
        REQUIRE(court.states(trade).empty());
    }
    SECTION("a wrong key, changed afterwards") {
        auto const trade = court.buy();
        auto request = trade.open().value;
        request.key = random_value<StreamKey>();
        court.missing_after(sign(trade.seller, request));
        court.require_final(trade.show(0), "does not decrypt");
        court.require_final(trade.open(), "another key");
    }
    SECTION("pieces of its own choice") {
        auto const trade = court.buy(EncryptedLot(23));
        auto const drawn = court.missing_after(trade.open());
        std::uint32_t other = 0;
        while (std::ranges::count(drawn, other) > 0) {
            ++other;
        }
        court.require_final(trade.show(other), "not drawn");
    }
    SECTION("a good piece in the place of a bad one") {
        auto const trade = court.buy(EncryptedLot(3, {1}));
        court.missing_after(trade.open());
        auto request = trade.show(0).value;
        request.evidence.position = 1;
        court.require_final(sign(trade.seller, request), "not in the contract's lot");
    }
    SECTION("a piece mended after the contract") {
        auto trade = court.buy(EncryptedLot(3, {1}));
        court.missing_after(trade.open());
        trade.goods.ciphertexts[1].back() ^= 1;
        court.require_final(trade.show(1), "not in the contract's lot");
    }
    SECTION("a piece shown by someone else") {
        auto const trade = court.buy();
        court.missing_after(trade.open());
        court.require_final(sign(trade.setup.signing_key, trade.show(0).value), "not signed by the contract's seller");
    }
}

TEST_CASE("First release: a late claim never exists, and its key is never given out") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto const trade = court.buy(EncryptedLot(1));
    if (GENERATE(false, true)) {
        court.missing_after(trade.open());
        court.now = Courthouse::deadline;
        court.require_final(trade.show(0), "deadline has passed");
    }
    court.now = Courthouse::deadline;
    court.require_final(trade.open(), "deadline has passed");
    court.require_final(trade.fetch(), "no claim");
    REQUIRE(court.states(trade).empty());
    REQUIRE_FALSE(must(arbiter::open_store(court.store_file()))->find_first_release(trade.id()));
}

TEST_CASE("First release: a feed dated at the deadline is final, even if the clock steps back") {
    FirstReleaseCourt court(GENERATE(false, true));
    auto const begun = court.buy(EncryptedLot(1));
    court.missing_after(begun.open());
    court.now = Courthouse::deadline;
    REQUIRE(court.states(begun).empty());

    court.now = Courthouse::start;
    court.require_final(begun.open(), "deadline has passed");
    REQUIRE_FALSE(court.ask(begun.show(0)));
    court.require_final(court.buy().open(), "deadline has passed");
    REQUIRE(court.states(begun).empty());
    REQUIRE(court.feed_date == Courthouse::deadline);
}

TEST_CASE("First release: a claim that races the feed is either in it or refused") {
    FirstReleaseCourt court;
    for (int round = 0; round < 40; ++round) {
        FirstReleaseTrade const trade(court.setup(), court.now + Courthouse::windows.claim,
                                      EncryptedLot(1, {}, 1U << 16));
        court.missing_after(trade.open());
        auto const deadline = trade.agreement.value.contract.deadline;
        auto const last_piece = trade.show(0);

        bool accepted = false;
        std::thread seller(
            [&] { accepted = court.arbiter->answer(deadline - Courthouse::tick, last_piece).has_value(); });
        std::this_thread::sleep_for(std::chrono::microseconds(50 * round));
        court.now = deadline;
        auto const states = court.states(trade);
        seller.join();
        REQUIRE(accepted == !states.empty());
    }
}

TEST_CASE("First release: a flood of half-made claims is bounded, and keeps no honest seller out") {
    FirstReleaseCourt court(false, {.half_made_of_first_release = 4});
    auto const made = court.buy();
    court.claim(made);
    auto const idle = court.buy(EncryptedLot(100));
    auto const drawn = court.missing_after(idle.open());
    auto const busy = court.buy(EncryptedLot(22));
    court.missing_after(busy.open());

    std::vector<ContractId> flood;
    for (std::uint32_t position = 0; position < 22; ++position) {
        court.now += Courthouse::tick;
        auto const junk = court.buy();
        court.missing_after(junk.open());
        flood.push_back(junk.id());
        court.missing_after(busy.show(position));
    }
    auto const store = must(arbiter::open_store(court.store_file()));
    REQUIRE(std::ranges::count_if(flood, [&](auto const& id) { return store->find_first_release(id).has_value(); }) ==
            3);
    court.require_key(made.fetch(), made.goods.key);
    court.require_key(busy.fetch(), busy.goods.key);

    court.require_not_yet(idle.show(drawn.front()), "open it first");
    REQUIRE(court.missing_after(idle.open()) == drawn);
}

} // namespace quid::test
