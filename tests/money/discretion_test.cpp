// What a wallet's requests tell the bank, and what a bad answer to one of them leaves working.
#include "quid/tests/market/market.hpp"

namespace quid::test {

TEST_CASE_METHOD(ModelMarket, "a payment's date does not tell which reading of the feed was its seller's") {
    auto const start = now;
    for (auto const late : {61s, 599s}) {
        now = start + late;
        buyer.settle();
        seller.settle();
        REQUIRE(must(decode<ecash::Setup>(offer(buyer, seller, 1).setup.encoded)).coins.at(0).coin.terms.date == start);
    }
    Cheat cheat(*this, buyer);
    auto const exact = cheat.offer(cheat.free_coin(1), seller, [&](auto& terms) { terms.date = now; });
    require_refused(seller->check_setup(exact.setup.encoded, exact.id, exact.book), "another date");
}

TEST_CASE_METHOD(ModelMarket, "a deposit does not list its coins in the order in which they were paid") {
    std::vector<ecash::Ticket> paid;
    paid.reserve(12);
    for (int coin = 0; coin < 12; ++coin) {
        paid.push_back(must(decode<wallet::Book>(pay(buyer, seller, 1).book)).tickets.front());
    }
    std::vector<ecash::Ticket> deposited;
    seller.intercept = [&](ByteView request) {
        for (auto const& payment : order_in<bank::Deposit>(request).value_or(bank::Deposit{}).payments) {
            deposited.push_back(payment.coin.coin.terms.ticket);
        }
        return bank->answer(now, request);
    };
    seller.settle();
    REQUIRE(std::ranges::is_permutation(deposited, paid));
    REQUIRE(deposited != paid);
}

TEST_CASE_METHOD(ModelMarket, "visits and unnamed reads keep neither a time nor an order") {
    std::set<Instant> visits;
    std::set<Instant> reads;
    std::string order;
    buyer.intercept = [&](ByteView request) {
        if (order_in<bank::Visit>(request)) {
            visits.insert(now);
            order += 'v';
        } else if (std::holds_alternative<bank::ParametersRequest>(must(decode<bank::Request>(request)))) {
            reads.insert(now);
            order += 'r';
        }
        return bank->answer(now, request);
    };
    for (auto const end = now + 20min; now < end;) {
        now = buyer->maintain(now);
    }
    REQUIRE(visits.size() >= 20);
    REQUIRE(std::ranges::none_of(visits, [&](Instant visit) { return reads.contains(visit); }));

    std::set<std::string> orders_when_asked;
    for (int refresh = 0; refresh < 20; ++refresh) {
        order.clear();
        buyer.settle();
        orders_when_asked.insert(order);
    }
    REQUIRE(orders_when_asked == std::set<std::string>{"rv", "vr"});
}

TEST_CASE_METHOD(ModelMarket, "a bank that denies a withdrawal and then lists it sees no coin come back") {
    bool has_denied = false;
    buyer.intercept = [&](ByteView request) {
        CHECK_FALSE(order_in<bank::Return>(request));
        auto reply = bank->answer(now, request);
        bool const denies = order_in<bank::Withdrawal>(request) && !std::exchange(has_denied, true);
        return denies ? encode(bank::Reply(bank::Refusal::out_of_turn)) : reply;
    };
    must(bank->grant(now, number_of(buyer), Credits{1000}));
    buyer.settle();
    REQUIRE_THAT(buyer->ledger_report(now).fault.value().what, Catch::Contains("refused a withdrawal"));
    REQUIRE(buyer->status().held == Credits{});
    require_conserved(*this, {&buyer, &seller});
}

TEST_CASE_METHOD(ModelMarket, "a bank that refuses every withdrawal is not asked without a pause") {
    int asked = 0;
    buyer.intercept = [&](ByteView request) {
        bool const refuses = order_in<bank::Withdrawal>(request).has_value();
        asked += refuses ? 1 : 0;
        return refuses ? encode(bank::Reply(bank::Refusal::out_of_turn)) : bank->answer(now, request);
    };
    must(bank->grant(now, number_of(buyer), Credits{1000}));
    buyer.settle();
    REQUIRE(asked == 2);
}

TEST_CASE_METHOD(ModelMarket, "a member is told if the bank stops its payments by dating its visits back") {
    buyer.intercept = [&](ByteView request) {
        return with_lie(*this, bank->answer(now, request), [](bank::Slip& slip) { slip.time -= 15min; });
    };
    now += 1h;
    buyer.settle();
    seller.settle();
    REQUIRE(try_offer(buyer, seller, 1).error() == Shortage::bank_unreachable);
    REQUIRE_THAT(buyer->status().bank_problem, Catch::Contains("later dates"));
    buyer.intercept = {};
    buyer.settle();
    pay(buyer, seller, 1);
    REQUIRE(buyer->status().bank_problem.empty());
}

TEST_CASE_METHOD(ModelMarket, "a bad answer to a withdrawal leaves the feeds, trade and a restore working") {
    bool const is_lost = GENERATE(true, false);
    auto const spoil = [&](ByteView request) -> Result<Bytes> {
        auto reply = bank->answer(now, request);
        if (order_in<bank::Withdrawal>(request)) {
            return is_lost ? fail_for_now("timed out") : Result<Bytes>(with_lie(*this, reply, [](auto& slip) {
                slip.outcome.purse->bytes.back() ^= 1U;
            }));
        }
        return reply;
    };
    buyer.intercept = spoil;
    must(bank->grant(now, number_of(buyer), Credits{5000}));
    buyer.settle();
    std::ignore = try_offer(buyer, seller, 4096);
    buyer.restart();
    now += 1h;
    buyer.settle();
    seller.settle();
    REQUIRE_FALSE(buyer->status().bank_problem.empty());
    REQUIRE(total(buyer) == 6000);
    REQUIRE(lines_of(buyer, LineKind::restored) == 0);
    REQUIRE_FALSE(buyer->ledger_report(now).fault);

    pay(buyer, seller, 21);
    seller.settle();
    pay(seller, buyer, 5);
    buyer.settle();
    REQUIRE(buyer->balance().undeposited == Credits{});

    Credits spoilt{};
    auto& fresh = add_wallet();
    fresh.intercept = [&](ByteView request) {
        auto reply = must(decode<bank::Reply>(bank->answer(now, request)));
        if (auto* const page = std::get_if<bank::PursesPage>(&reply); page && page->size() < bank::max_batch) {
            page->back().answer.bytes.back() ^= 1U;
            spoilt = page->back().withdrawal.shape.value();
        }
        return encode(reply);
    };
    must(fresh->restore(now, invite(0), must(buyer->recovery_phrase())));
    fresh.settle();
    REQUIRE_FALSE(fresh->status().recovering);
    REQUIRE(total(fresh) == 6000 - 16 - count(spoilt));
    REQUIRE(fresh->ledger_report(now).fault);
}

} // namespace quid::test
