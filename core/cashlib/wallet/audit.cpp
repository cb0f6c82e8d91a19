#include "quid/cashlib/wallet/audit.hpp"

#include "quid/cashlib/bank/ledger_source.hpp"

namespace quid::wallet {
namespace {

constexpr Duration longest_making = std::chrono::hours(1);

std::string in_words(ledger::Totals const& totals) {
    return fmt::format("{} granted, {} paid in, {} repaid, {} withdrawn and {} charged", totals.granted, totals.paid_in,
                       totals.repaid, totals.withdrawn, totals.charged);
}

} // namespace

Audit::Audit(Context& context, Link& link) : context_(context), store_(context.store), bank_(context, link) {
    if (auto const newest = store_.newest_row()) {
        context_.live()->ledger_head = newest->head();
    }
}

void Audit::begin(Instant now, Credentials const& member, bank::Statement const& first) {
    store_.update_books([&](Books& books) {
        books.paid_in = first.paid_in;
        books.first_row = std::max(first.periods_ended, 1U);
    });
    store_.note_statement(now, first, member.charter.version());
}

void Audit::check_statement(Instant now, Credentials const& member, bank::Statement const& statement,
                            ledger::Totals const& earlier, Credits unanswered) {
    auto books = store_.books();
    books.withdrawn += unanswered;
    auto const stated = statement.totals();
    // Another copy of this wallet may have paid in more, but every withdrawal is a purse that only our seed can open.
    auto own = stated;
    own.paid_in = std::max(books.paid_in, stated.paid_in);
    own.withdrawn = std::min(books.withdrawn, stated.withdrawn);
    if (statement.balance < own.balance()) {
        record(fmt::format("the bank says that the account holds {} credits, but this wallet's history leaves {}",
                           statement.balance, own.balance()),
               {});
    } else if (statement.balance > stated.balance()) {
        record(fmt::format("the bank says that the account holds {} credits, but can explain only {}",
                           statement.balance, stated.balance()),
               {});
    } else if (!stated.could_follow(earlier)) {
        record(fmt::format("the bank gave this account {}, and later {}", in_words(earlier), in_words(stated)), {});
    }
    store_.note_statement(now, statement, member.charter.version());
}

void Audit::compare(Signed<ledger::Head> const& head) {
    auto const member = context_.member();
    if (!member || !member->charter.is_signed_by_bank(head)) {
        return;
    }
    // The signature counts too: one of a member's own would mark that member in every session.
    if (auto const known = store_.first_head_heard(head); known != head) {
        record(fmt::format("the bank has shown different members different versions of row {}", head.value.number),
               {known, head});
    }
}

void Audit::record(std::string const& fault, std::vector<Signed<ledger::Head>> const& evidence) {
    store_.keep_first_fault({fault, evidence});
    context_.changed();
}

void Audit::run(Instant now, AuditEffort effort, ledger::Progress const& progress) {
    std::scoped_lock const lock(running_);
    auto const member = context_.member();
    if (!member || store_.fault()) {
        return;
    }
    auto const books = store_.books();
    auto const newest = store_.newest_row();
    // Read before the bank is asked, so that an honest one has it.
    auto const heard = store_.highest_head_heard();
    auto const checked = newest ? newest->row.number : 0;
    if (effort == AuditEffort::if_news && books.account.periods_ended == checked &&
        (!heard || heard->value.number <= checked)) {
        context_.live()->audit_problem.clear();
        return;
    }
    ledger::Auditor auditor(
        bank::ledger_source([&](bank::Request const& request) { return bank_.exchange(*member, request); }),
        member->charter, newest ? std::optional(ledger::CheckedRow{*newest, store_.newest_cells()}) : std::nullopt,
        books.first_row);
    auto const outcome = attempt([&] { return check_new_rows(now, *member, auditor, progress); });
    context_.live()->audit_problem = !outcome && !outcome.error().is_verdict() ? outcome.error().message : "";
    if (!outcome && outcome.error().is_verdict()) {
        record(outcome.error().message, auditor.evidence());
    } else if (outcome && heard && heard->value.number > auditor.published()) {
        record(fmt::format("the bank has shown another member a row {}, and shows only {} here", heard->value.number,
                           auditor.published()),
               {*heard});
    } else if (outcome && store_.first_news_after(auditor.published()).value_or(now) + longest_making < now) {
        // A bank that ends a period early for one member can leave that member's later income out of the row. Our
        // own clock may be what is wrong, so this is never a fault.
        context_.live()->audit_problem =
            fmt::format("the bank has ended the period of row {}, but does not publish it", auditor.published() + 1);
    }
}

Result<> Audit::check_new_rows(Instant now, Credentials const& member, ledger::Auditor& auditor,
                               ledger::Progress const& progress) {
    QUID_CHECK(auditor.confirm());
    while (true) {
        QUID_TRY(has_advanced, auditor.advance(progress));
        if (!has_advanced) {
            return {};
        }
        auto const& checked = *auditor.last();
        // Asked after the row, so that it is sure to be later.
        auto const statement = bank_.slip_for(member, bank::StatementRequest{}).map([](Signed<bank::Slip> const& slip) {
            return slip.value.statement;
        });
        if (!statement) {
            return fail_for_now("{}", statement.error().message);
        }
        store_.note_statement(now, *statement, member.charter.version());
        QUID_CHECK(check_own_cell(member, statement->number, checked));
        compare(checked.published.head());
        store_.save(checked.published, checked.cells);
        context_.live()->ledger_head = checked.published.head();
        context_.changed();
    }
}

Result<> Audit::check_own_cell(Credentials const& member, bank::AccountNumber account,
                               ledger::CheckedRow const& checked) {
    auto const& row = checked.published.row;
    auto const [before, after, parameters_version] = store_.statements_around(row.number);
    if (!after) {
        return fail("the bank has published row {}, but tells this account that its period has not ended", row.number);
    }
    if (row.parameters_version < parameters_version) {
        return fail("row {} does not cover the keys and parameters that the bank had already shown here", row.number);
    }
    auto const* const cell = cell_of(checked.cells, static_cast<std::size_t>(account));
    if (cell == nullptr) {
        return before ? fail("row {} leaves out this account", row.number) : Result<>();
    }
    auto const totals = bank_.order<ledger::Totals>(member, bank::TotalsRequest{row.number});
    if (!totals) {
        return fail_for_now("{}", totals.error().message);
    }
    if (auto const least = before.value_or(ledger::Totals{});
        !totals->could_follow(least) || !after->could_follow(*totals)) {
        return fail("for row {} the bank gives this account {}, but it had {} before, and {} after", row.number,
                    in_words(*totals), in_words(least), in_words(*after));
    }
    if (row.number > member.lineage.last_former_row && !ledger::holds(*cell, member.secret, totals->balance())) {
        return fail("this account's cell in row {} does not hold its balance of {} credits", row.number,
                    totals->balance());
    }
    return {};
}

LedgerReport Audit::report(Instant now) {
    LedgerReport report{.fault = store_.fault(), .first_row = store_.books().first_row};
    if (auto const newest = store_.newest_row()) {
        report.newest = newest->row;
    }
    report.problem = context_.live()->audit_problem;
    if (auto const member = context_.member(); member && report.problem.empty()) {
        auto const current = ledger::check_current(now, member->charter,
                                                   report.newest ? std::optional(report.newest->time) : std::nullopt);
        report.problem = current ? "" : current.error().message;
    }
    return report;
}

} // namespace quid::wallet
