// Members show the bank what it has signed and no longer knows, and have it booked again.
#include "quid/cashlib/bank/restorer.hpp"
#include "quid/cashlib/bank/teller.hpp"
#include "quid/cashlib/community/timing.hpp"

namespace quid::bank {
namespace {

/// A refusal uses up a withdrawal's number and leaves no slip, but the wallet's next visit does.
constexpr std::uint64_t most_unseen_refusals = 64;

bool leaves_a_record(Verdict verdict) {
    return verdict != Verdict::invalid && verdict != Verdict::later && verdict != Verdict::spent_before;
}

} // namespace

PurseSalt toggle_seal(Primitives const& primitives, SigningKey const& feed_key, PurseSalt salt, Digest const& order) {
    auto const pad = primitives.derive<PurseSalt>(feed_key, "quid sealed salt", order);
    std::ranges::transform(salt.bytes, pad.bytes, salt.bytes.begin(), std::bit_xor<std::uint8_t>());
    return salt;
}

std::optional<OldOrder> Teller::open_kept(community::Charter const& known, KeptOrder const& kept) {
    if (!known.is_signed_by_bank(kept.slip)) {
        return std::nullopt;
    }
    OldOrder old{kept.slip.value,
                 std::visit([](auto const& order) { return MemberRequest::Order(order); }, kept.order)};
    auto const& outcome = old.slip.outcome;
    if (auto* const withdrawal = std::get_if<Withdrawal>(&old.order)) {
        withdrawal->salt =
            toggle_seal(primitives(), feed_key_, outcome.sealed_salt.value_or(PurseSalt{}), old.slip.order);
    }
    if (std::holds_alternative<StatementRequest>(old.order)) {
        return old;
    }
    if (digest_of(old.order) != old.slip.order) {
        return std::nullopt;
    }
    for (std::size_t place = 0; place < outcome.receipts.size(); ++place) {
        auto const verdict = outcome.receipts[place].verdict;
        if (!leaves_a_record(verdict)) {
            continue;
        }
        if (auto const* const returned = std::get_if<Return>(&old.order)) {
            auto const& terms = returned->coins.at(place).terms;
            auto const payee = return_payee(known.id(), terms.account);
            if (community::key_for(known, terms) && !store_.receipt(terms.serial, payee)) {
                old.lost_coins.push_back({terms.serial, payee, place});
            }
            continue;
        }
        auto const& coin = std::get<Deposit>(old.order).payments.at(place).coin;
        auto const opened = community::open_coin(scheme_, known, coin);
        if (!opened || store_.receipt(opened->serial, opened->payee)) {
            continue;
        }
        auto& lost = old.lost_coins.emplace_back(OldOrder::Coin{opened->serial, opened->payee, place, *opened});
        if (auto const& other = outcome.evidence.at(place); other && verdict == Verdict::double_spent) {
            auto const spender = community::find_double_spender(scheme_, known, {*other, coin});
            lost.double_spender = spender ? std::optional(*spender) : std::nullopt;
        }
    }
    return old;
}

void Teller::restore_parameters(Instant now, ParametersPage const& versions) {
    auto known = *charter();
    for (auto const& version : versions) {
        if (version.value.version != known.version() + 1 || !known.add(version)) {
            continue;
        }
        store_.transact([&] {
            if (store_.parameters_after(known.version() - 1, 1).empty() &&
                Restorer(store_, scheme_, known, now).admit(version.value.era.since)) {
                for (auto const& key : version.value.bank_keys) {
                    store_.gaps().add_lost_key(ecash::id_of(key));
                }
                store_.add_parameters(version);
            }
        });
        known = *charter();
    }
}

Reply Teller::serve(Instant now, Reminder const& reminder) {
    restore_parameters(now, reminder.parameters);
    auto const known = charter();
    Restorer restorer(store_, scheme_, *known, now);
    // The store only grows, so what it lacks here it never had.
    auto const admit = [&](Instant signed_at, std::uint32_t row = 0) {
        store_.transact([&] { restorer.admit(signed_at, row); });
    };
    auto const check_head = [&](Signed<ledger::Head> const& head, Instant signed_at) {
        auto const row = store_.row(head.value.number);
        if (known->is_signed_by_bank(head) && (!row || row->row.head() != head.value)) {
            admit(signed_at, head.value.number);
        }
    };
    if (reminder.row) {
        check_head(reminder.row->head(), reminder.row->row.time);
    }
    for (auto const& head : reminder.row_heads) {
        check_head(head, Instant());
    }
    for (auto const& head : reminder.feed_heads) {
        auto const& [name, position, complete_at] = head.value;
        if (known->is_signed_by_bank(head) && store_.feed(name).position(position.length) != position) {
            admit(complete_at.value_or(Instant()));
        }
    }
    if (auto const& gap = reminder.gap;
        gap && known->is_signed_by_bank(*gap) && !store_.gaps().has(gap->value.noticed)) {
        admit(gap->value.noticed, gap->value.last_doubtful_row);
    }
    if (auto const old = reminder.order ? open_kept(*known, *reminder.order) : std::nullopt;
        old && store_.transact([&] { return restorer.is_lost(*old); }, store::Access::read)) {
        admit(old->slip.time);
    }
    auto const newest = store_.gaps().newest();
    return GapReply{newest ? std::optional(primitives().sign(feed_key_, *newest)) : std::nullopt};
}

std::optional<Refusal> Teller::objection_to(community::Charter const& known, Signed<Replay> const& request) {
    auto const& replay = request.value;
    auto const& key = replay.latest.value.account;
    auto const& provenance = replay.latest.value.provenance;
    if (!known.is_signed_by_bank(replay.latest) || replay.request_key != provenance.request_key ||
        !primitives().verify(replay.request_key, request)) {
        return Refusal::unknown_account;
    }
    if (store_.account(key)) {
        return std::nullopt;
    }
    if (!scheme_.check_account(key, replay.proof, JoinRequest{.request_key = replay.request_key}.context(known.id()))) {
        return Refusal::unknown_account;
    }
    if (store_.former_key(key)) {
        return Refusal::replaced;
    }
    if (auto const& move = replay.move;
        move &&
        (move->order.account != key || move->order.request_key != provenance.first_request_key ||
         !scheme_.check_account(key, move->order.succession, move->order.context(known.id(), move->former)) ||
         !scheme_.check_account(move->former, move->order.retirement, community::retirement_context(known.id())))) {
        return Refusal::invalid;
    }
    return std::nullopt;
}

Result<AccountNumber> Teller::restore_account(Instant now, community::Charter const& known, Replay const& replay) {
    auto const& slip = replay.latest.value;
    if (auto const account = store_.account(slip.account)) {
        return account->number;
    }
    Restorer restorer(store_, scheme_, known, now);
    auto number = restorer.account_of(slip);
    auto const& move = replay.move;
    // Without its move, nobody would answer for the purses of the former key.
    auto const& former = slip.provenance.former;
    bool const may_open =
        move ? former == move->former && !store_.account(*former) && !store_.former_key(*former) : !former;
    bool const fits = number ? move && store_.account(*number).value().key == move->former : may_open;
    if (!fits || !restorer.admit(slip.time)) {
        return fail("the slip is that of an account which has another key");
    }
    if (!number) {
        number = restorer.reopen(slip, move ? move->former : slip.account, slip.provenance.first_request_key);
    }
    if (move) {
        auto const liable_until = now + community::lease(known.current().windows) + community::time_to_settle(known);
        store_.add_move({move->former, move->order,
                         std::clamp(move->time, slip.provenance.opened, std::max(slip.time, slip.provenance.opened))},
                        {*number, store_.account(*number).value().request_key, liable_until});
        store_.feed(community::FeedName::revocations)
            .append(encode(community::RevocationEntry{.account = move->former, .retirement = move->order.retirement}));
    }
    return *number;
}

Reply Teller::serve(Instant now, Signed<Replay> const& request) {
    auto const& replay = request.value;
    auto const known = charter();
    std::size_t coins = 0;
    for (auto const& kept : replay.orders) {
        coins += kept.slip.value.outcome.receipts.size();
    }
    if (auto const refusal = coins > max_batch ? Refusal::invalid : objection_to(*known, request)) {
        return *refusal;
    }
    std::vector<OldOrder> orders;
    for (auto const& kept : replay.orders) {
        auto old = open_kept(*known, kept);
        if (!old) {
            return Refusal::invalid;
        }
        orders.push_back(std::move(*old));
    }
    auto const& latest = replay.latest.value;
    auto const answer = store_.transact([&]() -> Result<Signed<Slip>> {
        QUID_TRY(number, restore_account(now, *known, replay));
        Restorer restorer(store_, scheme_, *known, now);
        MachineId const machine{number, latest.provenance.machine};
        QUID_CHECK(restorer.relink(machine, latest));
        for (auto const& old : orders) {
            if (restorer.account_of(old.slip) != number || old.slip.provenance.machine != machine.number) {
                return fail("the slip is another account's, or another machine's");
            }
            if (!restorer.is_lost(old)) {
                continue;
            }
            if (!restorer.admit(old.slip.time)) {
                return fail("the slip is from the future");
            }
            restorer.restore(number, old);
        }
        if (replay.next_withdrawal && store_.gaps().newest()) {
            restorer.skip_to_withdrawal(
                machine, std::min(*replay.next_withdrawal, latest.statement.next_withdrawal + most_unseen_refusals));
        }
        Bookkeeper books(store_, scheme_, now);
        books.book_kept(*known);
        books.pay_debts(number);
        return slip(now, machine, StatementRequest{});
    });
    return answer ? Reply(*answer) : Refusal::invalid;
}

} // namespace quid::bank
