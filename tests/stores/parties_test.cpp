// Every query of the bank and the arbiter, on both kinds of database.
#include "backends.hpp"

#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"

#include <future>

namespace quid::test {

TEST_CASE("members trade, double spend, run into debt and are pardoned") {
    Economy economy({.crypto = Crypto::modelled, .database = each_backend()});
    auto& buyer = economy.add_member(1000);
    auto& seller = economy.add_member(0);
    economy.pay(buyer, seller, 100);
    require_conserved(economy, {&buyer, &seller});
    CHECK(total(seller) == 100);

    Cheat cheat(economy, buyer);
    Cheat const payee(economy, seller);
    auto const twice = cheat.free_coin(4);
    CHECK(payee.deposit(cheat.payment(twice, payee)).verdict == bank::Verdict::accepted);
    CHECK(payee.deposit(cheat.payment(twice, payee)).verdict == bank::Verdict::double_spent);
    CHECK(account_of(economy, buyer).revoked);
    must(economy.bank->pardon(number_of(buyer)));

    auto const returned = cheat.free_coin(8);
    auto const late = cheat.payment(returned, payee);
    CHECK(cheat.give_back(cheat.returned(returned)).paid == Credits{8});
    while (cheat.statement().balance > Credits{}) {
        cheat.order(cheat.withdrawal(
            1, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(count(cheat.statement().balance)))));
    }
    CHECK(payee.deposit(late).paid == Credits{});
    CHECK(account_of(economy, buyer).debt == Credits{8});
    must(economy.bank->grant(economy.now, number_of(buyer), Credits{5}));
    CHECK(cheat.statement().debt == Credits{3});
    CHECK(payee.statement().repaid == Credits{5});

    auto const audit = economy.bank->audit();
    auto const supply = economy.bank->supply(economy.now);
    CHECK(audit.is_balanced());
    CHECK(audit.double_spends == 1);
    CHECK(supply.granted == Credits{1005});
    CHECK(supply.balances == audit.balances);
    CHECK(supply.debts == Credits{3});
    for (auto const& statement : {cheat.statement(), payee.statement()}) {
        CHECK(statement.totals().balance() == statement.balance);
    }
}

TEST_CASE("an invite expires, and can be withdrawn until it is used") {
    Economy economy({.crypto = Crypto::modelled, .database = each_backend()});
    auto const brief = must(economy.bank->invite(economy.now, Credits{1}, "\xFF\x1B[2J", 1h));
    auto const withdrawn = economy.invite(10);
    auto const usual = economy.invite(100);
    CHECK(economy.bank->supply(economy.now).invited == Credits{111});
    must(economy.bank->withdraw_invite(bank::InviteNumber{2}));
    economy.now += 1h;
    CHECK(economy.bank->supply(economy.now).invited == Credits{100});

    auto& newcomer = economy.add_wallet();
    require_refused(newcomer->join(economy.now, brief), "expired or was withdrawn");
    require_refused(newcomer->join(economy.now, withdrawn), "expired or was withdrawn");
    must(newcomer->join(economy.now, usual));
    require_refused(economy.bank->withdraw_invite(bank::InviteNumber{3}), "no unused invite 3");
    require_refused(economy.bank->invite(economy.now, {}, {}, 0s), "must last");
    CHECK(economy.bank->invites().at(2).used_by == number_of(newcomer));
    CHECK(economy.bank->audit().granted == Credits{100});
}

TEST_CASE("a coin that is raced to two connections is credited once") {
    Economy economy({.crypto = Crypto::modelled, .database = each_backend()});
    auto& buyer = economy.add_member(1000);
    auto& seller = economy.add_member(0);
    auto const other = must(bank::Bank::open(must(bank::BankStore::open(economy.bank_place)), economy.scheme));
    seller.intercept = [&](ByteView request) {
        auto rival = std::async(std::launch::async, [&] { return other->answer(economy.now, request); });
        auto const reply = economy.bank->answer(economy.now, request);
        CHECK((rival.get() == reply || !order_in<bank::Deposit>(request)));
        return reply;
    };
    for (int i = 0; i < 30; ++i) {
        economy.pay(buyer, seller, 7);
        seller.settle();
    }
    require_conserved(economy, {&buyer, &seller});
    CHECK(total(seller) == 210);
}

TEST_CASE("rows are published and audited across a change of key") {
    Economy economy({.database = each_backend()});
    auto& buyer = economy.add_member(40);
    auto& seller = economy.add_member(0);
    economy.bank->close_period(economy.now);
    economy.pay(buyer, seller, 3);
    economy.bank->rotate_key(economy.now, ecash::make_bank_key(test_primes()));
    economy.now += 1h;
    require_conserved(economy, {&buyer, &seller});
    auto const row = economy.bank->close_period(economy.now);
    CHECK(row.keys.at(0).outstanding() == Credits{});
    CHECK(row.outstanding() == economy.bank->audit().outstanding);
    seller->audit(economy.now, wallet::AuditEffort::ask_the_bank);
    CHECK_FALSE(seller->ledger_report(economy.now).fault);
    CHECK(seller->ledger_report(economy.now).newest.value().number == 2);
}

TEST_CASE("the arbiter's store keeps its clock, its claims and its feed") {
    TempFolder const folder;
    auto const place = place_in(each_backend(), folder / "db");
    auto const claims = must(arbiter::open_store(place));
    std::array<arbiter::Claim, 4> made;
    claims->transact([&] {
        for (int i = 0; auto& claim : made) {
            claim.contract.deadline = Instant(std::chrono::seconds(10 - ++i));
            claims->set_clock(Instant(std::chrono::seconds(i)));
            claims->save(claims->clock(), claim);
        }
        made[0].state = ClaimState::voided;
        claims->save(claims->clock(), made[0]);
        claims->publish({made[0].contract.id(), ClaimState::voided});
        claims->trim_half_made(2);
    });
    auto const reopened = must(arbiter::open_store(place, store::IfMissing::refuse));
    CHECK(reopened->clock() == Instant(4s));
    CHECK(reopened->count_claims() == 1);
    CHECK(reopened->find(made[0].contract.id())->state == ClaimState::voided);
    CHECK_FALSE(reopened->find(made[1].contract.id()));
    CHECK_FALSE(reopened->next_due(Instant(5s)));
    CHECK(reopened->next_due(Instant(60s))->contract.id() == made[3].contract.id());
    reopened->erase(made[3].contract.id());
    CHECK(reopened->next_due(Instant(60s))->contract.id() == made[2].contract.id());
    CHECK(reopened->feed_page({}, 0, {}, real_primitives()).entries.size() == 1);
    CHECK(reopened->feed_page({}, UINT64_MAX, {}, real_primitives()).head.value.position.length == 1);
}

} // namespace quid::test
