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
    pay(fresh, seller, 979);
    require_conserved(*this, {&fresh, &seller});
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "a restore never returns a serial that the feed lists") {
    auto const paid = pay(buyer, seller, 1);
    seller.settle();
    auto const spent = must(decode<ecash::Setup>(paid.setup.encoded)).coins[0].coin.terms;
    auto& fresh = add_wallet();
    int returned = 0;
    fresh.intercept = [&](ByteView request) {
        for (auto const& [coin, proof] : order_in<bank::Return>(request).value_or(bank::Return{}).coins) {
            ++returned;
            CHECK_FALSE((coin.coin.terms.shape == spent.shape && coin.coin.terms.index == spent.index));
        }
        return bank->answer(now, request);
    };
    must(fresh->restore(now, invite(0), must(buyer->recovery_phrase())));
    fresh.settle();
    REQUIRE(returned > 0);
}

TEST_CASE_METHOD(ModelMarket, "payments that reach the bank after a restore are paid, and nobody is blamed") {
    pay(buyer, seller, 500);
    auto const disputed = offer(buyer, seller, 400);
    auto const contract = sign_contract(buyer, disputed);
    auto& fresh = restored(*this, buyer);
    REQUIRE(total(fresh) == 1000);
    // It spends all that it may.
    if (auto const free = count(fresh->standing().spendable); free > 0) {
        pay(fresh, seller, free);
    }

    now += settings.windows.claim + 2 * settings.windows.complaint;
    fresh.settle();
    publish(contract, ClaimState::awarded);
    must(seller->receive(now, disputed.setup.encoded, disputed.id, award(disputed), {}));
    require_conserved(*this, {&seller, &fresh});
    REQUIRE(lines_of(fresh, LineKind::charge) == -900);
    REQUIRE(lines_of(seller, LineKind::unpaid) == 0);
    REQUIRE(seller->standing().double_spent.empty());
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "a restore fetches more purses than fit in one reply, and can be done again") {
    Cheat busy(*this, buyer);
    for (std::size_t purse = 0; purse < bank::max_batch + 3; ++purse) {
        REQUIRE(std::holds_alternative<ecash::PurseAnswer>(busy.order(busy.withdrawal(1, 1))));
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

TEST_CASE_METHOD(ModelMarket, "an old copy finds out before it spends, and returns all its purses") {
    auto const in_flight = offer(buyer, seller, 32);
    sign_contract(buyer, in_flight);
    auto& old = add_copy(buyer);
    buyer.settle();

    SECTION("the later copy spent a coin") {
        pay(buyer, seller, 1);
    }
    SECTION("it withdrew purses that the old one has never seen") {
        pay(buyer, seller, 700);
    }
    SECTION("it freed the coins of a setup, and spent them elsewhere") {
        pass_windows();
        buyer.settle();
        pay(buyer, seller, 32);
        seller.settle();
        arbiter_feed = [&, stale = now - 6h](ByteView) {
            community::FeedHead const head{community::FeedName::claims, {}, stale};
            return encode(community::FeedPage{{}, sign(arbiter_secrets.feed, head)});
        };
        old.settle();
        REQUIRE(old->standing().promised.contains(in_flight.setup.facts.id));
        require_refused(old->spend(now, in_flight.setup.facts.id), "no longer promised");
        arbiter_feed = {};
    }
    seller.settle();
    old.settle();
    REQUIRE(old->status().held > Credits{});
    REQUIRE(total(old) == total(buyer));

    for (int wait = 0; wait < 2; ++wait) {
        pass_windows();
        old.settle();
    }
    pay(old, seller, total(old));
    require_conserved(*this, {&old, &seller});
    require_unblamed(*this);
}

TEST_CASE_METHOD(ModelMarket, "an old copy that deposits its payments again counts them once") {
    pay(buyer, seller, 50);
    auto& old = add_copy(seller);
    seller.settle();
    require_conserved(*this, {&old, &buyer});
    REQUIRE(total(old) == 50);
}

TEST_CASE_METHOD(Market, "a bank cannot make a wallet return spent coins by listing an old purse as a new one") {
    auto listed = std::get<bank::PursesPage>(Cheat(*this, buyer).order(bank::PursesRequest{})).front();
    buyer.intercept = [&](ByteView request) {
        CHECK_FALSE(order_in<bank::Return>(request));
        auto reply = must(decode<bank::Reply>(bank->answer(now, request)));
        if (auto* const statement = std::get_if<bank::Statement>(&reply)) {
            listed.withdrawal.number = statement->next_withdrawal++;
        }
        return encode(order_in<bank::PursesRequest>(request) ? bank::PursesPage{listed} : reply);
    };
    buyer.settle();
    REQUIRE(buyer->status().bank_problem.starts_with("the bank's signature is invalid"));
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
