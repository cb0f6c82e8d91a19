#include "quid/cashlib/wallet/mover.hpp"

#include "quid/base/text.hpp"

namespace quid::wallet {

Result<Seed> Mover::begin(Instant now, Credentials const& member) {
    if (auto const next = store_.other_seed(SeedRole::next)) {
        return *next;
    }
    if (!member.is_first_machine()) {
        return fail("this machine has no recovery phrase: run `quid new-phrase` on the account's first machine");
    }
    auto const account = store_.books().account;
    if (context_.live()->is_superseded) {
        return fail("another folder has the account now: run `quid take-over` first");
    }
    if (account.frozen) {
        return fail("a frozen account cannot get a new phrase: ask the bank's operator");
    }
    if (account.debt > Credits{}) {
        return fail("the account must pay its debt of {} credits before it can get a new phrase", account.debt);
    }
    if (auto const& moves = member.lineage.moves;
        !moves.empty() && now < moves.front().time + bank::time_between_moves) {
        return fail("{}: wait {}, or ask the bank's operator to freeze it", bank::explain(bank::Refusal::too_soon),
                    format_duration(moves.front().time + bank::time_between_moves - now));
    }
    // Or a folder whose phrase has been replaced, or whose bank is gone, would show a phrase that never works.
    QUID_CHECK(bank_.slip_for(member, bank::StatementRequest{}));
    auto next = context_.scheme.random<Seed>();
    store_.transact([&] {
        store_.save(SeedRole::next, next);
        // Whoever has the phrase may have paid with any of them.
        store_.suspect_all_purses();
    });
    context_.live()->is_moving = true;
    context_.has_work();
    context_.changed();
    return next;
}

bool Mover::has_coins() {
    if (store_.value_in(CoinState::free) > Credits{}) {
        // From a withdrawal that was under way.
        store_.transact([&] { store_.suspect_all_purses(); });
    }
    return store_.has_coins_to_return() || store_.value_in(CoinState::promised) > Credits{} ||
           store_.books().withdrawing || std::ranges::any_of(store_.fleet().others(), &OtherMachine::may_have_coins);
}

bank::Move Mover::order_for(Credentials const& member, Credentials const& next) {
    auto const books = store_.books();
    auto const& community = member.charter.id();
    // The statement also counts the purses that a thief has made so that this wallet cannot open them.
    bank::Move move{next.account, next.primitives.verifying_key(next.request_key), books.next_withdrawal,
                    std::max(books.withdrawn, books.account.withdrawn)};
    move.succession = context_.scheme.prove_account(next.secret, move.context(community, member.account));
    move.retirement = context_.scheme.prove_account(member.secret, community::retirement_context(community));
    return move;
}

Result<bool> Mover::go_on(Credentials const& member) {
    bool const is_moving = context_.live()->is_moving;
    if (!is_moving || has_coins()) {
        return false;
    }
    Credentials const next(store_.other_seed(SeedRole::next).value(), member.charter, context_.scheme);
    QUID_TRY(reply, bank_.exchange(member, BankClient::signed_by(member, order_for(member, next))));
    // After a lost reply the old key is `replaced`. Only the bank's signature under the new key says by whom.
    auto const* const refusal = std::get_if<bank::Refusal>(&reply);
    if (refusal != nullptr && *refusal == bank::Refusal::out_of_turn) {
        context_.live()->wants_visit = true;
        return fail_for_now("the account has coins that must be returned before it can move");
    }
    if (refusal != nullptr && *refusal != bank::Refusal::replaced) {
        return fail("the account cannot move to its new phrase yet: {}", bank::explain(*refusal));
    }
    auto const finished = finish(next);
    if (!finished && finished.error().is_verdict() && refusal != nullptr) {
        return fail("somebody else has moved the account to another phrase: tell the bank's operator");
    }
    return finished.map([] { return true; });
}

Result<> Mover::finish(Credentials const& next) {
    QUID_TRY(slip, bank_.slip_for(next, bank::StatementRequest{}));
    QUID_TRY(lineage, fetch_lineage(next, slip.value.statement));
    if (lineage.moves.empty()) {
        return fail("the bank does not list the account's move");
    }
    auto moved = store_.transact([&] {
        store_.advance_seed();
        adopt(lineage);
        return context_.stored_member();
    });
    {
        auto const live = context_.live();
        live->member = std::move(moved);
        live->is_moving = false;
        live->wants_refresh = true;
    }
    context_.changed();
    return {};
}

Result<Lineage> Mover::fetch_lineage(Credentials const& member, bank::Statement const& statement) {
    QUID_TRY(moves, bank_.order<bank::MovesPage>(member, bank::MovesRequest{}));
    // A move that the bank made up would hide purses from the wallet.
    auto successor = member.account;
    for (auto const& [former, order, time] : moves) {
        if (!context_.scheme.check_account(successor, order.succession, order.context(member.charter.id(), former))) {
            return fail("the bank lists a change of phrase that this account did not make");
        }
        successor = former;
    }
    auto const last_former_row = moves.empty() ? 0 : statement.periods_ended;
    return Lineage{std::move(moves), last_former_row};
}

void Mover::adopt(Lineage const& lineage) {
    if (lineage.moves.empty()) {
        return;
    }
    store_.save(lineage);
    store_.update_books([&](Books& books) {
        books.next_withdrawal = lineage.moves.front().order.next_withdrawal;
        books.withdrawn = lineage.moves.front().order.withdrawn;
    });
}

} // namespace quid::wallet
