#pragma once

#include "quid/cashlib/bank/ledger_source.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {

/// A bank that has published one row, and two members who have traded since.
struct Audited : Economy {
    Audited() {
        bank->close_period(now);
        pay(buyer, seller, 5);
        seller.settle();
        buyer.settle();
    }

    wallet::LedgerReport audit(Purser& member) {
        member.settle();
        member->audit(now, wallet::AuditEffort::ask_the_bank);
        return member->ledger_report(now);
    }

    void require_sound(Purser& member, std::uint32_t rows) {
        auto const report = audit(member);
        CHECK(report.fault.value_or(wallet::LedgerFault{}).what.empty());
        CHECK(report.problem.empty());
        REQUIRE(report.newest.value().number == rows);
    }

    wallet::LedgerFault require_fault(Purser& member, std::string const& words) {
        auto const fault = audit(member).fault;
        REQUIRE(fault);
        CHECK_THAT(fault->what, Catch::Matchers::Contains(words));
        for (auto const& head : fault->evidence) {
            CHECK(head.is_signed_by(bank->parameters().bank_feed_key));
        }
        return *fault;
    }

    /// The whole ledger, as someone with no account is shown it on this member's link.
    Result<> audit_publicly(Purser& through) {
        community::Charter charter(bank->parameters().id());
        must(charter.add(books->parameters_after(0, 1).at(0)));
        ledger::Auditor auditor(
            bank::ledger_source([&](bank::Request const& request) {
                return through.ask_bank(settings.server.url, {}, encode(request), {}).and_then(decode<bank::Reply>);
            }),
            charter);
        while (true) {
            QUID_TRY(more, auditor.advance());
            if (!more) {
                return {};
            }
        }
    }

    Purser& buyer = add_member(20);
    Purser& seller = add_member(1);
    std::unique_ptr<bank::BankStore> const books = must(bank::BankStore::open(bank_file));
};

} // namespace quid::test
