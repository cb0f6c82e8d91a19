// When promised coins become free again, and when they must not.
#include "quid/tests/market/market.hpp"

namespace quid::test {
namespace {

struct Promised : ModelMarket {
    OfferedSetup made = offer(buyer, seller, 8);
    SetupId id = made.setup.facts.id;

    [[nodiscard]] bool is_promised() {
        buyer.settle();
        require_history_adds_up(buyer);
        return buyer->standing().promised.contains(id);
    }
};

} // namespace

TEST_CASE_METHOD(Promised, "a setup that signed nothing is free once it is closed, and pays no more") {
    pass_windows();
    REQUIRE(is_promised());
    buyer->close_setup(now, id);
    REQUIRE(buyer->balance().promised == Credits{});
    require_refused(buyer->spend(now, id), "no longer promised");
    require_refused(buyer->bind_contract(id, {}, now), "closed");
    REQUIRE(total(buyer) == 1000);
}

TEST_CASE_METHOD(Promised, "a setup that signed a contract waits for the arbiter's feed to pass its deadline") {
    sign_contract(buyer, made);
    buyer->close_setup(now, id);
    require_refused(buyer->bind_contract(id, {}, now), "closed");
    now += settings.windows.claim;
    REQUIRE(buyer->promises().at(0).ends == now);
    REQUIRE(buyer->standing().promises_end == now);
    REQUIRE(is_promised());
    REQUIRE(lines_of(buyer, LineKind::hold) == 8);
    now += 1ms;

    SECTION("our own clock is not enough") {
        arbiter_down = true;
        REQUIRE(is_promised());
        REQUIRE(buyer->status().arbiter_problem == "cannot reach the arbiter");
        arbiter_down = false;
    }
    SECTION("nor is a feed that somebody else signed") {
        arbiter_feed = [&](ByteView) {
            return encode(
                community::FeedPage{{}, sign(SigningKey{}, community::FeedHead{community::FeedName::claims, {}, now})});
        };
        REQUIRE(is_promised());
        arbiter_feed = {};
    }
    SECTION("the bank's feed is read too") {
        bank_down = true;
        REQUIRE(is_promised());
        bank_down = false;
    }
    REQUIRE_FALSE(is_promised());
    REQUIRE(lines_of(buyer, LineKind::hold_ended) == 8);
    require_refused(buyer->spend(now, id), "no longer promised");
    REQUIRE(total(buyer) == 1000);
}

TEST_CASE_METHOD(Promised, "an open claim keeps coins promised, and its end decides") {
    auto const contract = sign_contract(buyer, made);
    buyer->close_setup(now, id);
    REQUIRE_FALSE(buyer->claim_news(contract).state);
    publish(contract, ClaimState::open);
    pass_windows();
    REQUIRE(is_promised());
    REQUIRE(buyer->claim_news(contract).state == ClaimState::open);
    REQUIRE(buyer->claim_news(contract).as_of == now);

    auto const end = GENERATE(ClaimState::voided, ClaimState::closed, ClaimState::awarded);
    publish(contract, end);
    REQUIRE_FALSE(is_promised());
    REQUIRE(total(buyer) == (end == ClaimState::awarded ? 992 : 1000));
}

TEST_CASE_METHOD(Promised, "a void frees coins before the deadline, unless they were endorsed") {
    auto const contract = sign_contract(buyer, made);
    bool const is_endorsed = GENERATE(false, true);
    if (is_endorsed) {
        must(buyer->spend(now, id));
    }
    publish(contract, ClaimState::voided);
    // The purchase is still running.
    REQUIRE(is_promised() == !is_endorsed);
    buyer->close_setup(now, id);
    REQUIRE_FALSE(is_promised());
    REQUIRE(buyer->spend(now, id).has_value() == is_endorsed);
    REQUIRE(total(buyer) == (is_endorsed ? 992 : 1000));
}

TEST_CASE_METHOD(Promised, "a hold of the first release keeps its length, even after a void") {
    auto const contract = sign_contract(buyer, made);
    auto const end = now + settings.windows.claim + 2 * settings.windows.complaint;
    auto const kind = GENERATE(TradeKind::buy, TradeKind::barter);
    buyer.restart([&] {
        auto const store = must(wallet::WalletStore::open(buyer.file));
        auto setup = store->setup(id).value();
        setup.memo.kind = kind;
        setup.wait = 2 * settings.windows.complaint;
        setup.ends = end;
        store->save(setup);
    });
    publish(contract, ClaimState::voided);
    now = end;
    REQUIRE(is_promised());
    now += 1ms;
    REQUIRE_FALSE(is_promised());
}

TEST_CASE_METHOD(ModelMarket, "collateral is free as soon as it is closed, also with a claim open") {
    auto const made = offer(buyer, seller, 16, TradeKind::barter);
    publish(sign_contract(buyer, made), ClaimState::open);
    pass_windows();
    buyer.settle();
    REQUIRE(buyer->balance().promised == Credits{16});
    SECTION("by its session") {
        buyer->close_setup(now, made.setup.facts.id);
    }
    SECTION("by a restart") {
        buyer.restart();
        buyer.settle();
    }
    REQUIRE(buyer->balance().promised == Credits{});
    REQUIRE(lines_of(buyer, LineKind::hold_ended) == 16);
    REQUIRE(total(buyer) == 1000);
}

TEST_CASE_METHOD(ModelMarket, "collateral that is awarded pays once") {
    auto const made = offer(buyer, seller, 16, TradeKind::barter);
    REQUIRE(lines_of(buyer, LineKind::hold) == 16);
    auto const first = sign_contract(buyer, made);
    auto const second = sign_contract(buyer, made);

    publish(first, ClaimState::awarded);
    publish(second, ClaimState::awarded);
    buyer.settle();
    REQUIRE(total(buyer) == 984);
    require_refused(buyer->bind_contract(made.setup.facts.id, {}, now), "closed");
}

TEST_CASE_METHOD(Promised, "spent is final, also after a restart") {
    sign_contract(buyer, made);
    auto const endorsements = must(buyer->spend(now, id));
    buyer->close_setup(now, id);
    buyer.restart();
    REQUIRE(must(buyer->spend(now, id)).bytes == endorsements.bytes);
    pass_windows();
    REQUIRE_FALSE(is_promised());
    REQUIRE(total(buyer) == 992);
}

TEST_CASE_METHOD(Promised, "after a start, nothing is offered, endorsed or freed before the bank's feed is read") {
    auto const signed_one = offer(buyer, seller, 4);
    sign_contract(buyer, signed_one);
    buyer.restart();
    require_refused(buyer->bind_contract(id, {}, now), "closed");
    REQUIRE(buyer->spend(now, signed_one.setup.facts.id).error().is_transient());
    REQUIRE(buyer->issue_tickets({}, Credits{1}, 0).error().is_transient());
    REQUIRE(buyer->make_setup(now, made.id.session, made.book, Credits{1}, {}).error() == Shortage::preparing);
    bank_down = true;
    REQUIRE(is_promised());
    REQUIRE(try_offer(buyer, seller, 1).error() == Shortage::bank_unreachable);

    bank_down = false;
    REQUIRE_FALSE(is_promised());
    must(buyer->spend(now, signed_one.setup.facts.id));
}

TEST_CASE_METHOD(Promised,
                 "an award that reaches the bank first does not make the wallet take itself for an old copy") {
    auto const contract = sign_contract(buyer, made);
    publish(contract, ClaimState::awarded);
    must(seller->receive(now, made.setup.encoded, made.id, award(made), made.memo));
    seller.settle();
    arbiter_down = true;
    REQUIRE(is_promised());
    arbiter_down = false;
    // Only the bank is due.
    now += 1s;
    buyer->maintain(now);
    REQUIRE(lines_of(buyer, LineKind::dispute_paid) == -8);
    REQUIRE(buyer->status().held == Credits{});
    require_conserved(*this, {&buyer, &seller});
}

} // namespace quid::test
