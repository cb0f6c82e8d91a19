// Every query of the bank and the arbiter, on both kinds of database.
#include "quid/cashlib/arbiter/limits.hpp"
#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/market/market.hpp"
#include "quid/tests/postgres/backends.hpp"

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
    // The old coins come back in two parts, with a hold between them.
    for (int step = 0; step < 4; ++step) {
        economy.now += 4h;
        require_conserved(economy, {&buyer, &seller});
    }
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
    CHECK_FALSE(claims->clock());
    CHECK_FALSE(claims->first_release_cutoff());
    Pseudonym const opener{{2}};
    std::array<arbiter::Claim, 3> made;
    claims->transact([&] {
        for (std::uint8_t i = 0; auto& claim : made) {
            claim.id = {{++i}};
            claim.opener = opener;
            claim.terms.deadline = Instant(std::chrono::seconds(10 - i));
            claims->set_clock(Instant(std::chrono::seconds(i)));
            claims->save(claim);
            claims->charge(claims->clock().value(), opener, 100);
        }
        made[0].make_void();
        claims->save(made[0]);
        claims->save(made[0]);
    });
    auto const reopened = must(arbiter::open_store(place, store::IfMissing::refuse));
    CHECK(reopened->clock() == Instant(3s));
    CHECK_FALSE(reopened->first_release_cutoff());
    CHECK(reopened->find(made[0].id)->stage == arbiter::Stage::voided);
    CHECK(reopened->usage_of(opener).undecided == 2);
    CHECK_FALSE(reopened->next_due(Instant(5s)));
    CHECK(reopened->next_due(Instant(60s))->id == made[2].id);
    reopened->erase(made[2].id);
    reopened->erase(made[0].id);
    CHECK(reopened->next_due(Instant(60s))->id == made[1].id);
    CHECK(reopened->count_claims() == 1);
    CHECK(reopened->feed().page({}, 0, {}).entries.size() == 1);
    CHECK(reopened->feed().page({}, UINT64_MAX, {}).head.value.position.length == 1);

    reopened->forget_charges_before(Instant(3s));
    CHECK(reopened->usage_of(opener).bytes == 300);
    reopened->forget_charges_before(Instant(4s));
    CHECK(reopened->usage_of(opener).bytes == 0);

    CHECK_FALSE(reopened->least_lag());
    for (auto const lag : {5s, 3s, 4s}) {
        reopened->note_lag(Instant(1h), lag);
    }
    reopened->note_lag(Instant(25h), 9s);
    CHECK(reopened->least_lag() == 3s);
    reopened->forget_lags_before(Instant(26h));
    CHECK(reopened->least_lag() == 9s);

    std::array<Signed<community::Parameters>, 2> const versions{{{{.version = 1}}, {{.version = 2}}}};
    reopened->add_parameters(std::span(versions).first(1));
    reopened->add_parameters(versions);
    CHECK(reopened->parameters_after(0).size() == 2);
    CHECK(reopened->parameters_after(1).at(0).value.version == 2);
}

TEST_CASE("the arbiter's store of the first release is upgraded, and its claims go on") {
    TempFolder const folder;
    auto const place = place_in(each_backend(), folder / "db");
    auto const today = wall_clock();
    auto const stored = GENERATE(false, true) ? today + 1000h : Instant(4s);
    std::array<arbiter::FirstReleaseClaim, 4> made;
    auto const id = [&](std::size_t which) { return first_release::id_of(made.at(which).contract); };
    {
        auto released = arbiter::schema;
        released.migrations = released.migrations.first(2);
        auto const database = must(store::Database::open(place, released));
        database->execute("INSERT INTO arbiter_clock (latest) VALUES (?)", stored);
        for (int i = 0; auto& claim : made) {
            claim.contract.deadline = Instant(std::chrono::seconds(10 - ++i));
            database->execute("INSERT INTO claims (contract, due, saved, claim) VALUES (?, ?, ?, ?)",
                              first_release::id_of(claim.contract), claim.due(), i, claim);
        }
    }
    auto const upgraded = must(arbiter::open_store(place, store::IfMissing::refuse));
    CHECK(upgraded->clock() == stored);
    CHECK(upgraded->last_served() == stored);
    auto const cut_off_from = upgraded->first_release_cutoff().value() - arbiter::first_release_grace;
    CHECK(cut_off_from >= std::max(stored, today));
    CHECK(cut_off_from <= std::max(stored, wall_clock()));
    made[0].state = ClaimState::voided;
    upgraded->save(Instant(4s), made[0]);
    upgraded->trim_half_made_of_first_release(2);
    CHECK(upgraded->count_claims() == 1);
    CHECK(upgraded->feed().end().length == 1);
    CHECK(upgraded->find_first_release(id(0))->state == ClaimState::voided);
    CHECK_FALSE(upgraded->find_first_release(id(1)));
    CHECK_FALSE(upgraded->next_first_release_due(Instant(5s)));
    CHECK(upgraded->next_first_release_due(Instant(60s))->contract == made[3].contract);
    upgraded->erase_first_release(id(3));
    CHECK(upgraded->next_first_release_due(Instant(60s))->contract == made[2].contract);
}

} // namespace quid::test
