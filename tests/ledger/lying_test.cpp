// A bank that has its real keys, and publishes or states what it likes.
#include "audited.hpp"

namespace quid::test {
namespace {

using Holdings = std::vector<ledger::Holding>;

struct Lying : Audited {
    /// Shows these members another version of the newest row, proved as well as the lie allows.
    void forge(std::vector<Purser*> const& deceived, std::function<void(ledger::Row&, Holdings&)> const& lie,
               std::function<void(ledger::Sheet&)> const& spoil = {}) {
        auto row = books->row(books->rows_published())->row;
        auto holdings = books->holdings(row.number);
        lie(row, holdings);
        auto sheets = ledger::prove_row(row, holdings, {books->sheets(row.number - 1, 0, 1).at(0).cells});
        if (spoil) {
            spoil(sheets.at(0));
            row.sheets = sheets[0].digest_after({});
        }
        ledger::SignedRow const forged{row, sign(books->signing_keys()->feed, row.head()).signature};
        for (auto* const member : deceived) {
            member->intercept = [=, this](ByteView bytes) {
                auto const request = must(decode<bank::Request>(bytes));
                if (auto const* const asked = std::get_if<bank::RowRequest>(&request);
                    asked && asked->number == row.number) {
                    return encode(bank::Reply(bank::RowReply{books->rows_published(), forged}));
                }
                if (auto const* const asked = std::get_if<bank::SheetsRequest>(&request);
                    asked && asked->row == row.number) {
                    return encode(bank::Reply(bank::SheetsPage(sheets)));
                }
                return bank->answer(now, bytes);
            };
        }
    }

    /// Changes each reply of one kind on its way to the member.
    template <class Reply>
    void alter(Purser& member, std::function<void(Reply&)> const& change) {
        member.intercept = [=, this, inner = member.intercept](ByteView request) {
            auto reply = must(decode<bank::Reply>(inner ? must(inner(request)) : bank->answer(now, request)));
            if (auto* const chosen = std::get_if<Reply>(&reply)) {
                change(*chosen);
            }
            return encode(reply);
        };
    }

    void misstate(Purser& member, std::function<void(bank::Statement&)> const& change) {
        member.intercept = [=, this](ByteView request) {
            return with_lie(*this, bank->answer(now, request), [&](bank::Slip& slip) { change(slip.statement); });
        };
    }

    void require_public_fault(std::string const& words) {
        require_refused(audit_publicly(buyer), words);
        auto const fault = require_fault(buyer, words);
        CHECK(fault.evidence.back().value.number == 2);
        CHECK_THAT(must(weigh(fault)), Catch::Matchers::Contains(words));
    }

    void edit_account(Purser& member, std::function<void(bank::Account&)> const& edit) {
        auto account = *books->account(number_of(member));
        edit(account);
        books->save(account);
    }
};

} // namespace

TEST_CASE_METHOD(Lying, "credit from nothing is caught by anyone") {
    SECTION("put into an account") {
        edit_account(seller, [](bank::Account& account) { account.balance += Credits{1}; });
        bank->close_period(now);
        require_public_fault("add up to the 21 granted");
    }
    SECTION("balanced by coins that never came back") {
        bank->close_period(now);
        forge({&buyer}, [](ledger::Row& row, Holdings& holdings) {
            holdings[1].balance += Credits{1};
            row.keys[0].redeemed += Credits{1};
        });
        require_public_fault("feed of deposits");
    }
    SECTION("balanced by taking back a withdrawal that an earlier row showed") {
        bank->close_period(now);
        forge({&buyer}, [&](ledger::Row& row, Holdings& holdings) {
            auto const lowered = ledger::Flow{count(books->row(1)->row.keys[0].withdrawn) - 1};
            holdings[1].balance += row.keys[0].withdrawn - lowered;
            row.keys[0].withdrawn = lowered;
        });
        require_public_fault("takes back");
    }
    SECTION("as coins that were signed off the books and then deposited") {
        auto const key = ecash::id_of(bank->parameters().bank_keys.back());
        books->feed(community::FeedName::serials).append(encode(community::SerialEntry{{}, key, Credits{32}}));
        bank->close_period(now);
        require_public_fault("have come back than were withdrawn");
    }
}

TEST_CASE_METHOD(Lying, "a negative balance that offsets another is caught by anyone") {
    bank->close_period(now);
    forge({&buyer}, [](ledger::Row&, Holdings& holdings) {
        holdings[0].balance += holdings[1].balance + Credits{1};
        holdings[1].balance = Credits{-1};
    });
    require_public_fault("between nothing and all credit");
}

TEST_CASE_METHOD(Lying, "a row whose parts do not fit is caught by anyone") {
    bank->close_period(now);
    auto const truth = [](ledger::Row&, Holdings&) {};
    SECTION("a change that does not lead to the balance") {
        forge({&buyer}, truth, [](ledger::Sheet& sheet) { sheet.cells[1].change = sheet.cells[0].change; });
        require_public_fault("account 2 does not follow");
    }
    SECTION("a balance that is no point") {
        forge({&buyer}, truth, [](ledger::Sheet& sheet) { sheet.cells[1].balance = {}; });
        require_public_fault("between nothing and all credit");
    }
    SECTION("cells that were not signed") {
        alter<bank::SheetsPage>(buyer, [](auto& page) { page[0].cells[1].token = page[0].cells[0].token; });
        require_refused(audit_publicly(buyer), "not those that the bank signed");
    }
    SECTION("a dropped account") {
        forge({&buyer}, [](ledger::Row&, Holdings& holdings) {
            holdings[0].balance += holdings[1].balance;
            holdings.pop_back();
        });
        require_public_fault("takes back");
    }
    SECTION("other keys than this member was shown") {
        forge({&buyer}, [](ledger::Row& row, Holdings&) { row.parameters.bytes[0] ^= 1U; });
        require_public_fault("other keys or parameters");
    }
    SECTION("another feed") {
        forge({&buyer}, [](ledger::Row& row, Holdings&) { row.serials.digest.bytes[0] ^= 1U; });
        require_public_fault("feed of deposits");
    }
    SECTION("no signature") {
        alter<bank::RowReply>(buyer, [](auto& reply) { reply.row->row.granted += Credits{1}; });
        require_fault(buyer, "has not signed");
    }
    SECTION("a row that is withheld") {
        alter<bank::RowReply>(buyer, [](auto& reply) { reply.row.reset(); });
        require_fault(buyer, "withholds row 1");
    }
}

TEST_CASE_METHOD(Lying, "a hidden debit adds up in public, and is caught by its victim") {
    auto const steal = [](ledger::Row&, Holdings& holdings) {
        holdings[0].balance += Credits{2};
        holdings[1].balance -= Credits{2};
    };
    SECTION("in the ledger only") {
        bank->close_period(now);
        forge({&seller}, steal);
        require_fault(seller, "does not hold its balance of 6");
    }
    SECTION("in the ledger, with totals that leave out a deposit") {
        bank->close_period(now);
        forge({&seller}, steal);
        alter<ledger::Totals>(seller, [](auto& totals) { totals.paid_in = std::min(totals.paid_in, ledger::Flow{3}); });
        require_fault(seller, "but it had 1 granted, 5 paid in");
    }
    SECTION("in the account too, as a withdrawal that was never made") {
        edit_account(seller, [](bank::Account& account) {
            account.balance -= Credits{2};
            account.withdrawn += Credits{2};
        });
        edit_account(buyer, [](bank::Account& account) { account.balance += Credits{2}; });
        bank->close_period(now);
        require_fault(seller, "holds 4 credits, but this wallet's history leaves 6");
    }
    SECTION("in the account too, by taking back a grant") {
        edit_account(seller, [](bank::Account& account) {
            account.balance -= Credits{1};
            account.granted -= Credits{1};
        });
        auto fault = require_fault(seller, "and later 0 granted");
        CHECK_THAT(must(weigh(fault)), Catch::Matchers::Contains("took back figures"));
        std::ranges::reverse(fault.slips);
        require_refused(weigh(fault), "shows no fault");
    }
    SECTION("by stating more than the ledger will hold") {
        misstate(seller, [](auto& statement) { statement.balance += Credits{2}; });
        CHECK_THAT(must(weigh(require_fault(seller, "can explain only"))), Catch::Matchers::Contains("do not come to"));
    }
    must(audit_publicly(seller));
}

TEST_CASE_METHOD(Lying, "a period that ends early for one member, or not at all, is reported") {
    SECTION("early") {
        misstate(seller, [](auto& statement) { statement.periods_ended = 2; });
        require_sound(seller, 1);
        now += 2h;
        CHECK_THAT(audit(seller).problem, Catch::Matchers::Contains("ended the period of row 2, but does not publish"));
    }
    SECTION("not at all") {
        misstate(seller, [](auto& statement) { statement.periods_ended = 1; });
        bank->close_period(now);
        require_fault(seller, "its period has not ended");
    }
}

TEST_CASE_METHOD(Lying, "parameters that no row covers are caught, since members could not compare them") {
    must(bank->amend(settings));
    // A visit and the reading of the parameters come in either order, and it takes a visit after the reading.
    buyer.settle();
    buyer.settle();
    bank->close_period(now);
    forge({&buyer}, [&](ledger::Row& row, Holdings&) {
        row.parameters_version = 1;
        row.parameters = books->row(1)->row.parameters;
    });
    must(audit_publicly(buyer));
    require_fault(buyer, "does not cover the keys and parameters");
}

TEST_CASE_METHOD(Lying, "a second ledger with other row numbers is caught by a member who meets it") {
    buyer->compare_ledger(sign(books->signing_keys()->feed, ledger::Head{1'000'000}));
    buyer->audit(now, wallet::AuditEffort::if_news);
    REQUIRE(buyer->ledger_report(now).fault);
    require_fault(buyer, "a row 1000000, and shows only 1 here");
}

TEST_CASE_METHOD(Lying, "a newcomer who is left out of the ledger notices") {
    auto& newcomer = add_member(0);
    bank->close_period(now);
    forge({&newcomer}, [&](ledger::Row& row, Holdings& holdings) {
        holdings.pop_back();
        row.supplement->measures = books->row(1)->row.measures();
    });
    must(audit_publicly(newcomer));
    require_fault(newcomer, "leaves out this account");
}

TEST_CASE_METHOD(Lying, "a rewritten row is caught, with both signatures, and stays on record") {
    bank->close_period(now);
    require_sound(buyer, 2);
    forge({&buyer, &seller}, [](ledger::Row&, Holdings&) {});
    auto const fault = require_fault(buyer, "has rewritten row 2");
    REQUIRE(fault.evidence.size() == 2);
    CHECK(fault.evidence[0].value.number == fault.evidence[1].value.number);
    CHECK(fault.evidence[0].value.row != fault.evidence[1].value.row);
    buyer.intercept = {};
    CHECK(must(weigh(fault)) == "the bank has signed two versions of row 2");
    buyer.restart();
    require_fault(buyer, "has rewritten row 2");

    bank->close_period(now);
    require_refused(audit_publicly(seller), "row 3 is wrong: it continues another history");
}

TEST_CASE_METHOD(Lying, "a row that is taken back is caught") {
    require_sound(buyer, 1);
    alter<bank::RowReply>(buyer, [](auto& reply) { reply = {}; });
    require_fault(buyer, "no longer shows row 1");
}

TEST_CASE_METHOD(Lying, "members who were shown different rows find out from each other") {
    bank->close_period(now);
    forge({&seller}, [](ledger::Row&, Holdings&) {});
    require_sound(buyer, 2);
    auto const head = *buyer->standing().ledger_head;

    // A peer cannot frame the bank.
    auto made_up = head;
    made_up.value.row.bytes[0] ^= 1U;
    buyer->compare_ledger(made_up);
    buyer->compare_ledger(head);
    require_sound(buyer, 2);

    // One hears of the other's row before it has its own, and the other after.
    seller->compare_ledger(head);
    CHECK(require_fault(seller, "different versions of row 2").evidence.size() == 2);
    buyer->compare_ledger(*seller->standing().ledger_head);
    require_fault(buyer, "different versions of row 2");
}

TEST_CASE_METHOD(Lying, "the audit goes on after a fault, and the verdict stays") {
    bank->close_period(now);
    SECTION("a wrong row") {
        forge({&buyer}, [](ledger::Row&, Holdings& holdings) { holdings[1].balance += Credits{1}; });
    }
    SECTION("a row that is withheld") {
        alter<bank::RowReply>(
            buyer, [](auto& reply) { reply.row = reply.row && reply.row->row.number == 2 ? std::nullopt : reply.row; });
    }
    auto const first = require_fault(buyer, "row 2");
    CHECK(audit(buyer).newest.value().number == 1);

    bank->close_period(now);
    buyer.restart();
    buyer.settle();
    buyer->audit(now, wallet::AuditEffort::if_news);
    CHECK(buyer->ledger_report(now).newest.value().number == 3);
    CHECK(buyer->ledger_report(now).later_faults.empty());

    edit_account(seller, [](bank::Account& account) { account.balance += Credits{1}; });
    bank->close_period(now);
    auto const report = audit(buyer);
    CHECK(report.fault.value().what == first.what);
    REQUIRE(report.later_faults.size() == 1);
    CHECK_THAT(report.later_faults[0].what, Catch::Matchers::Contains("row 4 is wrong"));

    int requests = 0;
    count_requests(buyer, requests);
    buyer->audit(now + 1h, wallet::AuditEffort::if_news);
    CHECK(requests == 0);
}

TEST_CASE_METHOD(Lying, "a bank that claims endless rows neither floods the audit nor leads it astray") {
    require_sound(buyer, 1);
    misstate(buyer, [](auto& statement) { statement.periods_ended = 2; });
    alter<bank::RowReply>(buyer, [](auto& reply) { reply.published = 4'000'000'000; });
    buyer->compare_ledger(sign(books->signing_keys()->feed, ledger::Head{1'000'000}));
    buyer.settle();
    int requests = 0;
    count_requests(buyer, requests);
    for (auto waited = 0s; waited < 5min; waited += 10s) {
        buyer->audit(now + waited, wallet::AuditEffort::if_news);
    }
    CHECK(requests == 9);
    CHECK(buyer->ledger_report(now).faults().size() == 3);

    buyer.intercept = {};
    bank->close_period(now);
    bank->close_period(now);
    CHECK(audit(buyer).newest.value().number == 3);
    // Faults of one kind have left room for another.
    CHECK_THAT(audit(buyer).faults().back().what, Catch::Matchers::Contains("a row 1000000"));
}

TEST_CASE_METHOD(Lying, "a member can have the rows from before it joined checked") {
    bool const is_honest = GENERATE(true, false);
    bank->close_period(now);
    auto& latecomer = add_wallet();
    if (!is_honest) {
        forge({&latecomer}, [](ledger::Row&, Holdings& holdings) { holdings[1].balance += Credits{1}; });
    }
    bank->close_period(now);
    must(latecomer->join(now, invite(3)));
    require_sound(latecomer, 3);
    CHECK(latecomer->ledger_report(now).first_row == 3);

    std::vector<double> progress;
    latecomer->audit(now, wallet::AuditEffort::all_rows, [&](double done) { progress.push_back(done); });
    auto const report = latecomer->ledger_report(now);
    CHECK(report.first_row == 1);
    CHECK(report.newest.value().number == 3);
    CHECK(progress == std::vector{0.0, 1.0 / 3, 2.0 / 3});
    REQUIRE(report.faults().size() == (is_honest ? 0 : 1));
    CHECK((is_honest || report.fault->what.starts_with("row 2 is wrong")));
}

TEST_CASE_METHOD(Lying, "the fault that a wallet of the first release has stored stays on record") {
    auto first_release = wallet::schema;
    first_release.migrations = first_release.migrations.first(1);
    auto const file = folder / "first-release.db";
    wallet::LedgerFault const fault{"row 1 is wrong", {books->row(1)->head()}};
    must(store::Database::open(file, first_release, store::IfMissing::create, store::Checking::none))
        ->execute("UPDATE audit SET fault = ?", fault);
    auto const faults = must(wallet::Wallet::open(file, buyer))->ledger_report(now).faults();
    REQUIRE(faults.size() == 1);
    CHECK(encode(faults[0]) == encode(fault));
}

} // namespace quid::test
