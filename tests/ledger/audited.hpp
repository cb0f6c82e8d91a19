#pragma once

#include "quid/cashlib/bank/ledger_source.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/ledger/auditor.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"
#include "quid/cashlib/wallet/evidence.hpp"
#include "quid/cashlib/wallet/receipts.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {

/// A bank that has published one row, and two members who have traded since.
struct Audited : Economy {
    Audited() {
        bank_admits_gaps = false;
        bank->close_period(now);
        pay(buyer, seller, 5);
        seller.settle();
        buyer.settle();
    }

    wallet::LedgerReport audit(Purser& member) {
        member.settle();
        member->audit(now, wallet::AuditEffort::ask_the_bank);
        return member->ledger_report(now, wallet::ReportDetail::with_slips);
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

    /// The bank, as someone with no account is shown it on this member's link.
    bank::Ask public_link(Purser& through) {
        return [this, &through](bank::Request const& request) {
            return through.ask_bank(settings.server.url, {}, encode(request), {}).and_then(decode<bank::Reply>);
        };
    }

    community::Charter public_charter() {
        community::Charter charter(bank->parameters().id());
        must(wallet::extend_charter(charter, public_link(buyer)));
        return charter;
    }

    /// What a stranger makes of a member's fault.
    Result<std::string> weigh(wallet::LedgerFault const& fault) {
        return wallet::check_evidence(scheme, public_charter(), public_link(buyer), fault);
    }

    /// Has the bank change its slips for orders of one kind, and sign them.
    template <class Order>
    void lie_to(Purser& member, std::function<void(Order const&, bank::Slip&)> const& lie) {
        member.intercept = [=, this](ByteView request) {
            auto const order = order_in<Order>(request);
            auto const reply = bank->answer(now, request);
            return order ? with_lie(*this, reply, [&](bank::Slip& slip) { lie(*order, slip); }) : reply;
        };
    }

    /// Counts the requests that are passed on from now on.
    void count_requests(Purser& member, int& count) {
        member.intercept = [&count, this, inner = member.intercept](ByteView request) -> Result<Bytes> {
            ++count;
            return inner ? inner(request) : bank->answer(now, request);
        };
    }

    /// A new wallet with the member's phrase, which has not yet visited the bank.
    Purser& restore(Purser& member) {
        auto& restored = add_wallet();
        must(restored->restore(now, must(member->community_link()), must(member->recovery_phrase())));
        return restored;
    }

    /// Coins of one credit that the member's wallet does not know of.
    std::vector<wallet::StoredCoin> hidden_coins(Purser& member) {
        must(bank->grant(now, number_of(member), Credits{4}));
        return Cheat(*this, member).take_purse(4, 1);
    }

    Result<> audit_publicly(Purser& through) {
        community::Charter charter(bank->parameters().id());
        must(charter.add(books->parameters_after(0, 1).at(0)));
        ledger::Auditor auditor(bank::ledger_source(public_link(through)), charter);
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
