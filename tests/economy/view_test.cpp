// What the operator is shown of the members and their trade.
#include "operated.hpp"

namespace quid::test {

TEST_CASE_METHOD(Operated, "a member's figures tell earnings from returned coins, and explain its balance") {
    auto& buyer = add_member(1000);
    auto& seller = add_member(0);
    pay(buyer, seller, 100);
    seller.settle();
    Cheat cheat(*this, buyer);
    Cheat const payee(*this, seller);
    auto const payment = cheat.payment(cheat.free_coin(4), payee);
    REQUIRE(payee.deposit(payment).paid == Credits{4});
    REQUIRE(payee.deposit(payment).paid == Credits{4});
    REQUIRE(cheat.give_back(cheat.returned(cheat.take_purse(1, 8).at(0))).paid == Credits{8});
    auto const last_visit = now += 3 * day;
    seller.settle();

    auto const members = bank->economy().members();
    CHECK(count(members.at(0).earned) == 0);
    CHECK(count(members.at(0).returned) >= 8);
    CHECK(count(members.at(1).earned) == 104);
    CHECK(members.at(0).last_seen == last_visit - 3 * day);
    CHECK(members.at(1).last_seen == last_visit);
    CHECK(bank->economy().members_seen_since(now - day) == 1);
    for (auto const& m : members) {
        CHECK(count(m.account.granted) + count(m.earned) + count(m.returned) - count(m.withdrawn) - count(m.charged) ==
              count(m.account.balance));
    }
}

TEST_CASE_METHOD(Operated, "turnover and its concentration are shown by day and by week, without the coins' records") {
    auto const monday = now = std::chrono::sys_days(std::chrono::year(2024) / 10 / 7);
    auto& buyer = add_member(1000);
    auto& large = add_member(0);
    auto& small = add_member(0);
    auto const sell = [&](Purser& seller, std::int64_t amount) {
        buyer.settle();
        seller.settle();
        pay(buyer, seller, amount);
        seller.settle();
    };
    sell(large, 12);
    sell(small, 4);
    now += 6 * day + 23h;
    sell(small, 16);
    now += 1h;
    must(bank->treasury().grant_to_all(now, Credits{2}));
    books->database().execute("DELETE FROM presentations");

    auto const days = bank->economy().periods(now, bank::Stride::day, 100);
    REQUIRE(days.size() == 8);
    CHECK(days[0].start == monday);
    CHECK(count(days[0].turnover) == 16);
    CHECK(days[0].sellers == 2);
    CHECK(days[0].top_percentage() == 75);
    CHECK(count(days[0].granted) == 1000);
    CHECK_FALSE(days[1].top_percentage());
    CHECK(days[6].top_percentage() == 100);
    CHECK(count(days[7].granted) == 6);
    CHECK(bank->economy().periods(now, bank::Stride::day, 2).front().start == days[6].start);

    auto const weeks = bank->economy().periods(now, bank::Stride::week, 100);
    REQUIRE(weeks.size() == 2);
    CHECK(weeks[0].start == monday);
    CHECK(count(weeks[0].turnover) == 32);
    CHECK(count(weeks[0].top_tenth) == 20);
    CHECK(weeks[1].sellers == 0);
}

TEST_CASE_METHOD(Operated, "the operator is warned when trade dries up, and not in a community's first week") {
    auto view = bank->economy();
    open_accounts(1, 0);
    CHECK_FALSE(view.drought(now += 30 * day));
    open_accounts(1, 0);
    CHECK_FALSE(view.drought(now + 6 * day));
    CHECK_THAT(view.drought(now + 7 * day).value().describe(), Catch::Matchers::Contains("dried up"));

    auto const trade_daily = [&](int days, std::int64_t credit) {
        for (int passed = 0; passed < days; ++passed) {
            bank::EconomyStore(books->database()).count_earning(now += day, bank::AccountNumber{1}, Credits{credit});
        }
    };
    trade_daily(35, 100);
    CHECK_FALSE(view.drought(now));
    trade_daily(7, 25);
    CHECK_FALSE(view.drought(now));
    trade_daily(7, 10);
    auto const drought = view.drought(now).value();
    CHECK(count(drought.last_week) == 70);
    CHECK(count(drought.usual_week) == (3 * 700 + 175) / 4);
    trade_daily(2, 100);
    CHECK_FALSE(view.drought(now));
}

TEST_CASE("a bank of 0.1.0 gets its running totals, and its ledger goes on") {
    TempFolder const unpacked;
    std::string const archive = QUID_SOURCE "/tests/released/0.1.0/folders.tar.xz";
    output_of({"tar", "-xJf", archive, "--no-same-owner", "-C", unpacked.path()});
    auto const database = each_backend();
    if (database) {
        output_of({"psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", unpacked / "bank.sql", database->text});
    }
    auto const bank = must(bank::Bank::open(place_in(database, unpacked / "bank/bank.db")));

    auto const members = bank->economy().members();
    REQUIRE(members.size() == 3);
    CHECK(count(members[0].earned) == 46);
    CHECK(count(members[1].earned) == 0);
    CHECK(members[0].last_seen > members[0].account.opened + 30min);
    auto const later = members[0].last_seen + 1h;
    auto const week = bank->economy().periods(later, bank::Stride::week, 1).at(0);
    CHECK(count(week.turnover) == 46);
    CHECK(count(week.granted) == 2408);

    must(bank->treasury().grant_to_all(later, Credits{10}));
    using enum ledger::MeasureKind;
    CHECK(tallies_of(bank->close_period(later).measures()) ==
          Tallies{{invites, 3, 2308}, {single, 1, 100}, {many, 2, 20}});
    auto const row = must(audit_ledger_of(*bank, later));
    CHECK(row.number == 3);
    CHECK(row.granted == Credits{2428});
}

} // namespace quid::test
