#include "quid/base/random.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/tests/support/catch.hpp"

#include "one_lot.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE_METHOD(OneLot, "a buyer pays nothing to a seller who cheats it of the lot, and gets it elsewhere at once") {
    std::string reason = "does not decrypt";
    SECTION("garbage") {
        seller.spoils = [](PieceIndex) { return true; };
    }
    SECTION("one spoiled piece") {
        seller.spoils = [](PieceIndex piece) { return position(piece) == 7; };
    }
    SECTION("no key, and an escrowed one that does not open") {
        seller.filter_messages = withhold<Reveal>;
        seller.spoils_escrow = [](EscrowedKey& key) { key.sealed[0] ^= 1U; };
        reason = "key that it escrowed";
    }
    trade();
    require_banned(buyer, seller, reason);
    CHECK_FALSE(bazaar.are_connected(buyer, seller));
    CHECK(buyer.market().disputes().empty());

    bazaar.connect(buyer, bazaar.add(0).seeding());
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }, 2s));
    // The void frees the coins, long before the deadline.
    bazaar.run_for(1min);
    require_at_rest(bazaar, buyer);
    bazaar.close();
    CHECK(seller.total() == 0);
    CHECK(buyer.total() == 68);
}

TEST_CASE("one spoiled piece that the arbiter's sample missed voids the claim") {
    // The draw finds the piece one time in twenty.
    for (int attempt = 0; attempt < 8; ++attempt) {
        OneLot deal({.pieces = 512, .piece_bytes = 64});
        deal.seller.spoils = [](PieceIndex piece) { return position(piece) == 77; };
        // It is away until the seller has claimed.
        deal.seller.filter_messages = tamper<Reveal>([&](Reveal const&) { deal.buyer.is_frozen = true; });
        deal.trade();
        deal.bazaar.pipes.back().is_open = false;
        deal.bazaar.run_for(10min);
        bool const is_claimed = deal.bazaar.arbiter->claims() == 1;
        deal.buyer.is_frozen = false;
        deal.bazaar.close();
        CHECK(deal.buyer.total() == 100);
        CHECK(deal.seller.total() == 0);
        require_at_rest(deal.bazaar, deal.buyer);
        if (is_claimed) {
            return;
        }
    }
    FAIL("no claim passed the sample");
}

TEST_CASE_METHOD(OneLot,
                 "a seller who does not give the key that it escrowed is paid once, and the buyer gets the lot") {
    std::vector<DisputeRequest> requests;
    seller.filter_requests = buyer.filter_requests = [&](DisputeRequest const& request) {
        requests.push_back(request);
        return true;
    };
    bool const lies = GENERATE(true, false);
    seller.filter_messages =
        lies ? tamper<Reveal>([](Reveal& reveal) { reveal.key = random_value<StreamKey>(); }) : withhold<Reveal>;
    trade();
    CHECK(buyer.is_complete());
    CHECK(buyer.bans.size() == (lies ? 1 : 0));
    bazaar.run_for(1min);
    CHECK(seller.total() == 32);
    for (auto const& request : requests) {
        std::ignore = bazaar.ask_arbiter(request);
    }
    CHECK(bazaar.arbiter->claims() == 1);
    bazaar.close();
    CHECK(buyer.total() == 68);
    CHECK(seller.total() == 32);
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(OneLot, "a seller who was paid and collects an award as well gets nothing more") {
    std::vector<ExchangeRecord> kept;
    seller.filter_messages = [&](Message const& message) {
        kept = std::holds_alternative<quid::Offer>(message) ? seller.store().records() : kept;
        return withhold<Receipt>(message);
    };
    trade();
    REQUIRE(seller.total() == 32);
    seller.market().resume(bazaar.now(), kept, {}, {});
    bazaar.close();
    CHECK(seller.told("The arbiter has paid") == 1);
    CHECK(seller.total() == 32);
    CHECK(buyer.total() == 68);
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(OneLot, "a void gives back no coins that were endorsed") {
    seller.spoils_escrow = [](EscrowedKey& key) { key.sealed[0] ^= 1U; };
    seller.filter_messages = withhold<Receipt>;
    // The seller waits with its deposit, in the hope that the buyer spends the coins again.
    seller.wallet.intercept = [](ByteView) -> Result<Bytes> { return fail_for_now("later"); };
    trade();
    bazaar.run_for(2min);
    REQUIRE(bazaar.arbiter->claims() == 1);
    CHECK(buyer.is_complete());
    CHECK(buyer.total() == 68);
    seller.wallet.intercept = nullptr;
    bazaar.close();
    CHECK(seller.total() == 32);
    require_at_rest(bazaar, buyer);
}

TEST_CASE("the arbiter pays a seller whose buyer takes the key and does not pay") {
    auto const crypto = GENERATE(Crypto::real, Crypto::modelled);
    OneLot deal({.pieces = 32, .crypto = crypto});
    auto& [bazaar, seller, buyer] = deal;
    std::optional<PurchaseRecord> record;
    Bytes ciphertext;
    auto const endorses_wrongly = GENERATE(true, false);
    buyer.filter_requests = omit_all;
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
    deal.trade();
    bazaar.pipes.back().is_open = false;
    bazaar.run_for(7min);
    if (endorses_wrongly) {
        require_banned(seller, buyer, "paid wrongly");
    } else {
        CHECK(seller.bans.empty());
    }
    REQUIRE(seller.market().disputes().size() == 1);
    CHECK(seller.market().disputes()[0].stage == p2p::DisputeStatus::Stage::awaiting_award);

    // False complaints: a piece that is right, and one that was changed to be wrong.
    auto piece = record->goods->manifest.evidence(0, to_bytes(ByteView(ciphertext).first(1024)));
    for (int forged = 0; forged < 2; ++forged, piece.ciphertext[0] ^= 1U) {
        CHECK_FALSE(
            deal.bazaar.ask_arbiter(Evidence::sign(real_primitives(), record->signing_key, record->id(),
                                                   EvidenceKind::complaint, record->terms().goods.hash_kind, piece)));
    }
    buyer.crash();
    bazaar.close();
    CHECK(seller.total() == 32);
    CHECK(buyer.total() == 68);
    require_at_rest(bazaar, seller);
}

TEST_CASE("a buyer who takes the offer to the arbiter behind the seller's back owes its coins") {
    auto const [pieces, crypto] = GENERATE(std::pair(22, Crypto::real), std::pair(23, Crypto::modelled));
    OneLot deal({.pieces = static_cast<std::size_t>(pieces), .crypto = crypto});
    auto& [bazaar, seller, buyer] = deal;
    buyer.filter_messages = withhold<Commitment>;
    buyer.filter_requests = omit<Confirm>;
    deal.trade();
    REQUIRE(buyer.is_complete());
    buyer.crash();
    // The seller has only its own offer, and may restart too.
    seller.crash();
    seller.start();
    bazaar.run_for(1min);
    // A lot of which every piece can be shown is awarded at once.
    CHECK(seller.total() == (pieces == 22 ? 22 : 0));
    bazaar.close();
    CHECK(seller.total() == pieces);
    require_at_rest(bazaar, seller);
}

TEST_CASE_METHOD(OneLot, "an order that is never signed gives the arbiter's key nothing to open") {
    Bytes before_signing;
    std::optional<Commitment> commitment;
    buyer.filter_messages = [&](Message const& message) {
        if (auto const* const signature = std::get_if<Commitment>(&message)) {
            commitment = *signature;
        } else if (!commitment) {
            std::ranges::copy(encode(message), std::back_inserter(before_signing));
        }
        return true;
    };
    trade();
    auto const escrows = must(decode<ecash::EscrowList>(commitment.value().escrows));
    REQUIRE_FALSE(escrows.empty());
    for (auto const& escrow : escrows) {
        CHECK(std::ranges::search(before_signing, escrow.bytes).empty());
    }
}

TEST_CASE_METHOD(OneLot, "a seller gives no ciphertext for a bad order") {
    using Case = std::pair<std::function<void(Order&)>, std::string>;
    auto const [change, reason] = GENERATE(
        Case{[](Order& order) { order.pieces.back() = PieceIndex{32}; }, "make no lot"},
        Case{[](Order& order) { order.pieces.back() = order.pieces.front(); }, "make no lot"},
        Case{[](Order& order) { order.pieces.clear(); }, "make no lot"},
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

TEST_CASE_METHOD(OneLot, "a seller gives no key for a bad signature or bad escrows") {
    using Case = std::pair<std::function<void(Commitment&, SigningKey const&)>, std::string>;
    auto const [change, reason] =
        GENERATE(Case{[](Commitment& sent, SigningKey const&) {
                          sent.agreement = sign(random_value<SigningKey>(), sent.agreement.value);
                      },
                      "not signed by the buyer"},
                 Case{[](Commitment& sent, SigningKey const& key) {
                          sent.agreement = sign(key, Agreement{sent.agreement.value.contract, EscrowedKey()});
                      },
                      "malformed"},
                 Case{[](Commitment& sent, SigningKey const&) { sent.escrows.bytes.back() ^= 1U; }, "not valid"},
                 Case{[](Commitment& sent, SigningKey const&) { sent.escrows = {encode(ecash::EscrowList())}; },
                      "do not match"});
    buyer.filter_messages = tamper<Commitment>([&, edit = change](Commitment& commitment) {
        edit(commitment, std::get<PurchaseRecord>(buyer.store().records().at(0)).signing_key);
    });
    seller.filter_messages = tamper<Reveal>([](Reveal const&) { FAIL("the key was revealed"); });
    trade();
    require_banned(seller, buyer, reason);
}

TEST_CASE_METHOD(OneLot, "a buyer signs only an offer that is its own, and blames nobody for another") {
    using Change = std::function<void(ContractTerms&)>;
    auto const change = GENERATE(Change([](ContractTerms& terms) { terms.price += Credits{1}; }),
                                 Change([](ContractTerms& terms) { terms.goods.root.bytes[0] ^= 1U; }),
                                 Change([](ContractTerms& terms) { terms.goods.piece_count -= 1; }),
                                 Change([](ContractTerms& terms) { terms.setup.bytes[0] ^= 1U; }),
                                 Change([](ContractTerms& terms) { terms.return_goods = terms.goods; }),
                                 Change([](ContractTerms& terms) { terms.deadline -= 151s; }),
                                 Change([](ContractTerms& terms) { terms.deadline += 16min; }));
    seller.filter_messages = tamper<quid::Offer>([&](quid::Offer& offer) {
        auto const key = random_value<SigningKey>();
        offer.contract.value.terms.seller_key = verifying_key(key);
        change(offer.contract.value.terms);
        offer.contract = sign(key, offer.contract.value);
    });
    buyer.filter_messages = tamper<Commitment>([](Commitment const&) { FAIL("it signed"); });
    trade();
    CHECK(buyer.told("cancelled an order") > 0);
    CHECK(buyer.bans.empty());
    CHECK(seller.bans.empty());
    bazaar.pipes.back().is_open = false;
    bazaar.run_for(2s);
    require_at_rest(bazaar, buyer);
}

TEST_CASE_METHOD(OneLot, "an offer that the arbiter would not take is not signed") {
    seller.filter_messages = tamper<quid::Offer>([](quid::Offer& offer) { offer.contract.value.key.sealed[0] ^= 1U; });
    buyer.filter_messages = tamper<Commitment>([](Commitment const&) { FAIL("it signed"); });
    trade();
    require_banned(buyer, seller, "not signed by the seller");
    require_at_rest(bazaar, buyer);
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

TEST_CASE("a lot that lives on the remainder of an unsigned one gets no offer") {
    Bazaar bazaar({.pieces = 256});
    auto& seller = bazaar.add(0);
    seller.terms.price = Price::standard;
    auto& buyer = bazaar.add(100).start();
    bool const cancels = GENERATE(true, false);
    buyer.filter_messages = [&](Message& message) {
        if (std::holds_alternative<Commitment>(message) && cancels) {
            message = Cancellation{OrderId{1}};
        }
        return withhold<Commitment>(message);
    };
    int free_orders = 0;
    seller.filter_messages = [&](Message const& message) {
        auto const* const offer = std::get_if<quid::Offer>(&message);
        CHECK((offer == nullptr || offer->contract.value.terms.price > Credits{}));
        free_orders += std::holds_alternative<Acceptance>(message) || std::holds_alternative<Refusal>(message) ? 1 : 0;
        return true;
    };
    bazaar.connect(buyer, seller.seeding());
    bazaar.run_for(5s);
    CHECK(free_orders > 1);
    CHECK(buyer.pieces.none());
    CHECK(seller.bans.empty());
}

TEST_CASE("an offer takes from the remainder even if it is never signed, and the shortfall is no offence") {
    Bazaar bazaar({.pieces = 64, .piece_bytes = 64 << 10});
    auto& seller = bazaar.add(0);
    auto& buyer = bazaar.add(100);
    seller.terms = buyer.terms = {.price = Price::standard};
    buyer.tied_up_cap.per_peer = 256 << 10;
    auto& pipe = bazaar.connect(seller.seeding(), buyer.start());
    int lots = 0;
    pipe.garbles_lots = [&](Bytes& lot) { lot[0] ^= static_cast<std::uint8_t>(++lots == 2); };
    int shortfalls = 0;
    seller.filter_messages = tamper<Refusal>(
        [&](Refusal const& refusal) { shortfalls += refusal.reason == RefusalReason::shortfall ? 1 : 0; });
    REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }, 2min));
    CHECK(shortfalls > 0);
    CHECK(seller.bans.empty());
    CHECK(buyer.bans.empty());
    bazaar.close();
    CHECK(seller.total() == 5);
}

TEST_CASE_METHOD(OneLot, "a buyer takes no lot from a seller whose acceptance is bad") {
    using Case = std::pair<std::function<void(Acceptance&)>, std::string>;
    auto const [change, reason] =
        GENERATE(Case{[](Acceptance& acceptance) { acceptance.arbiter_time += 1h; }, ""},
                 Case{[](Acceptance& acceptance) { acceptance.in_return = {PieceIndex{3}}; }, ""},
                 Case{[](Acceptance& acceptance) { acceptance.in_return = {PieceIndex{32}}; }, "make no lot"});
    seller.filter_messages = tamper<Acceptance>(change);
    trade();
    CHECK(buyer.pieces.none());
    if (reason.empty()) {
        CHECK(buyer.bans.empty());
    } else {
        require_banned(buyer, seller, reason);
    }
    bazaar.close();
    require_at_rest(bazaar, buyer);
}

TEST_CASE("a seller that gives no keys gets few contracts, and small ones, also if it comes back") {
    Bazaar bazaar({.pieces = 4096});
    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(5000).start();
    seller.filter_messages = withhold<Reveal>;
    buyer.filter_requests = omit_all;
    for (int visit = 0; visit < 2; ++visit) {
        seller.address = fmt::format("address {}", visit);
        auto& pipe = bazaar.connect(buyer, seller);
        bazaar.run_for(4s);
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
        auto const* const offer = std::get_if<quid::Offer>(&message);
        return (acceptance == nullptr || acceptance->order == OrderId{1}) &&
               (offer == nullptr || offer->order == OrderId{1});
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
        buyer.filter_requests = omit_all;
        bazaar.connect(buyer, seller);
        bazaar.run_for(std::chrono::seconds(9));
        CHECK(seller.store().records().size() == 12);
        buyer.crash();
        bazaar.run_for(10min);
        CHECK(bazaar.arbiter->claims() == 1);
        bazaar.close();
        require_at_rest(bazaar, seller);
    }
}

TEST_CASE("a double spender with an empty account costs a seller no more than its cap, and is banned and revoked") {
    Bazaar bazaar({.pieces = 512});
    auto& cheat = bazaar.add(256);
    auto& twin = bazaar.add(bazaar.economy.add_copy(cheat.wallet));
    auto& first = bazaar.add(0).seeding();
    auto& second = bazaar.add(0);
    second.sold_cap.per_peer = 128 << 10;
    second.seeding();
    twin.start();
    bazaar.run_for(std::chrono::seconds(1));
    // An honest wallet would learn from the bank that it is a copy. A changed one needs no visit to pay.
    twin.wallet.intercept = [](ByteView) -> Result<Bytes> { return fail_for_now("not listening"); };
    auto const books = must(bank::BankStore::open(bazaar.economy.bank_place));
    auto machine = books->machines().find({bank::AccountNumber{1}}).value();
    machine.last_visit.reset();
    books->machines().save(machine);
    cheat.start();
    bazaar.run_for(std::chrono::seconds(1));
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
