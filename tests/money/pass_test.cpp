// How wallets get passes from the bank, show them and check them.
#include "gate.hpp"

#include "quid/tests/cash_fixtures/bank_key.hpp"

namespace quid::test {

TEST_CASE_METHOD(RealGate, "a member's pass admits it to one session, and a false one is its own fault") {
    REQUIRE(buyer->standing().pass_day == day_in(0));
    auto const shown = shown_by(buyer);
    must(seller->check_pass(now, shown, session));
    REQUIRE(kind_of(seller->check_pass(now, shown, {})) == ErrorKind::peer_fault);

    auto renamed = shown;
    renamed.pseudonym = shown_by(seller).pseudonym;
    REQUIRE(kind_of(seller->check_pass(now, renamed, session)) == ErrorKind::peer_fault);

    auto const for_arbiter = must(buyer->show_pass(now, PassScope::buyer_at_arbiter, session, {}));
    REQUIRE(kind_of(seller->check_pass(now, for_arbiter, session)) == ErrorKind::peer_fault);
    auto const charter = Cheat(*this, seller).keys.charter;
    must(community::check_pass(scheme, charter, for_arbiter, PassScope::buyer_at_arbiter, session));
    REQUIRE_FALSE(community::check_pass(scheme, charter, for_arbiter, PassScope::seller_at_arbiter, session));

    auto unknown = shown;
    unknown.key = {};
    REQUIRE(kind_of(seller->check_pass(now, unknown, session)) == ErrorKind::try_again);
    REQUIRE(kind_of(community::check_pass(scheme, charter, unknown, PassScope::peer, session)) == ErrorKind::try_again);

    // Its bank has the same key.
    Economy other;
    other.now = now;
    REQUIRE(kind_of(other.add_member(0)->check_pass(now, shown, session)) == ErrorKind::peer_fault);
}

TEST_CASE_METHOD(RealGate, "the empty purse that a pass amounts to buys nothing") {
    Cheat cheat(*this, buyer);
    Cheat const payee(*this, seller);
    auto const empty = [](ecash::CoinTerms& terms) { terms.shape.size = terms.index = 0; };
    auto const coin = cheat.free_coin(8);
    require_refused(cheat.keys.charter.key_for(cheat.payment(coin, payee, empty).coin.coin.terms), "past the end");
    REQUIRE(is_refusal(cheat.order(cheat.withdrawal(0, 8)), bank::Refusal::invalid));
    auto parameters = bank->parameters();
    parameters.purse_sizes = {0, 1};
    REQUIRE_FALSE(parameters.check());
}

TEST_CASE_METHOD(RealGate, "a restored wallet has a pass after one round, with the same pseudonym") {
    auto const rows = rows_of_passes();
    auto& heir = add_wallet();
    REQUIRE(kind_of(heir->show_pass(now, PassScope::peer, session, {})) == ErrorKind::try_again);
    REQUIRE(kind_of(heir->check_pass(now, shown_by(buyer), session)) == ErrorKind::try_again);
    must(heir->restore(now, must(buyer->community_link()), must(buyer->recovery_phrase())));
    heir->maintain(now);
    REQUIRE(is_admitted(heir));
    REQUIRE(shown_by(heir).pseudonym == shown_by(buyer).pseudonym);
    REQUIRE(rows_of_passes() == rows);
}

TEST_CASE_METHOD(Gate, "a new member withdraws first, and has today's pass in the same round") {
    auto& fresh = add_wallet();
    must(fresh->join(now, invite(1000)));
    std::string asked;
    fresh.intercept = [&](ByteView request) {
        asked += order_in<bank::Withdrawal>(request) ? "w" : "";
        asked += order_in<bank::PassOrder>(request) ? "p" : "";
        return bank->answer(now, request);
    };
    fresh->maintain(now);
    REQUIRE(asked == "wp");
    REQUIRE(is_admitted(fresh));
    fresh.settle();
    REQUIRE(asked.ends_with("wppp"));
}

TEST_CASE_METHOD(Gate, "passes outlast the bank by three days, also across a restart") {
    bank_down = true;
    buyer.restart();
    for (int day = 0; day <= 3; ++day) {
        buyer->maintain(now);
        REQUIRE(buyer->standing().pass_day == day_in(0));
        REQUIRE(is_admitted(buyer));
        now += days(1);
    }
    buyer->maintain(now);
    REQUIRE_FALSE(buyer->standing().pass_day);
    REQUIRE(kind_of(buyer->show_pass(now, PassScope::peer, session, {})) == ErrorKind::try_again);

    bank_down = false;
    buyer->maintain(now += 1min);
    REQUIRE(is_admitted(buyer));
}

TEST_CASE_METHOD(Gate, "a running wallet fetches one pass a day, and is known by one name a week") {
    watch_orders();
    std::set<Pseudonym> names;
    auto const rows = rows_of_passes();
    for (int hours = 0; hours < 13 * 24; hours += 3) {
        buyer->maintain(now += 3h);
        REQUIRE(is_admitted(buyer));
        names.insert(shown_by(buyer).pseudonym);
    }
    REQUIRE(orders == 13);
    REQUIRE(names.size() == 2);
    REQUIRE(rows_of_passes() <= rows + 1);
}

TEST_CASE_METHOD(Gate, "a wallet wakes at midnight, and says that the day has changed") {
    int changes = 0;
    wallet::Wallet watched(wallet::WalletStore::in_memory(), scheme, buyer, {.on_change = [&] { ++changes; }});
    auto const midnight = community::start_of(day_in(1));
    now = midnight - 1s;
    must(watched.join(now, invite(0)));
    REQUIRE(watched.maintain(now) == midnight);
    changes = 0;
    watched.maintain(now = midnight);
    REQUIRE(watched.standing().pass_day == day_in(0));
    REQUIRE(changes == 1);
}

TEST_CASE_METHOD(Gate, "a neighbouring day's pass is good only within two hours of midnight") {
    auto const midnight = community::start_of(day_in(1));
    auto const before = shown_by(buyer);
    auto const after = must(buyer->show_pass(midnight, PassScope::peer, session, {}));
    must(seller->check_pass(midnight + 2h - 1ms, before, session));
    REQUIRE(kind_of(seller->check_pass(midnight + 2h, before, session)) == ErrorKind::try_again);
    must(seller->check_pass(midnight - 2h, after, session));
    REQUIRE(kind_of(seller->check_pass(midnight - 2h - 1ms, after, session)) == ErrorKind::try_again);

    auto redated = before;
    redated.day = after.day;
    REQUIRE(kind_of(seller->check_pass(midnight, redated, session)) == ErrorKind::peer_fault);
}

TEST_CASE_METHOD(Gate, "a claim carries the pass of its contract's day for weeks, and then today's") {
    auto const signed_on = day_in(0);
    auto const for_claim = [&] { return buyer->show_pass(now, PassScope::seller_at_arbiter, session, signed_on); };
    auto const first = must(for_claim());
    for (std::uint8_t day = 1; day <= 60; ++day) {
        now += days(1);
        if (day % 20 == 0) {
            bank->rotate_key(now, model_bank_key(day));
        }
        buyer->maintain(now);
        REQUIRE(must(for_claim()).day == signed_on);
        REQUIRE(must(for_claim()).pseudonym == first.pseudonym);
    }
    buyer->maintain(now += days(4));
    REQUIRE(must(for_claim()).day == day_in(0));
    now += days(5);
    REQUIRE(kind_of(for_claim()) == ErrorKind::try_again);
}

TEST_CASE_METHOD(Gate, "passes from a bank whose clock was far ahead do not crowd out the real ones") {
    auto const real = now + days(10);
    now += days(1000);
    for (int round = 0; round < 20; ++round) {
        buyer->maintain(now += days(4));
    }
    now = real;
    buyer.settle();
    REQUIRE(is_admitted(buyer));
}

TEST_CASE_METHOD(Gate, "rotations leave no member without a pass") {
    auto const first = shown_by(buyer);
    for (std::uint8_t key = 1; key <= 3; ++key) {
        bank->rotate_key(now, model_bank_key(key));
        seller.settle();
        // The buyer has not heard of it yet.
        REQUIRE(is_admitted(buyer));
        buyer.settle();
        REQUIRE(is_admitted(buyer));
        now += days(5);
        buyer.settle();
        REQUIRE(shown_by(buyer).key == key_number(key));
    }
    REQUIRE(kind_of(seller->check_pass(community::start_of(first.day), first, session)) == ErrorKind::try_again);
    Cheat const cheat(*this, buyer);
    must(community::check_pass(scheme, cheat.keys.charter, first, PassScope::peer, session));
    auto const retired = model_bank_key().key;
    bank::PassOrder const order{first.key, day_in(0), scheme.request_pass(retired, day_in(0), cheat.keys.secret)};
    REQUIRE(is_refusal(cheat.order(order), bank::Refusal::retired_key));

    SECTION("even two at once") {
        auto const name = shown_by(buyer).pseudonym;
        bank->rotate_key(now, model_bank_key(4));
        bank->rotate_key(now, model_bank_key(5));
        seller.settle();
        buyer->maintain(now += 15s);
        REQUIRE(is_admitted(buyer));
        REQUIRE(shown_by(buyer).key == key_number(4));
        REQUIRE(shown_by(buyer).pseudonym == name);
    }
    SECTION("and the arbiter still takes a pass under a retired key") {
        watch_orders([] { return bank::Refusal::frozen; });
        bank->rotate_key(now, model_bank_key(4));
        bank->rotate_key(now, model_bank_key(5));
        buyer.settle();
        REQUIRE_FALSE(buyer->standing().pass_day);
        REQUIRE_FALSE(buyer->show_pass(now, PassScope::peer, session, {}));
        must(buyer->show_pass(now, PassScope::buyer_at_arbiter, session, {}));
    }
}

TEST_CASE_METHOD(Gate, "after a rotation all members show one key on each day, and none replaces a pass") {
    auto const old_key = shown_by(buyer).key;
    auto const last_old_day = day_in(4);
    watch_orders();
    bank->rotate_key(now, model_bank_key(1));
    auto& newcomer = add_member(0);
    for (int hour = 0; hour < 6 * 24; ++hour) {
        now += 1h;
        for (auto* const member : {&seller, &buyer, &newcomer}) {
            (*member)->maintain(now);
            REQUIRE(is_admitted(*member));
            REQUIRE(shown_by(*member).key == (day_in(0) <= last_old_day ? old_key : key_number(1)));
        }
    }
    REQUIRE(orders == 6);
}

TEST_CASE_METHOD(RealGate, "a member that joins just after a rotation gets a pass under the old key") {
    bank->rotate_key(now, ecash::make_bank_key(test_primes()));
    auto& newcomer = add_member(0);
    REQUIRE(is_admitted(newcomer));
    REQUIRE(shown_by(newcomer).key == shown_by(buyer).key);
}

TEST_CASE_METHOD(Gate, "keys that last less than the passes leave no member without one") {
    auto const lifetime = GENERATE(Duration(1s), Duration(7h), Duration(days(3)));
    for (std::uint8_t key = 1; key <= 8; ++key) {
        bank->rotate_key(now += lifetime, model_bank_key(key));
        seller.settle();
        buyer.settle();
        REQUIRE(buyer->standing().pass_day == day_in(0));
        REQUIRE(is_admitted(buyer));
        REQUIRE(shown_by(buyer).key == shown_by(seller).key);
    }
}

TEST_CASE_METHOD(Gate, "a member that is refused the new key's passes does not stand out by the old key") {
    // A bank can date its key back, so that passes which members hold fall to the new key.
    bank->rotate_key(now - days(5), model_bank_key(1));
    watch_orders([] { return bank::Refusal::invalid; });
    seller.settle();
    buyer.settle();
    REQUIRE(shown_by(seller).key == key_number(1));
    REQUIRE_FALSE(buyer->standing().pass_day);
    REQUIRE(kind_of(buyer->show_pass(now, PassScope::peer, session, {})) == ErrorKind::try_again);

    buyer.intercept = {};
    buyer.settle();
    REQUIRE(shown_by(buyer).key == key_number(1));
}

TEST_CASE_METHOD(Gate, "an errand that keeps failing leaves a wallet its passes, the new keys and the bank's date") {
    std::function<Result<Bytes>()> answer;
    SECTION("the answer is bad") {
        answer = [] { return encode(bank::Reply(Signed<bank::Slip>{})); };
    }
    SECTION("no answer comes") {
        answer = []() -> Result<Bytes> { return fail_for_now("timed out"); };
    }
    SECTION("the error is the wallet's own") {
        answer = []() -> Result<Bytes> { throw Failure({"it broke", ErrorKind::ours}); };
    }
    auto& stuck = add_wallet();
    must(stuck->join(now, invite(1000)));
    stuck.intercept = [&](ByteView request) {
        return order_in<bank::Withdrawal>(request) ? answer() : Result<Bytes>(bank->answer(now, request));
    };
    auto const run_for_a_while = [&](Duration clock_error) {
        for (int round = 0; round < 8; ++round) {
            stuck->maintain((now += 15s) + clock_error);
        }
    };
    run_for_a_while({});
    REQUIRE(is_admitted(stuck));

    now += days(5);
    bank->rotate_key(now, model_bank_key(1));
    bank->rotate_key(now, model_bank_key(2));
    seller.settle();
    run_for_a_while(14h);
    REQUIRE(stuck->balance().coins == Credits{});
    REQUIRE_FALSE(stuck->status().bank_problem.empty());
    REQUIRE(stuck->standing().clock_is_wrong);
    REQUIRE(stuck->standing().pass_day == day_in(0));
    must(seller->check_pass(now, must(stuck->show_pass(now + 14h, PassScope::peer, session, {})), session));
}

TEST_CASE_METHOD(Gate, "a revoked account gets no pass until it is pardoned, and a frozen one does") {
    Cheat cheat(*this, buyer);
    Cheat const payee(*this, seller);
    must(bank->freeze(number_of(buyer)));
    now += days(4);
    buyer.settle();
    REQUIRE(is_admitted(buyer));

    auto const coin = cheat.free_coin(4);
    payee.deposit(cheat.payment(coin, payee));
    payee.deposit(cheat.payment(coin, payee));
    REQUIRE_FALSE(gets_pass(cheat, 0));
    now += days(4);
    buyer.settle();
    REQUIRE_FALSE(is_admitted(buyer));
    REQUIRE_THAT(buyer->status().pass_refusal, Catch::Contains("revoked"));

    must(bank->pardon(number_of(buyer)));
    buyer->maintain(now += 1min);
    buyer.settle();
    REQUIRE(is_admitted(buyer));
    REQUIRE(buyer->status().pass_refusal.empty());
}

TEST_CASE_METHOD(Gate, "a debtor gets passes for a week, and again once it has paid") {
    auto& poor = add_member(8);
    Cheat cheat(*this, poor);
    Cheat const payee(*this, seller);
    auto const coin = cheat.free_coin(8);
    auto const earlier = cheat.payment(coin, payee);
    cheat.give_back(cheat.returned(coin));
    cheat.order(cheat.withdrawal(1, 8));
    payee.deposit(earlier);
    REQUIRE(cheat.statement().debt == Credits{8});

    now += days(7) - 1ms;
    REQUIRE(gets_pass(cheat, 0));
    now += 1ms;
    REQUIRE(is_refusal(cheat.order(order_for(cheat, day_in(1))), bank::Refusal::in_debt));
    // Its wallet would pay the debt with the purse that it finds.
    poor.intercept = [&](ByteView request) {
        return order_in<bank::Return>(request) ? encode(bank::Reply(bank::Refusal::invalid))
                                               : bank->answer(now, request);
    };
    poor.settle();
    REQUIRE_THAT(poor->status().pass_refusal, Catch::Contains("for a week"));
    must(bank->grant(now, number_of(poor), Credits{7}));
    REQUIRE_FALSE(gets_pass(cheat, 0));
    must(bank->grant(now, number_of(poor), Credits{1}));
    REQUIRE(gets_pass(cheat, 0));
}

TEST_CASE_METHOD(RealGate, "the bank signs for four days, once each, and only for the account that asks") {
    Cheat const cheat(*this, buyer);
    Cheat const other(*this, seller);
    auto const rows = rows_of_passes();
    for (int ahead = -3; ahead <= 6; ++ahead) {
        INFO(ahead);
        REQUIRE(gets_pass(cheat, ahead) == (ahead >= 0 && ahead <= 3));
    }
    REQUIRE(is_refusal(cheat.order(order_for(cheat, Day::last)), bank::Refusal::invalid));
    // Each signature would have a prime of its own.
    auto const answer = encode(cheat.order(order_for(cheat, day_in(0))));
    restart_bank();
    REQUIRE(encode(cheat.order(order_for(cheat, day_in(0)))) == answer);
    REQUIRE(rows_of_passes() == rows);

    now += days(1);
    REQUIRE(is_refusal(cheat.order(order_for(other, day_in(3))), bank::Refusal::invalid));
    REQUIRE(gets_pass(cheat, 3));
    REQUIRE(rows_of_passes() == rows);
}

TEST_CASE_METHOD(Gate, "a bank that gives no good pass is named, asked once a minute, and used for all else") {
    bank::Reply reply;
    std::string advice;
    SECTION("it refuses") {
        reply = bank::Refusal::invalid;
        advice = "the bank gave no pass";
    }
    SECTION("its answer could mark the pass") {
        reply = ecash::PassAnswer{{1, 2, 3}};
        advice = "the bank's signature is invalid";
    }
    watch_orders([&] { return reply; });
    now += days(4);
    for (int second = 0; second < 120; ++second) {
        buyer->maintain(now += 1s);
    }
    REQUIRE(orders == 2);
    REQUIRE_FALSE(buyer->standing().pass_day);
    REQUIRE(buyer->standing().bank_reachable);
    REQUIRE_THAT(buyer->status().bank_problem, Catch::Contains(advice));

    seller.settle();
    // More than its coins can pay in one setup.
    pay(buyer, seller, 560);
    seller.settle();
    pay(seller, buyer, 5);
    buyer.settle();
    REQUIRE(total(buyer) == 445);
    REQUIRE(buyer->balance().undeposited == Credits{});

    buyer.intercept = {};
    buyer->maintain(now += 1min);
    REQUIRE(is_admitted(buyer));
    require_conserved(*this, {&buyer, &seller});
}

} // namespace quid::test
