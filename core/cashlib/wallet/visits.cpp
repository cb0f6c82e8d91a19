#include "quid/cashlib/wallet/visits.hpp"

namespace quid::wallet {

Result<> Visits::visit(Instant now, Credentials const& member) {
    auto stored = store_.visit();
    if (stored.is_answered) {
        ++stored.visit.generation.visits;
        stored = {{stored.visit.generation, context_.scheme.random<bank::VisitToken>()}, false};
        store_.save(stored);
    }
    auto order = stored.visit;
    order.note = fleet_.note(now, member, order.generation);
    QUID_TRY(reply, bank_.exchange(member, BankClient::signed_by(member, order)));
    if (auto const* const refusal = std::get_if<bank::Refusal>(&reply);
        refusal && (*refusal == bank::Refusal::superseded || *refusal == bank::Refusal::removed ||
                    (*refusal == bank::Refusal::replaced && !context_.live()->is_moving))) {
        context_.stop_spending(*refusal);
    }
    QUID_TRY(slip, bank_.accept_slip(member, order, reply));
    store_.save(StoredVisit{stored.visit, true});
    fleet_.take_roster(member, slip);
    QUID_CHECK(take_statement(now, member, slip));
    fleet_.share_out(now, slip.value.statement);
    {
        auto const live = context_.live();
        live->has_visited = true;
        live->is_superseded = live->is_removed = false;
        live->visited_at = slip.value.time;
        live->visited_by_own_clock = now;
    }
    context_.changed();
    return {};
}

Result<> Visits::take_statement(Instant now, Credentials const& member, Signed<bank::Slip> const& slip) {
    auto const& statement = slip.value.statement;
    auto const books = store_.books();
    auto adopted = statement;
    Credits unanswered{};
    if (books.withdrawing && statement.next_withdrawal == books.withdrawing->number + 1) {
        // The bank has dealt with a withdrawal whose answer we still wait for. Until that comes, it has not happened.
        auto const beside = slip.value.outcome.roster.value_or(bank::Roster{}).withdrawn_beside(member.machine);
        unanswered =
            std::clamp(statement.withdrawn - books.withdrawn - beside, Credits{}, books.withdrawing->shape.value());
        adopted.balance += unanswered;
        --adopted.next_withdrawal;
    } else if (books.withdrawing && statement.next_withdrawal > books.withdrawing->number) {
        // Another copy has withdrawn since. Our purse, if we got one, is among those that are missing.
        store_.update_books([](Books& changed) { changed.withdrawing.reset(); });
    }
    if (!errands_.is_income_in_doubt(now)) {
        reconcile(now, adopted);
    } else {
        store_.update_books([&](Books& changed) {
            changed.account.frozen = statement.frozen;
            changed.account.debt = statement.debt;
        });
    }
    QUID_CHECK(errands_.fetch_missing_purses(now, member, adopted.next_withdrawal));
    audit_.check_statement(now, member, slip, books.account.totals(),
                           unanswered + fleet_.withdrawn_elsewhere(slip.value));
    // Or the other machines' deposits would hide one of ours that the bank has not booked.
    if (store_.fleet().has_had_others() && !errands_.is_income_in_doubt(now) && store_.undeposited().empty()) {
        store_.update_books([&](Books& changed) { changed.paid_in = std::max(changed.paid_in, statement.paid_in); });
    }
    if (adopted.next_withdrawal < books.next_withdrawal) {
        return fail("the bank has forgotten withdrawals of this account: tell its operator");
    }
    return {};
}

void Visits::succeed(bank::Generation const& last) {
    store_.save(StoredVisit{{{.restores = last.restores + 1}}});
    // The other copy may have spent any coin, also one that it freed from a promise.
    store_.suspect_all_purses();
    store_.close_all_setups();
    store_.erase_endorsements();
    // It may have finished a gift that looks unfinished here.
    for (auto& gift : store_.gifts(GiftState::sending)) {
        gift.state = GiftState::claiming;
        gift.is_short = true;
        store_.save(gift);
    }
    // If it got a purse, that is fetched with the other copy's, and is as suspect as they are.
    store_.update_books([](Books& books) { books.withdrawing.reset(); });
}

void Visits::reconcile(Instant now, bank::Statement const& statement) {
    store_.update_books([&](Books& books) {
        auto const granted = statement.granted - books.account.granted;
        auto const repaid = statement.repaid - books.account.repaid;
        auto const charged = statement.charged - books.account.charged;
        context_.note(now, LineKind::grant, granted);
        context_.note(now, LineKind::repayment, repaid);
        context_.note(now, LineKind::charge, -charged);
        context_.note_correction(now, statement.balance - (books.account.balance + granted + repaid - charged));
        books.account = statement;
    });
}

} // namespace quid::wallet
