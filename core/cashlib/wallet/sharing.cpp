#include "quid/cashlib/wallet/sharing.hpp"

namespace quid::wallet {
namespace {

/// A machine that has not bought for so long leaves all income to the others.
constexpr Duration buyer_memory = std::chrono::days(30);
constexpr Duration busy_buyer_memory = std::chrono::minutes(2);
/// Each helping takes up to a minute, so a smaller one would slow a download.
constexpr Credits usual_helping{512};

ledger::Flow income_in(bank::Statement const& statement) {
    auto income = statement.paid_in;
    return income += statement.granted + statement.repaid;
}

Credits half_or_helping(Credits whole, Credits helping) {
    return std::max(Credits{count(whole) / 2}, std::min(whole, helping));
}

} // namespace

bool Sharing::has_spent_within(Instant now, Duration time) {
    auto const last = std::max(store_.fleet().last_spending(), last_want_);
    return last && now < *last + time;
}

bool Sharing::buys(Instant now) {
    return has_spent_within(now, buyer_memory);
}

MachineNote Sharing::note(Instant now, bank::Generation const& generation) {
    auto const books = store_.books();
    MachineNote note{.generation = generation,
                     .written = now,
                     .coins = store_.value_in(CoinState::free) + store_.value_in(CoinState::promised),
                     .buys = buys(now),
                     .next_withdrawal = books.next_withdrawal,
                     .withdrawn = books.withdrawn};
    // They are still on their way to the account.
    note.coins += store_.value_in_change();
    note.withdrawn += books.withdrawing ? books.withdrawing->shape.value() : Credits{};
    auto const live = context_.live();
    note.name = to_machine_name(live->machine_name);
    note.lacking = live->lacking_now(now);
    note.has_all_purses = live->has_visited;
    return note;
}

void Sharing::take(Instant now, bank::Statement const& statement, std::vector<HeardMachine> const& others) {
    auto fleet = store_.fleet();
    auto const before = fleet.share();
    if (others.empty()) {
        if (before) {
            fleet.save(std::nullopt);
        }
        return;
    }
    other_buyers_ =
        std::ranges::count_if(others, [](HeardMachine const& other) { return other.note && other.note->buys; });
    // It follows from the account's income alone, so the stock says nothing of purchases.
    auto const income = income_in(statement);
    auto share = before.value_or(IncomeShare{income});
    share.credits += Credits{std::max<std::int64_t>(count(income - share.counted), 0) / (other_buyers_ + 1)};
    share.credits =
        buys(now) ? std::clamp(share.credits, Credits{}, std::max(statement.balance, Credits{})) : Credits{};
    share.counted = std::max(share.counted, income);
    if (!before || before->counted != share.counted || before->credits != share.credits) {
        fleet.save(share);
    }
    for (auto const& other : others) {
        serve(now, other);
    }
}

void Sharing::serve(Instant now, HeardMachine const& other) {
    auto const& [entry, note] = other;
    auto const books = store_.books();
    // It has withdrawn since it wrote the note, or it can.
    if (!note || note->next_withdrawal != entry.next_withdrawal || note->lacking <= books.available() ||
        !books.may_withdraw() || store_.value_in_change() > Credits{}) {
        return;
    }
    // Two that both lack coins would otherwise swap what they have for ever.
    if (auto const lacking = context_.live()->lacking_now(now);
        lacking > Credits{} && store_.machine() < entry.number) {
        return;
    }
    // A bank that repeated a note, or kept some for later, could have all coins come back, and see how many were spent.
    // Each machine's clock may be off by the tolerance.
    auto machine = store_.fleet().other(entry.number);
    auto const free = store_.value_in(CoinState::free);
    if (note->generation <= machine.served || now > note->written + 2 * community::clock_tolerance ||
        free == Credits{}) {
        return;
    }
    auto const helping = !buys(now)                                 ? stock_tranche
                         : has_spent_within(now, busy_buyer_memory) ? Credits{}
                                                                    : usual_helping;
    machine.served = note->generation;
    store_.transact([&] {
        store_.fleet().save(machine);
        give_up_coins(half_or_helping(free, std::clamp(note->lacking - books.available(), helping, stock_tranche)));
    });
}

void Sharing::give_up_coins(Credits value) {
    auto const reserved = context_.live()->reserved;
    store_.transact([&] {
        auto const given = store_.give_up_coins(value, reserved);
        // Or this machine would take a share of them again.
        if (auto share = store_.fleet().share()) {
            share->counted += given;
            store_.fleet().save(share);
        }
    });
}

Credits Sharing::stockable(Credits available, Credits kept) {
    auto const share = store_.fleet().share();
    return share ? std::min(available, share->credits + kept) : available;
}

void Sharing::note_withdrawal(Credits value) {
    if (auto share = store_.fleet().share()) {
        share->credits = std::max(share->credits - value, Credits{});
        store_.fleet().save(share);
    }
}

void Sharing::widen_share(Instant now) {
    last_want_ = now;
    auto share = store_.fleet().share();
    auto const available = store_.books().available();
    auto const wider = other_buyers_ == 0 ? available : half_or_helping(available, usual_helping);
    // While the share covers a large purse, the stock is still taking it.
    if (share && share->credits < std::min(wider, PurseOrder{standard_purse_size, largest_standard_coin}.value())) {
        share->credits = wider;
        store_.fleet().save(share);
    }
}

} // namespace quid::wallet
