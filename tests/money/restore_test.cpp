// Recovery phrases, and old copies of a wallet.
#include "quid/tests/market/market.hpp"

namespace quid::test {
namespace {

Purser& restored(Economy& economy, Purser& lost) {
    auto& fresh = economy.add_wallet();
    must(fresh->restore(economy.now, must(lost->community_link()), must(lost->recovery_phrase())));
    REQUIRE(fresh->status().recovering);
    fresh.settle();
    REQUIRE_FALSE(fresh->status().recovering);
    return fresh;
}

void require_unblamed(Economy& economy) {
    for (auto const& account : economy.bank->accounts()) {
        REQUIRE_FALSE(account.frozen);
        REQUIRE(account.debt == Credits{});
    }
    REQUIRE(economy.bank->audit().double_spends == 0);
}

} // namespace

TEST_CASE_METHOD(Market, "a phrase restores the account and all unspent coins from the bank alone") {
    pay(buyer, seller, 21);
    seller.settle();
    auto& fresh = restored(*this, buyer);
    REQUIRE(total(fresh) == 979);
    REQUIRE(fresh->status().held > Credits{});
    REQUIRE(fresh->history().size() == 2);
    REQUIRE(lines_of(fresh, LineKind::restored) == -21);

    REQUIRE(try_offer(fresh, seller, 979).error() == Shortage::no_credit);
    pass_windows();
    fresh.settle();
    pay_in_lots(fresh, seller, 979);
    require_conserved(*this, {&fresh, &seller});
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "a restore never returns a serial that the feed lists") {
    auto const coin = Cheat(*this, buyer).free_coin(1);
    auto const spent = scheme.serial(coin.purse, coin.index);
    pay(buyer, seller, 1);
    seller.settle();
    REQUIRE(Cheat(*this, buyer).free_coin(1).id != coin.id);
    auto& fresh = add_wallet();
    int returned = 0;
    fresh.intercept = [&](ByteView request) {
        for (auto const& [terms, proof] : order_in<bank::Return>(request).value_or(bank::Return{}).coins) {
            ++returned;
            CHECK(terms.serial != spent);
        }
        return bank->answer(now, request);
    };
    must(fresh->restore(now, invite(0), must(buyer->recovery_phrase())));
    fresh.settle();
    REQUIRE(returned > 0);
}

TEST_CASE_METHOD(ModelMarket, "payments that reach the bank after a restore are paid, and nobody is blamed") {
    pay(buyer, seller, 500);
    auto const disputed = offer(buyer, seller, 100);
    auto const contract = sign_contract(buyer, disputed);
    auto& fresh = restored(*this, buyer);
    REQUIRE(total(fresh) == 1000);
    // It spends all that it may.
    if (auto const free = count(fresh->standing().spendable); free > 0) {
        pay_in_lots(fresh, seller, free);
    }

    now += settings.windows.claim + 2 * settings.windows.complaint;
    fresh.settle();
    publish(contract, ClaimState::awarded);
    must(seller->receive(now, disputed.setup.encoded, disputed.id, award(disputed), {}));
    require_conserved(*this, {&seller, &fresh});
    REQUIRE(lines_of(fresh, LineKind::charge) == -600);
    REQUIRE(lines_of(seller, LineKind::unpaid) == 0);
    REQUIRE(seller->standing().double_spent.empty());
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "a restore fetches more purses than fit in one reply, and can be done again") {
    Cheat busy(*this, buyer);
    for (std::size_t purse = 0; purse < bank::max_batch + 3; ++purse) {
        REQUIRE(has_purse(busy.order(busy.withdrawal(1, 1))));
    }
    auto& twice = restored(*this, restored(*this, buyer));
    require_conserved(*this, {&twice, &seller});
}

TEST_CASE_METHOD(ModelMarket, "a wrong phrase or a used folder restores nothing") {
    auto& fresh = add_wallet();
    require_refused(fresh->restore(now, invite(0), wallet::to_phrase({})), "no account for this recovery phrase");
    require_refused(fresh->restore(now, invite(0), "hello"), "10 words");
    REQUIRE_FALSE(fresh->parameters());
    require_refused(seller->restore(now, invite(0), must(buyer->recovery_phrase())), "already holds an account");
}

TEST_CASE_METHOD(ModelMarket, "a copy from since the last visit finds out from the feed, and returns all its purses") {
    auto& old = add_copy(buyer);
    Cheat original(*this, buyer);
    Cheat const payee(*this, seller);
    auto spent = 0;
    SECTION("the original spent a coin") {
        spent = 1;
        payee.deposit(original.payment(original.free_coin(1), payee));
    }
    SECTION("it withdrew a purse") {
        must(bank->grant(now, number_of(buyer), Credits{4}));
        spent = -4;
        std::ignore = original.take_purse(4, 1);
    }
    old.settle();
    REQUIRE(old->status().held > Credits{});
    REQUIRE(total(old) == 1000 - spent);
    pass_windows();
    old.settle();
    pay_in_lots(old, seller, total(old));
    require_conserved(*this, {&old, &seller});
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "a backup that is started a day later stops, and can take the account over") {
    auto const in_flight = offer(buyer, seller, 32);
    sign_contract(buyer, in_flight);
    auto& old = add_copy(buyer);
    now += 24h;
    buyer.settle();
    seller.settle();
    // It frees the coins of that setup, and spends them. The bank has seen none of this when the backup starts.
    pay_in_lots(buyer, seller, 700);

    old.settle();
    REQUIRE(old->status().superseded);
    REQUIRE_THAT(old->status().bank_problem, Catch::Contains("old copy"));
    REQUIRE_FALSE(try_offer(old, seller, 1));
    REQUIRE_FALSE(old->spend(now, in_flight.setup.facts.id));
    REQUIRE(old->standing().promised.contains(in_flight.setup.facts.id));
    old.restart();
    old.settle();
    REQUIRE(old->status().superseded);

    require_refused(buyer->take_over(), "nothing to take over");
    must(old->take_over());
    old.settle();
    REQUIRE_FALSE(old->status().superseded);
    REQUIRE(old->status().held > Credits{});
    require_refused(old->spend(now, in_flight.setup.facts.id), "no longer promised");
    buyer.settle();
    REQUIRE(buyer->status().superseded);

    seller.settle();
    pass_windows();
    old.settle();
    REQUIRE(total(old) == 300);
    pay_in_lots(old, seller, 300);
    require_conserved(*this, {&old, &seller});
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "a copy from the middle of a withdrawal does not spend that purse again") {
    auto& member = add_member(0);
    must(bank->grant(now, number_of(member), Credits{16}));
    auto const cut_off = [&](ByteView request) {
        return order_in<bank::Withdrawal>(request) ? fail_for_now("cut off")
                                                   : Result<Bytes>(bank->answer(now, request));
    };
    member.intercept = cut_off;
    member.settle();
    member.intercept = {};
    auto& old = add_copy(member);
    member.settle();
    pay(member, seller, 10);
    seller.settle();

    if (GENERATE(true, false)) {
        old.intercept = cut_off;
    }
    old.settle();
    must(old->take_over());
    old.intercept = {};
    old.settle();
    pass_windows();
    old.settle();
    seller.settle();
    REQUIRE(total(old) == 6);
    pay(old, seller, 6);
    require_conserved(*this, {&old, &seller, &buyer});
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "a machine that misses its visit makes no payment dated after a restore's returns") {
    // Just before the dates of payments move on.
    now += 10min - 30s;
    buyer.settle();
    buyer.intercept = [](ByteView) -> Result<Bytes> { return fail_for_now("no route"); };
    auto& fresh = restored(*this, buyer);
    auto paid = 0;
    for (int minute = 0; minute < 30; ++minute) {
        now += 1min;
        seller.settle();
        if (auto const made = try_offer(buyer, seller, 1)) {
            must(
                seller->receive(now, made->setup.encoded, made->id, must(buyer->spend(now, made->setup.facts.id)), {}));
            ++paid;
        }
    }
    REQUIRE(paid == 10);
    require_conserved(*this, {&seller, &fresh});
    REQUIRE(total(seller) == paid);
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "a visit whose answer is lost is repeated, also after a restart") {
    buyer.intercept = [&](ByteView request) -> Result<Bytes> {
        auto reply = bank->answer(now, request);
        return order_in<bank::Visit>(request) ? fail_for_now("lost") : Result<Bytes>(reply);
    };
    buyer.settle();
    REQUIRE(buyer->status().bank_problem == "lost");
    buyer.intercept = {};
    buyer.restart();
    buyer.settle();
    REQUIRE(buyer->status().bank_problem.empty());
    pay(buyer, seller, 1);
}

TEST_CASE_METHOD(ModelMarket, "a thief with the phrase cannot use up the numbers by which its owner takes over") {
    Cheat const thief(*this, buyer);
    REQUIRE(is_refusal(thief.order(bank::Visit{{.restores = std::numeric_limits<std::uint64_t>::max()}}),
                       bank::Refusal::invalid));
    std::ignore = slip_in(thief.order(bank::Visit{{1000, std::numeric_limits<std::uint64_t>::max()}}));
    REQUIRE(total(restored(*this, buyer)) == 1000);
}

TEST_CASE_METHOD(ModelMarket, "an old copy that deposits its payments again counts them once") {
    pay(buyer, seller, 50);
    auto& old = add_copy(seller);
    seller.settle();
    old.settle();
    must(old->take_over());
    require_conserved(*this, {&old, &buyer});
    REQUIRE(total(old) == 50);
}

TEST_CASE_METHOD(Market, "a bank cannot make a wallet return spent coins by listing an old purse as a new one") {
    auto listed = std::get<bank::PursesPage>(Cheat(*this, buyer).order(bank::PursesRequest{})).front();
    buyer.intercept = [&](ByteView request) {
        CHECK_FALSE(order_in<bank::Return>(request));
        return order_in<bank::PursesRequest>(request)
                   ? encode(bank::Reply(bank::PursesPage{listed}))
                   : with_lie(*this, bank->answer(now, request),
                              [&](bank::Slip& slip) { listed.withdrawal.number = slip.statement.next_withdrawal++; });
    };
    buyer.settle();
    REQUIRE_THAT(buyer->ledger_report(now).fault.value().what, Catch::Contains("the bank's signature is invalid"));
}

TEST_CASE_METHOD(ModelMarket,
                 "a restored wallet returns nothing under a date that would make its payments look later") {
    auto& fresh = add_wallet();
    fresh.intercept = [&](ByteView request) {
        CHECK_FALSE(order_in<bank::Return>(request));
        return bank->answer(now - 2h, request);
    };
    must(fresh->restore(now, invite(0), must(buyer->recovery_phrase())));
    fresh.settle();
    REQUIRE(fresh->status().bank_problem.starts_with("this machine's clock and the bank's differ by 2h"));
    fresh.intercept = {};
    require_conserved(*this, {&fresh, &seller});
}

TEST_CASE_METHOD(ModelMarket, "a restart is not taken for an old copy") {
    pay(buyer, seller, 9);
    seller.settle();
    auto const coins = buyer->balance().coins;
    buyer.restart();
    buyer.settle();
    REQUIRE(buyer->balance().coins >= coins);
    REQUIRE(buyer->status().held == Credits{});
}

} // namespace quid::test
