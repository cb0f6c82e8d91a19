#include "quid/cashlib/wallet/audit.hpp"

#include "quid/cashlib/community/pass.hpp"
#include "quid/cashlib/wallet/reminders.hpp"

namespace quid::wallet {
namespace {

constexpr Duration longest_making = std::chrono::hours(1);
constexpr Duration longest_rest = std::chrono::minutes(10);

std::string in_words(ledger::Totals const& totals) {
    return fmt::format("{} granted, {} paid in, {} repaid, {} withdrawn and {} charged", totals.granted, totals.paid_in,
                       totals.repaid, totals.withdrawn, totals.charged);
}

} // namespace

Audit::Audit(Context& context, Link& link)
    : context_(context), store_(context.store), bank_(context, link), receipts_(context, bank_),
      charges_(context, bank_) {
    if (auto const newest = store_.newest_row()) {
        context_.live()->ledger_head = newest->head();
    }
}

void Audit::begin(Instant now, Credentials const& member, Signed<bank::Slip> const& first) {
    store_.update_books([&](Books& books) {
        books.paid_in = first.value.statement.paid_in;
        books.first_row = std::max(first.value.statement.periods_ended, 1U);
    });
    take_slip(now, member, first);
}

void Audit::take_slip(Instant now, Credentials const& member, Signed<bank::Slip> const& slip) {
    auto const& statement = slip.value.statement;
    store_.transact([&] {
        // The first release kept no evidence of its charges, so those before a wallet's first slip are taken on trust.
        if (!store_.last_slip()) {
            store_.save(ChargeCover{liability_in(statement), slip.value.charges});
        }
        store_.save_last_slip(slip);
        store_.note_statement(now, statement, member.charter.version());
        if (slip.value.kept == Credits{}) {
            store_.forget_coins_paid_by_grant(statement.granted);
        }
    });
}

void Audit::check_statement(Instant now, Credentials const& member, Signed<bank::Slip> const& slip,
                            ledger::Totals const& earlier, Credits unseen) {
    auto const& statement = slip.value.statement;
    auto const last = store_.last_slip();
    auto const complain = [&](std::string const& fault) {
        record(fault, {}, last ? std::vector{exhibit_of(*last), exhibit_of(slip)} : std::vector{exhibit_of(slip)});
    };
    auto books = store_.books();
    books.withdrawn += unseen;
    // The operator may have moved the balance of a closed account to its successor.
    if (slip.value.leeway.is_closed) {
        books.withdrawn = statement.withdrawn;
    }
    auto const stated = statement.totals();
    // Another copy of this wallet may have paid in more, but every withdrawal is a purse that only our seed can open.
    auto own = stated;
    own.paid_in = std::max(books.paid_in, stated.paid_in);
    own.withdrawn = std::min(books.withdrawn, stated.withdrawn);
    if (statement.balance < own.balance()) {
        complain(fmt::format("the bank says that the account holds {} credits, but this wallet's history leaves {}",
                             statement.balance, own.balance()));
    } else if (statement.balance > stated.balance()) {
        complain(fmt::format("the bank says that the account holds {} credits, but can explain only {}",
                             statement.balance, stated.balance()));
    } else if (!stated.could_follow(earlier)) {
        complain(fmt::format("the bank gave this account {}, and later {}", in_words(earlier), in_words(stated)));
    }
    if (last && overstates_use_of_quota(last->value, slip.value)) {
        complain("the bank counts more coins against this account's daily quota than it has withdrawn or returned");
    }
    take_slip(now, member, slip);
}

void Audit::compare(Signed<ledger::Head> const& head) {
    auto const member = context_.member();
    if (!member || !member->charter.is_signed_by_bank(head) ||
        Reminders(context_, bank_).is_doubtful(head.value.number)) {
        return;
    }
    // The signature counts too: one of a member's own would mark that member in every session.
    if (auto const known = store_.first_head_heard(head); known != head) {
        doubt({{fmt::format("the bank has shown different members different versions of row {}", head.value.number),
                {known, head}},
               true});
    }
}

void Audit::record(std::string const& fault, std::vector<Signed<ledger::Head>> const& evidence,
                   std::vector<Exhibit> const& slips) {
    record_fault(context_, {fault, evidence, slips});
}

void Audit::run(Instant now, AuditEffort effort, ledger::Progress const& progress) {
    std::scoped_lock const lock(running_);
    auto const member = context_.member();
    if (!member || context_.live()->is_recovering) {
        return;
    }
    // A bank that leaves one question unanswered is still asked the others.
    std::string problem;
    auto const check = [&](auto const& work) {
        if (auto const outcome = attempt(work); !outcome && problem.empty()) {
            problem = outcome.error().message;
        }
    };
    check([&] { return charges_.check(*member); });
    if (effort != AuditEffort::if_news || has_news(now)) {
        check([&] { return check_new_rows(now, *member, progress); });
    }
    check([&] { return receipts_.reclaim_kept_coins(now, *member); });
    if (effort == AuditEffort::all_rows) {
        check([&] { return check_all_rows(*member, progress); });
    }
    check([&] { return settle_doubts(now, *member); });
    context_.live()->audit_problem = problem;
}

bool Audit::has_news(Instant now) {
    auto const periods_ended = store_.books().account.periods_ended;
    if (rest_ && rest_->periods_ended == periods_ended && rest_->since <= now && now < rest_->since + longest_rest) {
        return false;
    }
    auto const newest = store_.newest_row();
    auto const checked = std::max(newest ? newest->row.number : 0, store_.last_wrong_row());
    auto const heard = store_.highest_head_heard();
    return periods_ended != checked || (heard && heard->value.number > checked);
}

bank::Ask Audit::asking_as(Credentials const& member) {
    return [this, &member](bank::Request const& request) { return bank_.exchange(member, request); };
}

Result<> Audit::check_new_rows(Instant now, Credentials const& member, ledger::Progress const& progress) {
    auto const books = store_.books();
    // Read before the bank is asked, so that an honest one has it.
    auto const heard = store_.highest_head_heard();
    rest_.reset();
    auto const complain = [&](LedgerFault const& fault) {
        doubt({fault});
        rest_ = {now, books.account.periods_ended};
    };
    std::optional<ledger::CheckedRow> last;
    auto first = books.first_row;
    if (auto const newest = store_.newest_row()) {
        last = {*newest, store_.newest_cells()};
        first = newest->row.number + 1;
        ledger::Auditor auditor(bank::ledger_source(asking_as(member)), member.charter, last);
        if (auto const confirmed = auditor.confirm(); !confirmed && confirmed.error().is_verdict()) {
            complain({confirmed.error().message, auditor.evidence()});
        } else {
            QUID_CHECK(confirmed);
        }
    }
    if (auto const wrong = store_.last_wrong_row(); wrong >= first) {
        last.reset();
        first = wrong + 1;
    }
    RowWalk const walk{asking_as(member), member.charter,
                       [&](ledger::CheckedRow const& checked) { return take_row(now, member, checked); },
                       [&](std::uint32_t number, LedgerFault const& fault) {
                           complain(fault);
                           // Rows that the bank only claims to have must not lead the audit past the real ones.
                           if (number <= books.account.periods_ended) {
                               store_.save_wrong_row(number);
                           }
                       }};
    QUID_TRY(end, walk.run(std::move(last), first, progress));
    if (heard && heard->value.number > end.published && !rest_) {
        complain({fmt::format("the bank has shown another member a row {}, and shows only {} here", heard->value.number,
                              end.published),
                  {*heard}});
    } else if (store_.first_news_after(end.published).value_or(now) + longest_making < now) {
        // A bank that ends a period early for one member can leave that member's later income out of the row. Our
        // own clock may be what is wrong, so this is never a fault.
        return fail_for_now("the bank has ended the period of row {}, but does not publish it", end.published + 1);
    }
    return {};
}

Result<> Audit::check_all_rows(Credentials const& member, ledger::Progress const& progress) {
    RowWalk const walk{asking_as(member), member.charter,
                       [&](ledger::CheckedRow const& checked) {
                           compare(checked.published.head());
                           return Result<>();
                       },
                       [&](std::uint32_t /*number*/, LedgerFault const& fault) { doubt({fault}); }};
    QUID_TRY(end, walk.run(std::nullopt, 1, progress));
    if (auto const newest = store_.newest_row(); newest && end.is_complete && end.published >= newest->row.number) {
        store_.update_books([](Books& books) { books.first_row = 1; });
        context_.changed();
    }
    return {};
}

Result<> Audit::take_row(Instant now, Credentials const& member, ledger::CheckedRow const& checked) {
    // Asked after the row, so that it is sure to be later.
    auto const slip = bank_.slip_for(member, bank::StatementRequest{});
    if (!slip) {
        return fail_for_now("{}", slip.error().message);
    }
    auto const head = checked.published.head();
    store_.note_statement(now, slip->value.statement, member.charter.version());
    if (auto const own = check_own_cell(member, slip->value.statement.number, checked);
        !own && own.error().is_verdict()) {
        doubt({{own.error().message, {head}, {exhibit_of(*slip)}}});
    } else {
        QUID_CHECK(own);
    }
    if (auto const listed = Reminders(context_, bank_).check_supplement(checked.published.row); !listed) {
        doubt({{listed.error().message, {head}}});
    }
    compare(head);
    store_.save(checked.published, checked.cells);
    context_.live()->ledger_head = head;
    context_.changed();
    return {};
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

LedgerReport Audit::report(Instant now, ReportDetail detail) {
    LedgerReport report{.first_row = store_.books().first_row};
    for (auto const& fault : store_.faults(detail)) {
        report.add(fault);
    }
    if (auto const newest = store_.newest_row()) {
        report.newest = newest->row;
    }
    report.problem = context_.live()->audit_problem;
    // Until then, the bank may have told only this member of it.
    if (auto const gap = store_.recovery().gap();
        gap && report.problem.empty() &&
        (!report.newest || std::ranges::count(report.newest->gaps(), gap->value, &ledger::ListedGap::gap) == 0)) {
        report.problem = "the bank has admitted a gap in its history, which no checked row lists yet";
    }
    if (auto const member = context_.member(); member && report.problem.empty()) {
        auto const current = ledger::check_current(now, member->charter,
                                                   report.newest ? std::optional(report.newest->time) : std::nullopt);
        report.problem = current ? "" : current.error().message;
    }
    return report;
}

} // namespace quid::wallet
