// Grants to many, and how the ledger shows all new credit.
#include "operated.hpp"

namespace quid::test {

using bank::AccountNumber;
using ledger::MeasureKind;

struct RealBank : Restorable {
    RealBank() : Restorable(Crypto::real) {}
};

TEST_CASE_METHOD(OperatedWithLedger,
                 "a grant to all skips those who are frozen, and one to several reaches each once") {
    open_accounts(3, 10);
    must(bank->freeze(AccountNumber{2}));
    auto const all = must(bank->treasury().grant_to_all(now, Credits{100}));
    CHECK(all.accounts == 2);
    CHECK(all.skipped == 1);
    CHECK(all.total() == Credits{200});
    CHECK(granted() == Amounts{110, 10, 110});

    must(bank->treasury().grant(now, {AccountNumber{2}, AccountNumber{1}, AccountNumber{2}}, Credits{5}));
    must(bank->grant(now, AccountNumber{3}, Credits{1}));
    CHECK(granted() == Amounts{115, 15, 111});
    CHECK(bank->audit().is_balanced());
    CHECK(tallies_of(bank->close_period(now).measures()) ==
          Tallies{{MeasureKind::invites, 3, 30}, {MeasureKind::single, 1, 1}, {MeasureKind::many, 4, 210}});
}

TEST_CASE_METHOD(Operated, "a grant that cannot reach all of its accounts reaches none") {
    open_accounts(3, 0);
    auto treasury = bank->treasury();
    require_refused(treasury.grant(now, {AccountNumber{1}, AccountNumber{4}}, Credits{5}), "no account 4");
    require_refused(treasury.grant_to_all(now, Credits{count(Credits::last) / 2}), "must lie between");
    require_refused(treasury.grant_to_all(now, Credits{-1}), "must lie between");
    CHECK(granted() == Amounts{0, 0, 0});
}

TEST_CASE_METHOD(BackedUpWithLedger, "the ledger dates a grant and a new price by the end of their period") {
    auto const founded = bank->parameters().era.since;
    auto const first = bank->close_period(now += 1h);
    grant(seller, 5);
    settings.standard_price = Price{2048};
    must(bank->amend(settings));
    auto const second = bank->close_period(now += 1h);
    bank->close_period(now += 1h);

    auto const row = must(audit_publicly());
    CHECK(ledger::measure_of(row.measures(), MeasureKind::invites).latest == first.time);
    CHECK(ledger::measure_of(row.measures(), MeasureKind::single).latest == second.time);
    CHECK(row.prices() == std::vector<ledger::DatedPrice>{{Price::standard, founded}, {Price{2048}, second.time}});
    require_content({&buyer, &seller});
}

TEST_CASE_METHOD(RealBank, "an auditor refuses a row that misstates how credit was granted, or the price") {
    open_accounts(2, 500);
    must(bank->grant(now, AccountNumber{2}, Credits{7}));
    bank->close_period(now += 1h);
    open_accounts(1, 0);
    must(bank->treasury().grant_to_all(now, Credits{100}));
    settings.standard_price = Price{512};
    must(bank->amend(settings));
    bank->close_period(now += 1h);
    must(audit_publicly());

    auto const books = must(bank::BankStore::open(bank_file));
    auto draft = books->draft(2).value();
    auto& measures = draft.supplement->measures;
    auto& prices = draft.supplement->prices;
    REQUIRE(tallies_of(measures) ==
            Tallies{{MeasureKind::invites, 3, 1000}, {MeasureKind::single, 1, 7}, {MeasureKind::many, 3, 300}});
    std::string expected;
    SECTION("a grant is left out") {
        measures.pop_back();
        expected = "come to 1007 credits, and not to the 1307";
    }
    SECTION("a grant is made larger") {
        measures[2].credit += Credits{1};
        expected = "come to 1308 credits";
    }
    SECTION("a grant is hidden in an old one") {
        measures[1].credit += Credits{300};
        measures.pop_back();
        expected = "passes new ones off as old";
    }
    SECTION("a grant is dated back") {
        measures[2].latest -= 1h;
        expected = "passes new ones off as old";
    }
    SECTION("an old grant becomes part of a new one") {
        measures[2].credit += Credits{7};
        measures.erase(measures.begin() + 1);
        expected = "changes grants that the row before it lists";
    }
    SECTION("a kind is listed twice") {
        measures[2].kind = MeasureKind::single;
        expected = "some twice";
    }
    SECTION("a grant is called an invite") {
        measures[0].credit += Credits{300};
        ++measures[0].grants;
        measures.pop_back();
        expected = "more used invites than it has";
    }
    SECTION("a grant is blamed on a gap") {
        measures[2].kind = MeasureKind::recovered;
        expected = "has no gap";
    }
    SECTION("a new price is left out") {
        prices.pop_back();
        expected = "standard price";
    }
    SECTION("a new price is dated back") {
        prices.back().since -= 1h;
        expected = "standard price";
    }
    // The bank proves and signs the row anew, so nothing else is wrong with it.
    books->database().execute("UPDATE periods SET draft = ? WHERE number = 2", draft);
    books->database().execute("DELETE FROM ledger_rows WHERE number = 2");
    books->database().execute("DELETE FROM ledger_sheets WHERE ledger_row = 2");
    REQUIRE(bank->close_period_if_due(now, {}));
    require_refused(audit_publicly(), expected);
}

} // namespace quid::test
