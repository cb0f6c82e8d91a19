// On PostgreSQL, the orders of different accounts are booked side by side.
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/tests/market/market.hpp"
#include "quid/tests/postgres/backends.hpp"

#include <future>

namespace quid::test {
namespace {

struct BusyBank : Economy {
    BusyBank() : Economy({.crypto = Crypto::modelled, .database = shared_postgres().new_database()}) {
        // Only a key with much room lets deposits overlap.
        std::ignore = Cheat(*this, add_member(2'000'000)).take_purse(1, 1 << 20);
    }

    bank::Receipt deposit_at(bank::Bank& other, Cheat const& payee, bank::Payment const& payment) const {
        auto const request = wallet::BankClient::signed_by(payee.keys, bank::Deposit{{payment}});
        return slip_in(or_throw(decode<bank::Reply>(other.answer(now, encode(request))))).outcome.receipts.at(0);
    }
    Credits outstanding_by_key() {
        books->catch_up();
        return books->database()
            .find<Credits>("SELECT CAST(SUM(withdrawn - redeemed) AS BIGINT) FROM bank_keys")
            .value();
    }
    std::unique_ptr<bank::Bank> connect() {
        return must(bank::Bank::open(must(bank::BankStore::open(bank_place)), scheme));
    }

    Purser& buyer = add_member(1000);
    Purser& seller = add_member(0);
    Purser& rival = add_member(0);
    std::unique_ptr<bank::BankStore> books = must(bank::BankStore::open(bank_place));
};

} // namespace

TEST_CASE_METHOD(BusyBank, "members visit, withdraw and deposit while another account's order is open") {
    auto const listed = bank->supply(now).serials;
    auto const shape = Cheat(*this, rival).withdrawal(1, 1).shape;
    std::array const coins{bank::CoinToRedeem{scheme.random<ecash::Serial>(), shape}};
    // A lock that all share would end these in a timeout.
    books->transact_for(number_of(rival), coins, [&] {
        REQUIRE(books->database().is_beside_others());
        books->add_serial(coins[0].serial, shape);
        books->list_serial({ecash::short_hash(coins[0].serial), shape.key, shape.denomination});
        pay(buyer, seller, 100);
        now += 1min;
        seller.settle();
        CHECK(seller->status().bank_problem.empty());
        CHECK(seller->balance().undeposited == Credits{});
        CHECK(Cheat(*this, seller).statement().withdrawn > ledger::Flow{});
        return true;
    });
    CHECK(total(seller) == 100);
    CHECK(bank->supply(now).serials == listed + bank->audit().deposits + 1);
    CHECK(outstanding_by_key() == bank->audit().outstanding);
}

TEST_CASE_METHOD(BusyBank, "a coin that two accounts deposit at once is paid from the bank's credit only once") {
    Cheat cheat(*this, buyer);
    Cheat const one(*this, seller);
    Cheat const other(*this, rival);
    auto const second_bank = connect();
    auto const coins = cheat.take_purse(16, 1);
    for (auto const& coin : coins) {
        auto race = std::async(std::launch::async, [&, payment = cheat.payment(coin, other)] {
            return deposit_at(*second_bank, other, payment);
        });
        std::set const verdicts{deposit_at(*bank, one, cheat.payment(coin, one)).verdict, race.get().verdict};
        CHECK(verdicts == std::set{bank::Verdict::accepted, bank::Verdict::double_spent});
    }
    CHECK(bank->audit().is_balanced());
    CHECK(bank->audit().double_spends == std::ssize(coins));
    CHECK(outstanding_by_key() == bank->audit().outstanding);
}

TEST_CASE_METHOD(BusyBank, "an order runs alone if it could reach beyond its account") {
    Cheat cheat(*this, buyer);
    auto const coin = cheat.free_coin(1);
    bank::CoinToRedeem const redeemed{scheme.serial(coin.purse, coin.index), coin.shape};
    std::vector coins{redeemed};
    auto const overlaps = [&] {
        return books->transact_for(number_of(seller), coins, [&] { return books->database().is_beside_others(); });
    };
    REQUIRE(overlaps());
    SECTION("a known serial") {
        Cheat const payee(*this, rival);
        payee.deposit(cheat.payment(coin, payee));
    }
    SECTION("one serial twice") {
        coins.push_back(redeemed);
    }
    SECTION("a large value") {
        coins.front().shape.denomination = Credits{2048};
    }
    SECTION("a key that is nearly used up") {
        books->add_serial(scheme.random<ecash::Serial>(), {coin.shape.key, 1, Credits{1 << 20}});
    }
    SECTION("a debt to it") {
        books->add_debt(now, number_of(rival), number_of(seller), Credits{1});
    }
    SECTION("a debt of its own") {
        books->add_debt(now, number_of(seller), number_of(rival), Credits{1});
    }
    CHECK_FALSE(overlaps());
}

} // namespace quid::test
