// A bank that has its real keys, and finds reasons not to pay for coins.
#include "audited.hpp"

namespace quid::test {
namespace {

using bank::Verdict;
using Catch::Matchers::Contains;

struct Stingy : Audited {
    /// The bank books nothing of an order of this kind, and gives each coin the same verdict.
    template <class Order>
    void withhold(Purser& member, Verdict verdict) {
        auto const owner = std::make_shared<Cheat>(*this, member);
        member.intercept = [=, this](ByteView request) {
            auto const order = order_in<Order>(request);
            if (!order) {
                return bank->answer(now, request);
            }
            return with_lie(*this, encode(owner->order(bank::StatementRequest{})), [&](bank::Slip& slip) {
                slip.order = bank::digest_of(*order);
                slip.outcome.receipts.assign(wallet::count_coins(*order), {verdict, Credits{}});
                slip.outcome.evidence.resize(slip.outcome.receipts.size());
            });
        };
    }
};

} // namespace

TEST_CASE_METHOD(Stingy, "a deposit that is refused or cut without proof is the bank's fault, and never the buyer's") {
    auto& stranger = add_member(0);
    auto const coins = hidden_coins(stranger);
    Cheat const other(*this, stranger);
    auto const unrelated = other.payment(coins[0], other).coin;
    using Evidence = std::optional<community::Redemption>;
    auto const try_lie = [&](Verdict verdict, std::function<Evidence(ecash::EndorsedCoin)> const& evidence) {
        auto& victim = add_member(0);
        lie_to<bank::Deposit>(victim, [=](bank::Deposit const& deposit, bank::Slip& slip) {
            slip.outcome.receipts[0] = {verdict, Credits{}};
            slip.outcome.evidence[0] = evidence(deposit.payments[0].coin);
        });
        pay(buyer, victim, 1);
        auto const fault = require_fault(victim, "refused or cut a deposit");
        CHECK(victim->standing().double_spent.empty());
        CHECK(victim->standing().undeposited.empty());
        CHECK_THAT(must(weigh(fault)), Contains("showed no reason"));
    };
    for (auto const verdict : {Verdict::accepted, Verdict::invalid, Verdict::double_spent, Verdict::returned_before,
                               Verdict::spent_before}) {
        INFO("without evidence: " << static_cast<int>(verdict));
        try_lie(verdict, [](auto const&) { return Evidence(); });
    }
    try_lie(Verdict::double_spent, [&](auto const&) { return Evidence(unrelated); });
    try_lie(Verdict::double_spent, [](auto const& itself) { return itself; });
    auto const stub_of = [&](ecash::EndorsedCoin const& coin) {
        return scheme.stub_of(coin, must(community::open_coin(scheme, other.keys.charter, coin))).value();
    };
    try_lie(Verdict::double_spent, stub_of);
    try_lie(Verdict::double_spent, [&](auto const&) { return stub_of(unrelated); });
    try_lie(Verdict::double_spent, [&](ecash::EndorsedCoin const& coin) {
        auto redirected = stub_of(coin);
        redirected.opened.payee.bytes[0] ^= 1U;
        return redirected;
    });
    try_lie(Verdict::double_spent, [](ecash::EndorsedCoin redirected) {
        redirected.coin.terms.ticket.bytes[0] ^= 1U;
        return redirected;
    });
    // A wallet that waited for these parameters would never deposit again.
    try_lie(Verdict::double_spent, [](ecash::EndorsedCoin from_the_future) {
        from_the_future.coin.terms.parameters_version = 1000;
        return from_the_future;
    });
    try_lie(Verdict::double_spent, [&](auto const&) { return other.returned(coins[0]); });
    try_lie(Verdict::double_spent, [&](ecash::EndorsedCoin const& coin) {
        auto forged = other.returned(coins[0]);
        forged.terms.serial = must(community::open_coin(scheme, other.keys.charter, coin)).serial;
        forged.terms.shape = coin.coin.terms.shape;
        forged.terms.date -= 1h;
        return forged;
    });
}

TEST_CASE_METHOD(Stingy, "an accusation that is paid in full, or a slip with no receipts, is a fault too") {
    bool const has_receipts = GENERATE(true, false);
    lie_to<bank::Deposit>(seller, [&](bank::Deposit const&, bank::Slip& slip) {
        slip.outcome.receipts[0].verdict = Verdict::double_spent;
        slip.outcome.receipts.resize(has_receipts ? slip.outcome.receipts.size() : 0);
    });
    pay(buyer, seller, 1);
    must(weigh(require_fault(seller, has_receipts ? "shows no reason" : "other coins than it was given")));
    CHECK(seller->standing().double_spent.empty());
}

TEST_CASE_METHOD(Stingy, "a real double spend is laid on the buyer, also under parameters that are new") {
    auto& accomplice = add_member(0);
    auto const coin = Cheat(*this, buyer).free_coin(1);
    auto const twice = pay(buyer, seller, 1);
    must(bank->amend(settings));
    accomplice.settle();
    Cheat const fence(*this, accomplice);
    REQUIRE(fence.deposit(Cheat(*this, buyer).payment(coin, fence, [](auto& terms) { terms.parameters_version = 2; }))
                .verdict == Verdict::accepted);
    require_sound(seller, 1);
    CHECK(seller->standing().double_spent.size() == 1);
    CHECK(seller->standing().double_spent.contains(id_of(twice.setup.encoded)));
}

TEST_CASE_METHOD(Stingy, "a return that is refused without its payment is the bank's fault") {
    auto const coins = hidden_coins(seller);
    Cheat const other(*this, seller);
    auto& restored = restore(buyer);
    auto verdict = Verdict::spent_before;
    std::function<std::optional<community::Redemption>(ecash::ReturnedCoin const&)> evidence = [](auto const&) {
        return std::nullopt;
    };
    SECTION("spent before") {}
    SECTION("with a payment of another coin") {
        evidence = [&](auto const&) { return other.payment(coins[0], other).coin; };
    }
    SECTION("with the stub of another coin, as it is or under this serial") {
        evidence = [&, is_moved = GENERATE(false, true)](ecash::ReturnedCoin const& coin) {
            auto const paid = other.payment(coins[0], other).coin;
            auto stub = scheme.stub_of(paid, must(community::open_coin(scheme, other.keys.charter, paid))).value();
            stub.shape = is_moved ? coin.terms.shape : stub.shape;
            stub.opened.serial = is_moved ? coin.terms.serial : stub.opened.serial;
            return stub;
        };
    }
    SECTION("with the return itself") {
        evidence = [](auto const& itself) { return itself; };
    }
    SECTION("accepted and unpaid") {
        verdict = Verdict::accepted;
    }
    lie_to<bank::Return>(restored, [&](bank::Return const& returned, bank::Slip& slip) {
        slip.outcome.receipts.back() = {verdict, Credits{}};
        slip.outcome.evidence.back() = evidence(returned.coins.back());
    });
    CHECK_THAT(must(weigh(require_fault(restored, "refused or cut a return"))), Contains("showed no reason"));
}

TEST_CASE_METHOD(Stingy, "a bank cannot take returned coins by having them dated too late") {
    auto& restored = restore(buyer);
    withhold<bank::Return>(restored, Verdict::spent_before);
    restored.intercept = [&, inner = restored.intercept](ByteView request) {
        return with_lie(*this, must(inner(request)),
                        [&](bank::Slip& slip) { slip.time += order_in<bank::Visit>(request) ? 2h : 0h; });
    };
    require_fault(restored, "refused or cut a return");
}

TEST_CASE_METHOD(Stingy, "a return that was refused as spent is no evidence for a charge") {
    Cheat payer(*this, buyer);
    Cheat const payee(*this, seller);
    auto const payment = payer.payment(payer.free_coin(1), payee);
    auto const serial = must(scheme.open_coin({}, payment.coin)).serial;
    auto& restored = restore(buyer);
    std::optional<ecash::ReturnedCoin> refused;
    restored.intercept = [&](ByteView request) {
        for (auto const& coin : order_in<bank::Return>(request).value_or(bank::Return{}).coins) {
            if (coin.terms.serial == serial) {
                refused = coin;
                payee.deposit(payment);
            }
        }
        return bank->answer(now, request);
    };
    require_sound(restored, 1);

    auto account = *books->account(number_of(restored));
    account.balance -= Credits{1};
    account.charged += Credits{1};
    books->save(account);
    restored.intercept = [&](ByteView request) {
        return order_in<bank::ChargesRequest>(request)
                   ? encode(bank::Reply(bank::ChargesPage{{refused.value(), payment.coin}}))
                   : with_lie(*this, bank->answer(now, request), [](bank::Slip& slip) { slip.charges = 1; });
    };
    require_fault(restored, "charged this account 1 more");
}

TEST_CASE_METHOD(Stingy, "a kept coin that is said to be paid must show in the statement") {
    withhold<bank::Deposit>(seller, Verdict::key_exhausted);
    pay(buyer, seller, 1);
    seller.settle();
    bank->close_period(now);
    withhold<bank::Deposit>(seller, Verdict::accepted);
    seller.intercept = [&, inner = seller.intercept](ByteView request) {
        return with_lie(*this, must(inner(request)), [](bank::Slip& slip) {
            std::ranges::fill(slip.outcome.receipts, bank::Receipt{Verdict::accepted, Credits{1}});
        });
    };
    std::ignore = audit(seller);
    require_fault(seller, "this wallet's history leaves 7");
}

TEST_CASE_METHOD(Stingy, "one grant does not pay for two deposits of kept coins") {
    withhold<bank::Deposit>(seller, Verdict::key_exhausted);
    for (int deposit = 0; deposit < 2; ++deposit) {
        pay(buyer, seller, 2);
        seller.settle();
    }
    auto const granted = GENERATE(2, 4);
    must(bank->grant(now, number_of(seller), Credits{granted}));
    bank->close_period(now);
    CHECK(audit(seller).fault.has_value() == (granted == 2));
}

TEST_CASE_METHOD(Stingy, "coins cannot be withheld past a row that shows room for them") {
    auto* victim = &seller;
    auto const withhold_deposit = [&](Verdict verdict) {
        withhold<bank::Deposit>(seller, verdict);
        pay(buyer, seller, 1);
    };
    SECTION("a deposit as over the key's cap") {
        withhold_deposit(Verdict::key_exhausted);
    }
    SECTION("a deposit until later") {
        withhold_deposit(Verdict::later);
    }
    SECTION("a deposit first as one and then as the other") {
        withhold_deposit(Verdict::key_exhausted);
        seller.settle();
        withhold<bank::Deposit>(seller, Verdict::later);
    }
    SECTION("a return") {
        victim = &restore(buyer);
        withhold<bank::Return>(*victim, GENERATE(Verdict::key_exhausted, Verdict::invalid));
    }
    require_sound(*victim, 1);
    victim->restart();
    bank->close_period(now);
    audit(*victim);
    now += 11min;
    auto fault = require_fault(*victim, "though row 2 shows room");
    CHECK((*victim)->standing().double_spent.empty());
    CHECK_THAT(must(weigh(fault)), Contains("though row 2 shows room"));

    // Neither a row from before the coins nor one answer alone proves anything.
    auto too_early = fault;
    too_early.evidence = {books->row(1)->head()};
    require_refused(weigh(too_early), "shows no fault");
    fault.slips[0] = fault.slips[1];
    require_refused(weigh(fault), "shows no fault");
}

TEST_CASE_METHOD(Stingy, "coins that are withheld and then paid are no fault") {
    withhold<bank::Deposit>(seller, GENERATE(Verdict::key_exhausted, Verdict::later));
    pay(buyer, seller, 1);
    seller.settle();
    bank->close_period(now);
    seller.intercept = {};
    now += 11min;
    require_sound(seller, 2);
    require_conserved(*this, {&buyer, &seller});
    CHECK(total(seller) == 7);
    int requests = 0;
    count_requests(seller, requests);
    seller->audit(now, wallet::AuditEffort::if_news);
    CHECK(requests == 0);
}

TEST_CASE_METHOD(Stingy, "a kept coin is paid by a grant of its value, and by no less") {
    auto const granted = GENERATE(1, 2);
    withhold<bank::Deposit>(seller, Verdict::key_exhausted);
    pay(buyer, seller, 2);
    seller.settle();
    must(bank->grant(now, number_of(seller), Credits{granted}));
    bank->close_period(now);
    CHECK(audit(seller).fault.has_value() == (granted == 1));
}

TEST_CASE_METHOD(Stingy, "a key that really is exhausted is no fault") {
    // Coins that were signed off the books have used up all room.
    auto const key = ecash::id_of(bank->parameters().bank_keys.back());
    pay(buyer, seller, 1);
    auto& thief = add_member(0);
    auto const room = books->room_under(key);
    books->add_serial(scheme.random<ecash::Serial>(), {key, 1, room});
    books->feed(community::FeedName::serials).append(encode(community::SerialEntry{{}, key, room}));
    auto account = *books->account(number_of(thief));
    account.balance += room;
    books->save(account);
    seller.settle();
    REQUIRE(seller->status().kept == Credits{1});
    bank->close_period(now);
    require_sound(seller, 2);
}

TEST_CASE_METHOD(Stingy, "a quota that is not used up is no excuse") {
    auto& restored = restore(buyer);
    SECTION("for putting off a return") {
        withhold<bank::Return>(restored, Verdict::later);
        must(weigh(require_fault(restored, "refused or cut a return")));
    }
    SECTION("even if only that answer says so") {
        withhold<bank::Return>(restored, Verdict::later);
        restored.intercept = [&, inner = restored.intercept](ByteView request) {
            return with_lie(*this, must(inner(request)), [](bank::Slip& slip) {
                slip.leeway.coins_today = slip.outcome.receipts.empty() ? slip.leeway.coins_today : 0;
            });
        };
        require_fault(restored, "daily quota");
    }
    SECTION("nor can the bank say that it is") {
        lie_to<bank::Visit>(restored, [](bank::Visit const&, bank::Slip& slip) { slip.leeway.coins_today = 0; });
        require_fault(restored, "daily quota");
    }
}

TEST_CASE_METHOD(Stingy, "a depositor that is over its quota is shown why") {
    auto& owner = add_member(0);
    auto const coins = hidden_coins(owner);
    Cheat const payer(*this, owner);
    Cheat const payee(*this, seller);
    payee.deposit(payer.payment(coins[0], payee));
    payer.give_back(payer.returned(coins[1]));
    auto account = *books->account(number_of(seller));
    account.usage.known_serials = bank::daily_known_serials;
    books->save(account);

    bank::Deposit const deposit{{payer.payment(coins[0], payee), payer.payment(coins[1], payee)}};
    wallet::AnsweredOrder const answer{deposit, std::get<Signed<bank::Slip>>(payee.order(deposit))};
    CHECK(answer.slip.value.outcome.receipts ==
          bank::Receipts{{Verdict::later, Credits{}}, {Verdict::returned_before, Credits{1}}});
    CHECK_FALSE(answer.slip.value.outcome.evidence[1]);
    CHECK(wallet::judge_receipts(scheme, public_charter(), answer, now)[0].finding == wallet::Finding::in_order);
}

TEST_CASE_METHOD(Stingy, "a member cannot frame an honest bank") {
    auto const coins = hidden_coins(buyer);
    Cheat const payer(*this, buyer);
    Cheat const framer(*this, seller);
    auto const shown = [&](Cheat const& member, bank::MemberRequest::Order const& order) {
        return wallet::Exhibit{encode(std::get<Signed<bank::Slip>>(member.order(order))), encode(order)};
    };
    auto spoilt = payer.payment(coins[0], framer);
    spoilt.coin.coin.terms.date += 1s;
    auto const to_another = payer.payment(coins[0], payer);
    auto const as_return = payer.payment(coins[0], framer, [](auto& terms) { terms.is_return = true; });
    auto const postdated = payer.returned(coins[1], [](auto& terms) { terms.date += 24h; });
    auto const refused = shown(framer, bank::Deposit{{spoilt, to_another, as_return}});
    require_refused(weigh({.slips = {refused}}), "shows no fault");

    bank::Return const too_late{false, {postdated}};
    auto const before = shown(payer, too_late);
    auto const head = books->row(bank->close_period(now).number)->head();
    require_refused(weigh({.evidence = {head}, .slips = {before, shown(payer, too_late)}}), "shows no fault");

    bank::MemberRequest::Order const good = bank::Deposit{{payer.payment(coins[2], framer)}};
    require_refused(weigh({.slips = {{refused.slip, encode(good)}}}), "another order");
    auto forged = must(decode<Signed<bank::Slip>>(shown(framer, good).slip));
    forged.value.outcome.receipts[0].paid = {};
    require_refused(weigh({.slips = {{encode(forged), encode(good)}}}), "has not signed");
    auto forked = head;
    forked.value.row.bytes[0] ^= 1U;
    require_refused(weigh({.evidence = {head, forked}}), "has not signed");
    // The slips of two accounts say nothing of each other.
    require_refused(
        weigh({.slips = {shown(payer, bank::StatementRequest{}), shown(framer, bank::Visit{{.restores = 1}})}}),
        "shows no fault");
}

} // namespace quid::test
