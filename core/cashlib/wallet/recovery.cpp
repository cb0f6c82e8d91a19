#include "quid/cashlib/wallet/recovery.hpp"

namespace quid::wallet {

Recovery::Recovery(Context& context, BankClient& bank, Audit& audit)
    : context_(context), store_(context.store.recovery()), bank_(bank), audit_(audit), reminders_(context, bank) {
    bool const is_recovering = store_.replayed().has_value();
    context_.live()->is_recovering = is_recovering;
}

Result<Signed<bank::Slip>> Recovery::send(Credentials const& member, bank::Replay replay) {
    replay.request_key = member.primitives.verifying_key(member.request_key);
    replay.proof = context_.scheme.prove_account(
        member.secret, bank::JoinRequest{.request_key = replay.request_key}.context(member.charter.id()));
    if (!member.lineage.moves.empty()) {
        replay.move = member.lineage.moves.front();
    }
    QUID_TRY(slip, BankClient::expect<Signed<bank::Slip>>(
                       bank_.exchange(member, member.primitives.sign(member.request_key, std::move(replay)))));
    if (slip.value.account != member.account || !member.charter.is_signed_by_bank(slip)) {
        return fail("the bank has not signed its answer");
    }
    return slip;
}

Result<> Recovery::go_on(Credentials const& member) {
    auto const gap = reminders_.last_gap();
    auto replayed = store_.replayed().value_or(0);
    if (replayed == 0) {
        // The orders may need parameters that are lost.
        QUID_CHECK(reminders_.show_by_name(member));
    }
    auto const latest = store_.latest_slip();
    if (!latest) {
        // A wallet of the first release has no slips, and its books are checked as they are.
        audit_.restart_at(store_.gap().value().value.row);
        store_.finish(gap);
        context_.live()->is_recovering = false;
        return {};
    }

    bank::Replay replay{.latest = *latest};
    std::size_t coins = 0;
    std::size_t bytes = 0;
    while (auto const next =
               replay.orders.size() < bank::max_replayed_orders ? store_.order_after(replayed) : std::nullopt) {
        coins += next->kept.slip.value.outcome.receipts.size();
        bytes += encode(next->kept).size();
        if (!replay.orders.empty() && (coins > bank::max_batch || bytes > bank::max_request_bytes / 2)) {
            break;
        }
        replay.orders.push_back(next->kept);
        replayed = next->number;
    }
    bool const is_last = replay.orders.empty();
    if (is_last) {
        replay.orders.push_back({bank::StatementRequest{}, *latest});
        replay.next_withdrawal = context_.store.books().next_withdrawal;
    }
    QUID_TRY(slip, send(member, std::move(replay)));
    if (slip.value.provenance.last_gap != gap) {
        // It has been restored once more, and the recovery begins anew if it says so.
        QUID_CHECK(reminders_.show_by_name(member));
    }
    if (reminders_.last_gap() != gap) {
        return {};
    }
    if (!is_last) {
        store_.save_replayed(replayed);
        return {};
    }
    // A backup that was made during the recovery has the gap, and only some of the orders.
    if (auto books = context_.store.books();
        !adjust(books, slip.value.statement) && std::exchange(repeated_for_, gap) != gap) {
        store_.save_replayed(0);
        return {};
    }
    finish(slip);
    return {};
}

bool Recovery::adjust(Books& books, bank::Statement const& statement) {
    auto& store = context_.store;
    // The statement may count these already.
    auto under_way = store.value_in(CoinState::return_sent);
    for (auto const& [setup, value] : store.undeposited()) {
        under_way += value;
    }
    auto const lacking =
        std::clamp(books.paid_in - statement.paid_in + under_way, Credits{}, books.paid_in - ledger::Flow{});
    // The slips of an earlier folder's deposits are not here, and nor are another machine's.
    bool const has_all_slips = store.visit().visit.generation.restores == 0 && !store.fleet().has_had_others();
    books.paid_in += -(has_all_slips ? std::min(lacking, store_.unsure_income()) : lacking);

    // Charges and repayments come again as others bring their orders. The next visit explains the balance.
    auto& account = books.account;
    account.charged = std::min(account.charged, statement.charged);
    account.repaid = std::min(account.repaid, statement.repaid);
    account.paid_in = std::min(account.paid_in, statement.paid_in);
    account.withdrawn = std::min(account.withdrawn, statement.withdrawn);
    return statement.paid_in >= books.paid_in && statement.withdrawn >= books.withdrawn;
}

void Recovery::finish(Signed<bank::Slip> const& slip) {
    audit_.restart_at(store_.gap().value().value.row);
    context_.store.update_books([&](Books& books) {
        std::ignore = adjust(books, slip.value.statement);
        store_.save(slip);
        context_.store.save_last_slip(slip);
        store_.finish(slip.value.time);
    });
    context_.live()->is_recovering = false;
    context_.changed();
}

Result<> Recovery::settle_dispute(Credentials const& member) {
    auto const disputed = context_.revocations.disputed();
    if (!disputed) {
        return {};
    }
    auto const is_explained = [&] {
        return disputed->value.complete_at <= reminders_.last_gap() ||
               !context_.revocations.contradicts(disputed->value.position);
    };
    if (!is_explained()) {
        QUID_TRY(is_recovering, reminders_.show_public(member, {.feed_heads = {*disputed}}));
        if (!is_recovering && !is_explained()) {
            audit_.record("the bank has shown different members different lists of revoked accounts", {});
        }
    }
    context_.revocations.end_dispute();
    return {};
}

} // namespace quid::wallet
