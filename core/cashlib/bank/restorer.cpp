#include "quid/cashlib/bank/restorer.hpp"

#include "quid/cashlib/bank/economy_store.hpp"
#include "quid/cashlib/bank/gift_keeper.hpp"

namespace quid::bank {
namespace {

/// More than an operator is likely to publish beside the schedule, between a backup and its use.
constexpr std::uint32_t unscheduled_rows = 16;

/// For an account whose invite has been used again since the restore.
Digest stand_in_for_invite(Provenance const& provenance) {
    return hash_of("quid invite", provenance.invite, provenance.opened);
}

ecash::KeyId newest_key_at(community::Charter const& charter, Instant time) {
    auto version = charter.version();
    while (version > 1 && (*charter.at(version))->era.since > time) {
        --version;
    }
    return ecash::id_of((*charter.at(version))->bank_keys.back());
}

} // namespace

std::optional<AccountNumber> Restorer::account_of(Slip const& slip) {
    if (auto const account = store_.account(slip.account)) {
        return account->number;
    }
    if (auto const former = store_.former_key(slip.account)) {
        return former->account;
    }
    auto const& provenance = slip.provenance;
    auto const found = gaps_.account_opened(provenance.opened, provenance.invite);
    return found ? found : gaps_.account_opened(provenance.opened, stand_in_for_invite(provenance));
}

// What the account has been granted or has withdrawn since the restore is later than the slip's last entry, and so
// hides nothing.
Credits Restorer::lost_grants(AccountNumber number, Slip const& slip) {
    return std::max(slip.statement.granted - gaps_.granted_until(number, slip.provenance.last_grant), Credits{});
}

Credits Restorer::lost_withdrawals(AccountNumber number, Slip const& slip) {
    auto const lacking = slip.statement.withdrawn - store_.account(number).value().withdrawn -
                         gaps_.recovery(number).owed_for_purses +
                         gaps_.withdrawn_after(number, slip.provenance.last_purse);
    return std::max(lacking, Credits{});
}

bool Restorer::has_purse(AccountNumber number, OldOrder const& old) {
    auto const stored = store_.purses(number, std::get<Withdrawal>(old.order).number, 1);
    return (!stored.empty() && digest_of(stored[0].withdrawal) == old.slip.order) ||
           gaps_.has_recovered(old.slip.order);
}

bool Restorer::is_lost(OldOrder const& old) {
    auto const& slip = old.slip;
    auto const number = account_of(slip);
    if (!number || !old.lost_coins.empty() || (!store_.account(slip.account) && !store_.former_key(slip.account))) {
        return true;
    }
    auto const machine = store_.machines().find({*number, slip.provenance.machine});
    auto const* const claim = std::get_if<GiftClaim>(&old.order);
    if (!machine || machine->state == MachineState::awaited ||
        (claim != nullptr && !GiftKeeper(store_, scheme_, now_).taken_by(*number, claim->gift))) {
        return true;
    }
    auto const account = store_.account(*number).value();
    auto const& stated = slip.statement;
    auto const last_gap = slip.provenance.last_gap;
    return stated.paid_in > account.paid_in || stated.charged > account.charged || stated.repaid > account.repaid ||
           stated.next_withdrawal > machine->next_withdrawal || stated.periods_ended > account.periods_ended ||
           (last_gap != Instant() && !gaps_.has(last_gap)) || lost_grants(*number, slip) > Credits{} ||
           lost_withdrawals(*number, slip) > Credits{} ||
           (std::holds_alternative<Withdrawal>(old.order) && !has_purse(*number, old));
}

std::uint32_t Restorer::highest_possible_row() {
    // The backup was made within the longest stretch for which the store has no row.
    auto const ended = store_.periods_ended();
    Duration longest{};
    auto later = now_;
    for (std::uint32_t back = 0; back <= std::min(ended, unscheduled_rows); ++back) {
        auto const time = back < ended ? store_.draft(ended - back).value().time : (*charter_.at(1))->era.since;
        longest = std::max(longest, std::exchange(later, time) - time);
    }
    return ended + static_cast<std::uint32_t>(longest / charter_.current().schedule.ledger_period) + unscheduled_rows;
}

bool Restorer::admit(Instant signed_at, std::uint32_t row) {
    auto const newest = gaps_.newest();
    if (newest && signed_at <= newest->noticed && row <= newest->last_doubtful_row) {
        return true;
    }
    // Or a clock that is behind would let each of a member's slips make a gap of its own.
    if (signed_at > now_ || (newest && now_ <= newest->noticed)) {
        return false;
    }
    gaps_.add({now_, store_.periods_ended() + 1,
               std::max({highest_possible_row(), row, newest ? newest->last_doubtful_row : 0})});
    return true;
}

Result<> Restorer::relink(MachineId id, Slip const& slip) {
    auto machines = store_.machines();
    auto machine = machines.find(id);
    if (machine && (machine->request_key != slip.provenance.request_key || machine->state == MachineState::former)) {
        return fail("the slip is that of a machine which has another key");
    }
    if (machine && machine->state != MachineState::awaited) {
        return {};
    }
    if (!admit(slip.time)) {
        return fail("the slip is from the future");
    }
    if (machine) {
        machine->state = MachineState::linked;
        machine->parcel.reset();
        machines.save(*machine);
    } else {
        machines.add({.id = id, .request_key = slip.provenance.request_key});
    }
    return {};
}

AccountNumber Restorer::reopen(Slip const& slip, ecash::AccountKey const& key, VerifyingKey const& request_key) {
    auto const& provenance = slip.provenance;
    auto code = provenance.invite;
    auto const invite = store_.invite(code);
    if (!invite || invite->used_by) {
        code = invite ? stand_in_for_invite(provenance) : code;
        store_.add_invite(code, {.note = "recovered", .made = provenance.opened, .expires = provenance.opened});
    }
    return store_.add_account(provenance.opened, code, key, request_key);
}

void Restorer::restore_grants(AccountNumber number, Slip const& slip) {
    if (auto const lost = lost_grants(number, slip); lost > Credits{}) {
        auto account = store_.account(number).value();
        // After an earlier gap, kept coins may have been booked instead, which raised the account's income.
        bool const may_be_booked = slip.provenance.last_gap != Instant() && slip.statement.paid_in > account.paid_in;
        gaps_.add_recovered_grant(slip.provenance.last_grant, number, lost, slip.kept == Credits{} && !may_be_booked);
        account.granted += lost;
        account.balance += lost;
        store_.save(account);
    }
}

void Restorer::restore(AccountNumber number, OldOrder const& old) {
    auto const& slip = old.slip;
    restore_grants(number, slip);
    if (auto const* const claim = std::get_if<GiftClaim>(&old.order)) {
        GiftKeeper(store_, scheme_, now_).honour(number, *claim, slip.outcome.gift.value());
    }
    if (std::holds_alternative<Withdrawal>(old.order) && !has_purse(number, old)) {
        restore_purse(number, old);
    }
    // A slip states all withdrawals before it, so a member that keeps their slips to itself pays for them anyway.
    if (auto const hidden = lost_withdrawals(number, slip); hidden > Credits{}) {
        book_withdrawal(number, newest_key_at(charter_, slip.provenance.last_purse), hidden);
        auto recovery = gaps_.recovery(number);
        recovery.unlisted += hidden;
        recovery.unitemised += hidden;
        gaps_.save(number, recovery);
    }
    books_.beyond_quota(number, [&] {
        for (auto const& lost : old.lost_coins) {
            if (!store_.receipt(lost.serial, lost.payee)) {
                lost.opened ? restore_payment(number, old, lost) : restore_return(number, old, lost);
            }
        }
    });
    gaps_.mark_paid_by_recovered_grants(number);
    // Only a wallet's latest slip comes with no order, so no pardon has followed it.
    if (slip.leeway.is_closed && std::holds_alternative<StatementRequest>(old.order)) {
        auto account = store_.account(number).value();
        account.frozen = account.closed = true;
        store_.save(account);
    }
    if (slip.statement.held_until > now_) {
        auto account = store_.account(number).value();
        account.held = std::max(account.held_at(now_), slip.statement.held);
        account.held_until = std::max(account.held_until, slip.statement.held_until);
        store_.save(account);
    }
}

void Restorer::skip_to_withdrawal(MachineId id, std::uint64_t next) {
    if (auto machine = store_.machines().find(id).value(); machine.next_withdrawal < next) {
        machine.next_withdrawal = next;
        store_.machines().save(machine);
    }
}

void Restorer::restore_purse(AccountNumber number, OldOrder const& old) {
    auto const& withdrawal = std::get<Withdrawal>(old.order);
    auto const& shape = withdrawal.shape;
    if (charter_.key(shape.key) == nullptr) {
        return;
    }
    gaps_.add_recovered(old.slip.order);
    auto recovery = gaps_.recovery(number);
    auto const paid_before = std::min(recovery.unitemised, shape.value());
    recovery.unitemised -= paid_before;
    recovery.unlisted += -paid_before;
    // Another folder may have withdrawn under the same number since the restore.
    if (auto const stored = store_.purses(number, withdrawal.number, 1);
        stored.empty() || stored[0].withdrawal.number != withdrawal.number) {
        store_.add_purse(old.slip.provenance.last_purse, number, {withdrawal, old.slip.outcome.purse.value()});
        gaps_.note_paid_before(number, withdrawal.number, paid_before);
        gaps_.raise_cap(shape.key, -shape.value());
    } else {
        recovery.unlisted += shape.value();
    }
    gaps_.save(number, recovery);
    book_withdrawal(number, shape.key, shape.value() - paid_before);
    skip_to_withdrawal({number, old.slip.provenance.machine}, withdrawal.number + 1);
}

void Restorer::book_withdrawal(AccountNumber number, ecash::KeyId const& key, Credits value) {
    auto recovery = gaps_.recovery(number);
    recovery.withdrawn += value;
    recovery.owed_for_purses += value;
    gaps_.save(number, recovery);
    gaps_.add_cost(value);
    books_.collect_for_gaps(number);

    // The cap is not raised twice for coins that came back before their purse.
    auto advance = gaps_.advance(key);
    auto const repaid = std::min(advance.advanced, value);
    advance.advanced -= repaid;
    gaps_.save(key, advance);
    gaps_.reduce_cost(repaid);
    gaps_.raise_cap(key, value - repaid);
}

void Restorer::vouch_for(ecash::PurseShape const& shape) {
    auto advance = gaps_.advance(shape.key);
    advance.recovered += shape.denomination;
    gaps_.save(shape.key, advance);
}

void Restorer::restore_payment(AccountNumber seller, OldOrder const& old, OldOrder::Coin const& lost) {
    auto const& coin = std::get<Deposit>(old.order).payments.at(lost.place).coin;
    auto const& outcome = old.slip.outcome;
    // Only a first use was paid by the bank. Any other was paid by the coin's owner, as often as that liked.
    auto const promised = outcome.receipts.at(lost.place);
    bool const is_owed = promised.verdict == Verdict::accepted;
    auto const earlier = store_.other_presentation(lost.serial, lost.payee);
    if (is_owed && !earlier) {
        vouch_for(coin.coin.terms.shape);
    }
    auto const debt = [&] { return earlier ? store_.debt_of(earlier->account) : Credits{}; };
    auto const debt_before = debt();
    auto const receipt = books_.deposit(charter_, seller, {coin, *lost.opened});
    if (promised.verdict == Verdict::key_exhausted) {
        gaps_.backdate_kept(lost.serial, lost.payee, old.slip.time);
    }

    if (auto const spender = lost.double_spender ? store_.account(*lost.double_spender) : std::nullopt) {
        books_.revoke(spender->number, spender->key, {outcome.evidence.at(lost.place).value(), coin});
    }
    auto const shortfall = promised.paid - receipt.paid;
    if (!is_owed || !earlier || shortfall <= Credits{}) {
        return;
    }
    auto account = store_.account(seller).value();
    account.balance += shortfall;
    account.paid_in += shortfall;
    store_.save(account);
    EconomyStore(store_.database()).count_earning(now_, seller, shortfall);
    gaps_.pay_in_full(lost.serial, lost.payee, promised.paid);
    gaps_.add_cost(shortfall);
    if (community::return_date(earlier->coin)) {
        // Who has returned the coin since owes the gap now, and not the seller.
        if (auto const added = debt() - debt_before; added > Credits{}) {
            store_.add_debt(now_, earlier->account, seller, -added);
        }
        auto recovery = gaps_.recovery(earlier->account);
        recovery.owed_for_charges += shortfall;
        gaps_.save(earlier->account, recovery);
    }
}

void Restorer::restore_return(AccountNumber owner, OldOrder const& old, OldOrder::Coin const& lost) {
    auto const& order = std::get<Return>(old.order);
    auto const& coin = order.coins.at(lost.place);
    if (old.slip.outcome.receipts.at(lost.place).verdict == Verdict::accepted &&
        !store_.other_presentation(lost.serial, lost.payee)) {
        vouch_for(coin.terms.shape);
    }
    // At its own time, so that a hold which is over does not begin again.
    std::ignore = Bookkeeper(store_, scheme_, old.slip.time).take_back(charter_, owner, coin, order.hold);
}

} // namespace quid::bank
