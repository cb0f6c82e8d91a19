#include "quid/base/random.hpp"
#include "quid/tests/support/catch.hpp"

#include "one_lot.hpp"

namespace quid::test {
namespace {

TEST_CASE_METHOD(OneLot, "a buyer pays nothing to a seller who cheats it of the lot") {
    std::string reason = "does not decrypt";
    SECTION("garbage") {
        seller.spoils = [](PieceIndex) { return true; };
    }
    SECTION("no key, and no claim") {
        seller.filter_messages = withhold<Reveal>;
        seller.filter_requests = [](DisputeRequest const&) { return false; };
        reason = "withheld the key";
    }
    SECTION("a wrong key, and a claim after the deadline") {
        seller.filter_messages = tamper<Reveal>([](Reveal& reveal) { reveal.key.bytes[0] ^= 1U; });
        seller.filter_requests = [&, late = bazaar.now() + Bazaar::windows.claim +
                                            std::chrono::seconds(5)](auto const&) { return bazaar.now() > late; };
    }
    trade();
    require_banned(buyer, seller, reason);
    CHECK_FALSE(bazaar.are_connected(buyer, seller));
    CHECK(buyer.swarm().status().waiting == p2p::WaitReason::pieces_in_dispute);
    CHECK(buyer.market().disputes().size() == 1);

    // The pieces are not bought again while the contract could still be claimed.
    auto& honest = bazaar.add(0).seeding();
    bazaar.connect(buyer, honest);
    bazaar.run_for(std::chrono::seconds(15));
    CHECK(buyer.pieces.none());
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }));
    bazaar.close();
    CHECK(seller.total() == 0);
    CHECK(buyer.total() == 68);
    CHECK(bazaar.arbiter->claims() == 0);
    require_at_rest(bazaar, buyer);
}

TEST_CASE("one spoiled piece that the arbiter's sample missed voids the claim") {
    // The draw finds the piece one time in twenty.
    for (int attempt = 0; attempt < 8; ++attempt) {
        OneLot deal({.pieces = 512, .piece_bytes = 64});
        deal.seller.spoils = [](PieceIndex piece) { return position(piece) == 77; };
        deal.trade();
        deal.bazaar.close();
        CHECK(deal.buyer.total() == 100);
        CHECK(deal.seller.total() == 0);
        require_at_rest(deal.bazaar, deal.buyer);
        if (deal.bazaar.arbiter->claims() == 1) {
            return;
        }
    }
    FAIL("no claim passed the sample");
}

TEST_CASE_METHOD(OneLot, "a seller who claims instead of giving the key is paid once, and the buyer gets the lot") {
    std::vector<DisputeRequest> requests;
    seller.filter_requests = [&](DisputeRequest const& request) {
        requests.push_back(request);
        return true;
    };
    SECTION("withheld") {
        seller.filter_messages = withhold<Reveal>;
    }
    SECTION("wrong") {
        seller.filter_messages = tamper<Reveal>([](Reveal& reveal) { reveal.key = random_value<StreamKey>(); });
    }
    trade();
    bazaar.close();
    for (auto const& request : requests) {
        std::ignore = bazaar.arbiter->answer(bazaar.now(), request);
    }
    bazaar.close();
    CHECK(buyer.is_complete());
    CHECK(buyer.total() == 68);
    CHECK(seller.total() == 32);
    CHECK(bazaar.arbiter->claims() == 1);
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(OneLot, "a seller who was paid and claims as well gets nothing more") {
    seller.filter_messages = withhold<Receipt>;
    std::vector<ExchangeRecord> kept;
    buyer.filter_messages = tamper<Payment>([&](Payment const&) { kept = seller.store().records(); });
    bazaar.connect(buyer, seller);
    REQUIRE(bazaar.run_until([&] { return seller.total() == 32 && seller.wallet->standing().undeposited.empty(); }));
    seller.market().resume(bazaar.now(), kept, {});
    bazaar.run_for(std::chrono::seconds(15));
    bazaar.close();
    CHECK(bazaar.arbiter->claims() == 1);
    CHECK(seller.total() == 32);
    CHECK(buyer.total() == 68);
    require_at_rest(bazaar, buyer);
}

TEST_CASE("the arbiter pays a seller whose buyer takes the key and does not pay") {
    auto const crypto = GENERATE(Crypto::real, Crypto::modelled);
    OneLot deal({.pieces = 32, .crypto = crypto});
    auto& [bazaar, seller, buyer] = deal;
    std::optional<PurchaseRecord> record;
    Bytes ciphertext;
    auto const endorses_wrongly = GENERATE(true, false);
    buyer.filter_messages = [&](Message& message) {
        auto* const payment = std::get_if<Payment>(&message);
        if (payment != nullptr) {
            record = std::get<PurchaseRecord>(deal.buyer.store().records().at(0));
            std::get<Endorsements>(payment->value).bytes.back() ^= 1U;
        } else if (std::holds_alternative<Commitment>(message)) {
            ciphertext = deal.buyer.spools.begin()->second;
        }
        return payment == nullptr || endorses_wrongly;
    };
    auto manifest = std::optional<Manifest>();
    seller.filter_messages = tamper<Reveal>(
        [&](Reveal const&) { manifest = std::get<SaleRecord>(deal.seller.store().records().at(0)).goods; });
    deal.trade();
    require_banned(seller, buyer, endorses_wrongly ? "paid wrongly" : "did not pay");
    REQUIRE(seller.market().disputes().size() == 1);
    CHECK(seller.market().disputes()[0].stage == p2p::DisputeStatus::Stage::awaiting_award);

    // False complaints: a piece that is right, and one that was changed to be wrong.
    auto evidence = manifest->evidence(0, to_bytes(ByteView(ciphertext).first(1024)));
    auto const id = record->agreement.value.contract.id();
    CHECK_FALSE(bazaar.arbiter->answer(bazaar.now(), sign(record->signing_key, Complaint{id, evidence})));
    evidence.ciphertext[0] ^= 1U;
    CHECK_FALSE(bazaar.arbiter->answer(bazaar.now(), sign(record->signing_key, Complaint{id, evidence})));

    bazaar.close();
    CHECK(seller.total() == 32);
    CHECK(buyer.total() == 68);
    require_at_rest(bazaar, seller);
}

TEST_CASE_METHOD(OneLot, "a seller gives no ciphertext for a bad order") {
    using Case = std::pair<std::function<void(Order&)>, std::string>;
    auto const [change, reason] = GENERATE(
        Case{[](Order& order) { order.pieces.back() = PieceIndex{32}; }, "did not offer"},
        Case{[](Order& order) { order.pieces.back() = order.pieces.front(); }, "did not offer"},
        Case{[](Order& order) { order.pieces.clear(); }, "did not offer"},
        Case{[](Order& order) { order.funding->book_number += 100; }, "ticket"},
        Case{[](Order& order) { order.funding->book_number += 1; }, "not valid"},
        Case{[](Order& order) { order.funding->setup.bytes.pop_back(); }, "not valid"},
        Case{[](Order& order) { order.id = OrderId{0}; }, "floods"},
        Case{[](Order& order) { order.rate = Price{count(order.rate) * 2}, order.price += order.price; },
             "do not add up"},
        Case{[](Order& order) { order.rate = Price{1}; }, ""}, Case{[](Order& order) { order.price = Credits{0}; }, ""},
        Case{[](Order& order) { order.funding.reset(); }, ""});
    buyer.filter_messages = tamper<Order>(change);
    trade();
    CHECK(buyer.ciphertext_received == 0);
    if (!reason.empty()) {
        require_banned(seller, buyer, reason);
    }
}

TEST_CASE_METHOD(OneLot, "a seller gives no key for a bad contract") {
    using Case = std::pair<std::function<void(Contract&)>, std::string>;
    auto const [change, reason] =
        GENERATE(Case{[](Contract& contract) { contract.price -= Credits{1}; }, "not for what was sent"},
                 Case{[](Contract& contract) { contract.goods.root.bytes[0] ^= 1U; }, "not for what was sent"},
                 Case{[](Contract& contract) { contract.goods.piece_count -= 1; }, "not for what was sent"},
                 Case{[](Contract& contract) { contract.setup.bytes[0] ^= 1U; }, "not for what was sent"},
                 Case{[](Contract& contract) { contract.deadline -= Bazaar::windows.claim * 3 / 4; }, "deadline"},
                 Case{[](Contract& contract) { contract.deadline += Bazaar::windows.claim; }, "deadline"},
                 Case{nullptr, "not signed by the buyer"});
    buyer.filter_messages = tamper<Commitment>([&, edit = change](Commitment& commitment) {
        auto agreement = commitment.agreement.value;
        auto key = random_value<SigningKey>();
        if (edit) {
            edit(agreement.contract);
            key = std::get<PurchaseRecord>(buyer.store().records().at(0)).signing_key;
        }
        commitment.agreement = sign(key, agreement);
    });
    seller.filter_messages = tamper<Reveal>([](Reveal const&) { FAIL("the key was revealed"); });
    trade();
    require_banned(seller, buyer, reason);
}

TEST_CASE_METHOD(OneLot, "a setup that is sent twice gets its sender banned") {
    auto& pipe = bazaar.connect(buyer, seller);
    buyer.filter_messages = tamper<Order>([&](Order& order) {
        pipe.inject(order);
        order.id = OrderId{99};
    });
    bazaar.run_for(std::chrono::seconds(5));
    require_banned(seller, buyer, "ticket twice");
}

TEST_CASE("a lot that lives on the remainder of an unsigned one gets no key") {
    Bazaar bazaar({.pieces = 256});
    auto& seller = bazaar.add(0);
    seller.terms.price = Price::standard;
    auto& buyer = bazaar.add(100).start();
    buyer.filter_messages = [](Message& message) {
        auto const* const commitment = std::get_if<Commitment>(&message);
        return commitment == nullptr || commitment->agreement.value.contract.price == Credits{};
    };
    bazaar.connect(buyer, seller.seeding());
    bazaar.run_for(std::chrono::seconds(5));
    CHECK(buyer.ciphertext_received > 0);
    CHECK(buyer.pieces.none());
    require_banned(seller, buyer, "do not cover");
}

TEST_CASE_METHOD(OneLot, "a buyer signs nothing with a seller whose acceptance is bad") {
    using Case = std::pair<std::function<void(Acceptance&)>, std::string>;
    auto const [change, reason] =
        GENERATE(Case{[](Acceptance& acceptance) { acceptance.seller_clock += std::chrono::hours(1); }, "clock"},
                 Case{[](Acceptance& acceptance) { acceptance.in_return = {PieceIndex{3}}; }, "did not offer"});
    seller.filter_messages = tamper<Acceptance>(change);
    trade();
    require_banned(buyer, seller, reason);
    require_at_rest(bazaar, buyer);
}

TEST_CASE("a seller that gives no keys gets few contracts, and small ones, also if it comes back") {
    Bazaar bazaar({.pieces = 4096});
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(5000).start();
    seller.filter_messages = withhold<Reveal>;
    for (int visit = 0; visit < 2; ++visit) {
        auto& pipe = bazaar.connect(buyer, seller);
        bazaar.run_for(std::chrono::seconds(4));
        pipe.is_open = false;
        CHECK(buyer.store().records().size() == 8);
        CHECK(buyer.ciphertext_received <= 8 * (128 << 10));
    }
}

TEST_CASE("a seller that leaves after each first lot cannot live on the rounding") {
    Bazaar bazaar({.pieces = 256, .piece_bytes = 64 << 10});
    auto& seller = bazaar.add(0);
    auto& buyer = bazaar.add(1000);
    seller.terms = buyer.terms = {.price = Price::standard};
    seller.seeding();
    buyer.start();
    seller.filter_messages = [](Message const& message) {
        auto const* const acceptance = std::get_if<Acceptance>(&message);
        return acceptance == nullptr || acceptance->order == OrderId{1};
    };
    for (int visit = 0; visit < 40 && !buyer.is_complete(); ++visit) {
        auto& pipe = bazaar.connect(buyer, seller);
        bazaar.run_for(std::chrono::seconds(1));
        pipe.is_open = false;
    }
    CHECK(buyer.is_complete());
    CHECK(buyer.total() >= 1000 - 16 - 9);
}

TEST_CASE("a stranger gets little before it signs, and few lots before it pays") {
    Bazaar bazaar({.pieces = 160, .piece_bytes = 64 << 10});
    auto& seller = bazaar.add(0);
    seller.terms.price = Price{1};
    seller.seeding();
    auto& buyer = bazaar.add(100);
    // It keeps the buyer's lots small.
    buyer.tied_up_cap.per_peer = 128 << 10;
    buyer.start();
    SECTION("a large first order waits") {
        buyer.filter_messages = tamper<Order>([](Order& order) {
            order.pieces.clear();
            p2p::for_each_piece(~p2p::PieceSet(160), [&](PieceIndex piece) { order.pieces.push_back(piece); });
        });
        bazaar.connect(buyer, seller);
        bazaar.run_for(std::chrono::seconds(3));
        CHECK(buyer.ciphertext_received == 0);
        CHECK(seller.bans.empty());
    }
    SECTION("unpaid lots stop, and only those with coins are claimed") {
        buyer.filter_messages = withhold<Payment>;
        bazaar.connect(buyer, seller);
        bazaar.run_for(std::chrono::seconds(9));
        CHECK(seller.store().records().size() == 12);
        bazaar.close();
        CHECK(bazaar.arbiter->claims() == 1);
        require_at_rest(bazaar, seller);
    }
}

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

TEST_CASE_METHOD(Swap, "the arbiter hands over a barter key that was withheld or wrong, and no money moves") {
    SECTION("withheld") {
        buyer.filter_messages = withhold<Payment>;
    }
    SECTION("wrong") {
        buyer.filter_messages = tamper<Payment>([](Payment& payment) { payment.value = random_value<StreamKey>(); });
    }
    trade();
    CHECK(seller.bans.contains(buyer.name));
    CHECK(seller.pieces.count() > 8);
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

TEST_CASE("barters in flight never exceed the collateral") {
    Bazaar bazaar({.pieces = 256});
    auto& buyer = bazaar.add(2).holding(0, 128).start();
    auto& seller = bazaar.add(0).holding(128, 256).start();
    buyer.filter_messages = withhold<Payment>;
    bazaar.connect(buyer, seller);
    bazaar.run_for(std::chrono::seconds(8));
    CHECK(buyer.ciphertext_received == 2 << 10);
}

TEST_CASE("a double spender with an empty account costs a seller no more than its cap, and is banned and revoked") {
    Bazaar bazaar({.pieces = 512});
    auto& cheat = bazaar.add(256);
    auto& twin = bazaar.add(bazaar.economy.add_copy(cheat.wallet));
    auto& first = bazaar.add(0).seeding();
    auto& second = bazaar.add(0);
    second.sold_cap.per_peer = 128 << 10;
    second.seeding();
    cheat.start();
    twin.start();
    bazaar.run_for(std::chrono::seconds(1));
    // An honest wallet would learn from the bank's feed that it is a copy.
    twin.wallet.intercept = [](ByteView) -> Result<Bytes> { return fail_for_now("not listening"); };
    bazaar.connect(cheat, first);
    REQUIRE(bazaar.run_until([&] { return first.total() == 256 && first.wallet->standing().undeposited.empty(); }));

    bazaar.connect(twin, second);
    bazaar.run_for(std::chrono::seconds(20));
    require_banned(second, twin, "already spent");
    auto const taken = twin.pieces.count();
    CHECK(taken > 0);
    CHECK(taken <= 128);
    CHECK(bazaar.economy.bank->accounts().at(0).frozen);

    bazaar.connect(twin, first);
    bazaar.run_for(std::chrono::seconds(20));
    CHECK(twin.pieces.count() == taken);
    bazaar.close();
    require_at_rest(bazaar, second);
}

} // namespace
} // namespace quid::test
