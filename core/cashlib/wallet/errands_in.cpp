// Deposits and returns.
#include "quid/cashlib/community/timing.hpp"
#include "quid/cashlib/wallet/errands.hpp"

namespace quid::wallet {
namespace {

/// Each returned coin takes a proof, and deposits wait meanwhile.
constexpr std::size_t returns_at_once = 32;
constexpr Duration postponement = std::chrono::minutes(10);

void remember(std::deque<SetupId>& latest, SetupId const& setup) {
    constexpr std::size_t most = 256;
    latest.push_back(setup);
    if (latest.size() > most) {
        latest.pop_front();
    }
}

} // namespace

bool Errands::is_income_in_doubt(Instant now) {
    return (deposit_unanswered_ && !store_.oldest_payments(now, 1).empty()) ||
           store_.value_in(CoinState::return_sent) > Credits{} || store_.has_gift(GiftState::claiming);
}

Result<bool> Errands::deposit(Instant now, Credentials const& member) {
    // In their own order, the coins would show which of them one buyer paid together.
    auto const queued = shuffled(context_.scheme, store_.oldest_payments(now, bank::max_batch));
    deposit_unanswered_ = !queued.empty();
    if (queued.empty()) {
        return false;
    }
    bank::Deposit deposit;
    for (auto const& item : queued) {
        deposit.payments.push_back(item.payment);
    }
    QUID_TRY(reply, bank_.exchange(member, BankClient::signed_by(member, deposit)));
    if (auto const* const refusal = std::get_if<bank::Refusal>(&reply);
        refusal && *refusal == bank::Refusal::removed && !member.is_first_machine()) {
        // The bank has booked them, and gives this machine no receipts. So they stay, and make room for the next.
        store_.transact([&] {
            for (auto const& item : queued) {
                store_.postpone_payment(item.number, now + std::chrono::days(1));
            }
        });
        return true;
    }
    QUID_TRY(slip, bank_.accept_slip(member, deposit, reply));
    QUID_TRY(findings, audit_.check_receipts(now, member, {deposit, slip}));
    auto const& receipts = slip.value.outcome.receipts;
    // Noted before the payments leave the standing, so that nobody sees them settled and not yet known as bad.
    for (std::size_t i = 0; i < queued.size(); ++i) {
        context_.live()->wants_news |= receipts[i].verdict != bank::Verdict::accepted;
        auto const live = context_.live();
        if (findings[i] == Finding::double_spent) {
            remember(live->double_spent, queued[i].setup);
        } else if (receipts[i].paid < queued[i].payment.coin.coin.terms.shape.denomination) {
            remember(live->short_paid, queued[i].setup);
        }
    }
    store_.update_books([&](Books& books) {
        for (std::size_t i = 0; i < queued.size(); ++i) {
            if (receipts[i].verdict == bank::Verdict::later) {
                store_.postpone_payment(queued[i].number, now + postponement);
                continue;
            }
            auto const value = queued[i].payment.coin.coin.terms.shape.denomination;
            auto const paid = std::min(receipts[i].paid, value);
            books.account.balance += paid;
            books.paid_in += paid;
            store_.remove_payment(queued[i].number);
            context_.note(now, LineKind::unpaid, paid - value, queued[i].memo);
        }
        // After a move, new income is held too.
        books.account.held = slip.value.statement.held;
        books.account.held_until = slip.value.statement.held_until;
    });
    deposit_unanswered_ = false;
    // The account has changed in another way too, as when the deposit has paid a debt.
    auto const books = store_.books();
    bool const is_stale =
        slip.value.statement.balance != books.account.balance && !books.withdrawing && !is_income_in_doubt(now);
    context_.live()->wants_visit |= is_stale;
    context_.changed();
    return true;
}

Result<bool> Errands::return_coins(Instant now, Credentials const& member) {
    auto coins = store_.coins_to_return(returns_at_once);
    if (coins.empty() || (coins.front().state == CoinState::to_return && context_.live()->leeway.coins_today == 0)) {
        return false;
    }
    bank::Return request{.hold = coins.front().suspect};
    std::erase_if(coins, [&](StoredCoin const& coin) { return coin.suspect != request.hold; });
    // No payment of ours may look later than this, and another copy may pay until its next visit is overdue.
    auto const date = std::clamp(context_.live()->visited_at, now, now + community::clock_tolerance) +
                      (request.hold ? community::lease(member.charter.current().windows) : Duration());
    for (auto const& coin : coins) {
        ecash::ReturnTerms const terms{member.charter.id(), coin.shape, member.account,
                                       context_.scheme.serial(coin.purse, coin.index),
                                       coin.is_final && !coin.suspect ? bank::date_of_final_return : date};
        QUID_TRY(key, community::key_for(member.charter, terms));
        request.coins.push_back({terms, context_.scheme.prove_return(*key, coin.purse, coin.index, terms)});
    }
    store_.transact([&] {
        for (auto const& coin : coins) {
            store_.move_coin(coin.id, CoinState::to_return, CoinState::return_sent);
        }
    });

    QUID_TRY(slip, bank_.slip_for(member, request));
    QUID_TRY(findings, audit_.check_receipts(now, member, {request, slip}));
    auto const& receipts = slip.value.outcome.receipts;
    if (std::ranges::count(receipts, bank::Verdict::invalid, &bank::Receipt::verdict) > 0) {
        return fail("the bank does not take back this wallet's coins");
    }
    bool has_moved = false;
    store_.update_books([&](Books& books) {
        for (std::size_t i = 0; i < coins.size(); ++i) {
            if (receipts[i].verdict == bank::Verdict::later) {
                store_.move_coin(coins[i].id, CoinState::return_sent, CoinState::to_return);
                continue;
            }
            has_moved = true;
            auto const paid = std::min(receipts[i].paid, coins[i].shape.denomination);
            store_.remove_coin(coins[i].id);
            books.account.balance += paid;
            books.paid_in += paid;
            bool const was_spent = receipts[i].verdict == bank::Verdict::spent_before && findings[i] != Finding::unjust;
            if (was_spent) {
                context_.note_correction(now, paid - coins[i].shape.denomination);
            } else {
                context_.note(now, LineKind::unpaid, paid - coins[i].shape.denomination);
            }
            // Another copy has paid with a coin that looked free.
            if (was_spent && !coins[i].suspect) {
                store_.suspect_all_purses();
            }
        }
        books.account.held = slip.value.statement.held;
        books.account.held_until = slip.value.statement.held_until;
    });
    bool const has_debt = store_.books().account.debt > Credits{};
    // Its note would otherwise tell the other machines of coins that are in the account now.
    bool const has_handed_over = coins.front().is_final && has_moved && !store_.has_coins_to_return();
    context_.live()->wants_visit |= has_debt || has_handed_over;
    context_.changed();
    return has_moved;
}

} // namespace quid::wallet
