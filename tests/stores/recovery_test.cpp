// The bank's queries for gaps and moves, on both kinds of database.
#include "quid/cashlib/bank/store.hpp"
#include "quid/tests/market/market.hpp"
#include "quid/tests/postgres/backends.hpp"

namespace quid::test {
namespace {

struct RestoredEconomy : Economy {
    RestoredEconomy() : Economy({.crypto = Crypto::modelled, .database = each_backend()}) {
        must(must(store::Database::open(bank_place, bank::schema))->copy_to(*backup));
    }

    void restore_bank() {
        bank.reset();
        if (std::holds_alternative<store::PostgresUrl>(bank_place)) {
            must(store::Database::open(bank_place, bank::schema))->execute("DROP SCHEMA quid_bank CASCADE");
        } else {
            remove(bank_file);
        }
        must(backup->copy_to(*must(store::Database::open(bank_place, bank::schema))));
        now += 1min;
        restart_bank();
    }

    Purser& buyer = add_member(1000);
    Purser& seller = add_member(0);
    std::unique_ptr<store::Database> const backup = store::Database::in_memory(bank::schema);
};

} // namespace

TEST_CASE("a restored bank gets back grants, accounts, purses and deposits") {
    RestoredEconomy economy;
    auto& joiner = economy.add_member(40);
    must(economy.bank->grant(economy.now, number_of(economy.buyer), Credits{2000}));
    for (int trade = 0; trade < 5; ++trade) {
        economy.buyer.settle();
        economy.pay(economy.buyer, economy.seller, 60);
        economy.seller.settle();
    }
    economy.pay(joiner, economy.seller, 4);
    economy.seller.settle();
    auto const deposits = economy.bank->audit().deposits;
    economy.restore_bank();
    REQUIRE(economy.bank->audit().granted == Credits{1000});

    (GENERATE(false, true) ? economy.buyer : economy.seller).settle();
    require_conserved(economy, {&economy.buyer, &economy.seller, &joiner});
    CHECK(total(economy.buyer) == 2700);
    CHECK(total(economy.seller) == 304);
    CHECK(total(joiner) == 36);
    CHECK(economy.bank->audit().deposits == deposits);
    auto const gaps = economy.bank->supply(economy.now).gaps;
    REQUIRE(gaps.size() == 1);
    CHECK(gaps.front().cost == Credits{});
}

TEST_CASE("an account moves to a new phrase, and again at a bank that has lost the move") {
    RestoredEconomy economy;
    auto& mover = economy.buyer;
    auto const leaked = must(mover->recovery_phrase());
    economy.pay(mover, economy.seller, 7);
    auto const phrase = must(mover->begin_move(economy.now));
    require_conserved(economy, {&mover, &economy.seller});
    REQUIRE(must(mover->recovery_phrase()) == phrase);
    if (GENERATE(false, true)) {
        economy.restore_bank();
        require_conserved(economy, {&mover, &economy.seller});
    }
    CHECK(total(mover) == 993);
    require_refused(economy.add_wallet()->restore(economy.now, economy.invite(0), leaked), "phrase has been replaced");

    economy.now += 24h;
    mover.settle();
    economy.seller.settle();
    economy.pay(mover, economy.seller, 3);
    require_conserved(economy, {&mover, &economy.seller});
    CHECK(total(economy.seller) == 10);
    require_refused(mover->begin_move(economy.now), "once in 30 days");
}

} // namespace quid::test
