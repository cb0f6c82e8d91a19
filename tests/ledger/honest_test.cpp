#include "audited.hpp"

#include "quid/cashlib/bank/ledger_source.hpp"

namespace quid::test {

TEST_CASE_METHOD(Audited, "an honest ledger passes for members, latecomers and strangers") {
    bank->close_period(now);
    must(bank->grant(now, number_of(seller), Credits{7}));
    auto& latecomer = add_member(3);
    pay(buyer, latecomer, 2);
    auto const row = bank->close_period(now);
    CHECK(row.granted == Credits{31});
    CHECK(row.outstanding() == bank->audit().outstanding);
    for (auto* const member : {&buyer, &seller, &latecomer}) {
        require_sound(*member, 3);
    }
    CHECK(latecomer->ledger_report(now).first_row == 2);
    must(audit_publicly(buyer));
    buyer.restart();
    CHECK(buyer->standing().ledger_head->value == row.head());
}

TEST_CASE_METHOD(Audited, "a restore, an old copy and a charge raise no false alarm") {
    auto& old_copy = add_copy(seller);
    buyer.settle();
    seller.settle();
    pay(buyer, seller, 9);
    seller.settle();
    bank->close_period(now);
    require_sound(old_copy, 2);

    auto const undeposited = pay(buyer, old_copy, 1);
    auto& restored = add_wallet();
    must(restored->restore(now, must(buyer->community_link()), must(buyer->recovery_phrase())));
    restored.settle();
    bank->close_period(now);
    old_copy.settle();
    bank->close_period(now);
    require_sound(restored, 4);
    require_sound(old_copy, 4);
    CHECK(lines_of(restored, LineKind::charge) == -count(undeposited.setup.facts.value));
}

TEST_CASE_METHOD(Audited, "an idle account's cell changes like any other, and only its owner can open it") {
    auto const cells = [&] { return books->sheets(bank->close_period(now).number, 0, 1).at(0).cells; };
    auto const first = cells();
    auto const second = cells();
    auto const balance = account_of(*this, buyer).balance;
    Cheat const owner(*this, buyer);
    CHECK(first[0].change != second[0].change);
    CHECK(first[0].balance != second[0].balance);
    CHECK(first[0].token != second[0].token);
    CHECK(ledger::holds(second[0], owner.keys.secret, balance));
    CHECK_FALSE(ledger::holds(second[0], owner.keys.secret, balance + Credits{1}));
    CHECK_FALSE(ledger::holds(second[0], Cheat(*this, seller).keys.secret, balance));
}

TEST_CASE("rows without accounts or credit, and over several sheets, are sound") {
    Economy economy;
    community::Charter charter(economy.bank->parameters().id());
    must(charter.add(must(bank::BankStore::open(economy.bank_file))->parameters_after(0, 1).at(0)));
    ledger::Auditor auditor(bank::ledger_source([&](bank::Request const& request) {
                                return decode<bank::Reply>(economy.bank->answer(economy.now, encode(request)));
                            }),
                            charter);
    for (auto const& [accounts, credit] : {std::pair(0, 0), {1, 0}, {31, 1}, {1, 1000}}) {
        economy.open_accounts(accounts, credit);
        economy.bank->close_period(economy.now);
        REQUIRE(must(auditor.advance()));
    }
    CHECK(auditor.last()->cells.size() == 2);
    CHECK_FALSE(must(auditor.advance()));
}

TEST_CASE_METHOD(Audited, "a row is due each period, once among processes, and outlives a crash in its making") {
    auto const other = must(bank::Bank::open(must(bank::BankStore::open(bank_file)), scheme));
    CHECK_FALSE(bank->close_period_if_due(now + 23h, 10min));
    now += 24h;
    CHECK_THROWS(bank->close_period_if_due(now, 10min, [](double) { throw std::runtime_error("a crash"); }));
    require_sound(buyer, 1);
    pay(buyer, seller, 1);
    seller.settle();
    CHECK_FALSE(other->close_period_if_due(now, 10min));

    // Both finish the row, and both must end with the same one.
    now += 10min;
    std::optional<ledger::Row> quicker;
    auto const slower =
        bank->close_period_if_due(now, 10min, [&](double) { quicker = other->close_period_if_due(now, 10min); });
    CHECK(slower.value().head() == quicker.value().head());
    require_sound(seller, 2);
}

TEST_CASE_METHOD(Audited, "a wrong clock is reported while it lasts, and accuses nobody") {
    bank->close_period(now + 5h);
    CHECK_THAT(audit(buyer).problem, Catch::Matchers::Contains("ahead of this machine's clock"));
    now += 5h;
    require_sound(buyer, 2);
}

TEST_CASE_METHOD(Audited, "a bank that is away or stops publishing is reported, and not taken for a liar") {
    bank_down = true;
    CHECK(audit(buyer).problem == "cannot reach the bank");
    bank_down = false;
    now += 50h;
    CHECK_THAT(audit(buyer).problem, Catch::Matchers::Contains("no checked row for the last 2d"));
    bank->close_period(now);
    require_sound(buyer, 2);
}

} // namespace quid::test
