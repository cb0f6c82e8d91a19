#include "quid/tests/market/market.hpp"

#include "quid/cashlib/bank/store.hpp"

namespace quid::test {
namespace {

/// The buyer has paid the seller twice with one coin of 8.
struct Caught : Market {
    Purser& honest = add_member(100);
    Cheat cheat{*this, buyer};
    wallet::StoredCoin coin = cheat.free_coin(8);

    Caught() {
        Cheat const payee(*this, seller);
        payee.deposit(cheat.payment(coin, payee));
        second = pay(buyer, seller, 8).setup.facts.id;
        seller.settle();
    }
    SetupId second;
};

/// A bank that writes what it likes into its revocation feed.
struct Framing : Market {
    Cheat victim{*this, buyer};
    Cheat payee{*this, seller};
    wallet::StoredCoin coin = victim.free_coin(8);

    bool revokes(ecash::AccountKey const& account, community::DoubleSpend const& evidence) {
        must(bank::BankStore::open(bank_file))
            ->feed(community::FeedName::revocations)
            .append(encode(community::RevocationEntry{account, evidence}));
        seller.settle();
        auto const made = try_offer(buyer, seller, 1);
        if (made) {
            must(seller->check_setup(made->setup.encoded, made->id, made->book));
        }
        return !made;
    }
};

} // namespace

TEST_CASE_METHOD(Caught, "a double spender's remaining purses buy nothing until a pardon") {
    REQUIRE(seller->standing().double_spent == std::set{second});
    REQUIRE(seller->standing().revocation_version == 1);
    REQUIRE(try_offer(buyer, seller, 1).error() == Shortage::frozen);

    auto const forced = cheat.offer(cheat.free_coin(4), seller);
    require_refused(seller->check_setup(forced.setup.encoded, forced.id, forced.book), "not revoked");
    seller.restart();
    require_refused(seller->check_setup(forced.setup.encoded, forced.id, forced.book), "not revoked");

    must(bank->pardon(number_of(buyer)));
    seller.settle();
    buyer.settle();
    pay(buyer, seller, 1);
    require_conserved(*this, {&buyer, &seller, &honest});
    REQUIRE(lines_of(buyer, LineKind::charge) == -8);
}

TEST_CASE_METHOD(Caught, "a buyer learns of revocations from its seller") {
    bank_down = true;
    REQUIRE(honest->standing().revocation_version == 0);
    pay(honest, seller, 2);
    REQUIRE(honest->standing().revocation_version == 1);
    // As a seller, it now refuses the double spender too.
    REQUIRE(try_offer(buyer, honest, 1).error() == Shortage::frozen);

    bank_down = false;
    must(bank->pardon(number_of(buyer)));
    // A list from before a pardon gets the same answer from the pardoned and from everyone else.
    for (auto* const member : {&honest, &buyer}) {
        member->settle();
        REQUIRE(try_offer(*member, seller, 2).error() == Shortage::preparing);
    }
}

TEST_CASE_METHOD(Caught, "a buyer whom the seller tells too little asks the bank") {
    TicketBookId const id{scheme.random<SessionId>(), 0};
    auto const book = must(seller->issue_tickets(id, Credits{1}, 1));
    REQUIRE(honest->make_setup(now, id.session, book, Credits{1}, {}).error() == Shortage::preparing);
    honest->maintain(now);
    must(seller->check_setup(honest->make_setup(now, id.session, book, Credits{1}, {})->encoded, id, book));
}

TEST_CASE_METHOD(ModelMarket, "a seller's history shows what a double spender with an empty account cost it") {
    auto& poor = add_member(8);
    Cheat twin(*this, poor);
    Cheat const other(*this, buyer);
    other.deposit(twin.payment(twin.free_coin(8), other));
    REQUIRE(poor->balance().account == Credits{});
    pay(poor, seller, 8);
    require_conserved(*this, {&buyer, &seller, &poor});
    REQUIRE(lines_of(seller, LineKind::unpaid) == -8);
    REQUIRE(seller->balance().earned == Credits{});
}

TEST_CASE_METHOD(Framing, "a wallet takes a revocation only with evidence against that very account") {
    auto const first = victim.payment(coin, payee).coin;
    auto const second = victim.payment(coin, payee).coin;
    auto const& account = victim.keys.account;
    REQUIRE_FALSE(revokes(account, {first, first}));
    REQUIRE_FALSE(revokes(account, {first, victim.payment(victim.free_coin(4), payee).coin}));
    REQUIRE_FALSE(revokes(payee.keys.account, {first, second}));
    // The same serial and tags, without a proof that any purse stands behind them.
    auto unproved = second;
    unproved.coin.body.bytes.back() ^= 1U;
    REQUIRE_FALSE(revokes(account, {first, unproved}));
    REQUIRE_FALSE(revokes(account, {unproved, first}));
    // A restored wallet's return, and its payment from before.
    now += 1s;
    auto const returned = victim.returned(coin);
    REQUIRE_FALSE(revokes(account, {returned, first}));
    auto const old_return = victim.payment(coin, payee, [](auto& terms) { terms.is_return = true; }).coin;
    REQUIRE_FALSE(revokes(account, {old_return, first}));
    REQUIRE_FALSE(revokes(account, {first, old_return}));
    // The bank changes the return's date, owner or coin.
    auto backdated = returned;
    backdated.terms.date -= 1h;
    REQUIRE_FALSE(revokes(account, {backdated, first}));
    now += 1s;
    auto const later = victim.payment(coin, payee).coin;
    auto renamed = returned;
    renamed.terms.account = payee.keys.account;
    require_refused(community::find_double_spender(scheme, victim.keys.charter, {renamed, later}), "return is invalid");
    REQUIRE_FALSE(revokes(account, {returned, victim.payment(victim.free_coin(4), payee).coin}));

    SECTION("two payments") {
        REQUIRE(revokes(account, {first, second}));
    }
    SECTION("a return, and a later payment") {
        REQUIRE(revokes(account, {returned, later}));
    }
    SECTION("a return of the first release, and a later payment") {
        REQUIRE(revokes(account, {old_return, later}));
    }
}

} // namespace quid::test
