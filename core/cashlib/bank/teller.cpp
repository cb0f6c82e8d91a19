#include "quid/cashlib/bank/teller.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::bank {
namespace {

/// A debtor keeps its passes this long, to earn what it owes.
constexpr Duration time_to_repay = std::chrono::weeks(1);

} // namespace

Teller::Teller(BankStore& store, ecash::Scheme& scheme)
    : store_(store), scheme_(scheme), feed_key_(store.signing_keys().value().feed),
      charter_(
          std::make_shared<community::Charter>(store.parameters_after(0, 1).at(0).value.id(), scheme.primitives())) {}

std::shared_ptr<community::Charter const> Teller::charter() {
    auto known = [&] {
        std::scoped_lock const lock(mutex_);
        return charter_;
    }();
    auto const newer = store_.parameters_after(known->version(), max_list_items);
    if (newer.empty()) {
        return known;
    }
    auto extended = std::make_shared<community::Charter>(*known);
    for (auto const& parameters : newer) {
        or_throw(extended->add(parameters));
    }
    std::scoped_lock const lock(mutex_);
    return charter_ = std::move(extended);
}

Reply Teller::answer(Instant now, Request const& request) {
    return std::visit([&](auto const& chosen) { return serve(now, chosen); }, request);
}

Reply Teller::serve(Instant /*now*/, ParametersRequest const& request) {
    return ParametersPage(store_.parameters_after(request.after, max_parameters_page));
}

Reply Teller::serve(Instant /*now*/, KeyProofRequest const& request) {
    auto proof = store_.key_proof(request.key);
    return proof ? Reply(std::move(*proof)) : Refusal::invalid;
}

Reply Teller::serve(Instant now, community::FeedRequest const& request) {
    if (request.name == community::FeedName::claims) {
        return Refusal::invalid;
    }
    if (request.name == community::FeedName::serials) {
        store_.catch_up();
    }
    return store_.feed(request.name).page(now, request.from, feed_key_, primitives());
}

Reply Teller::serve(Instant /*now*/, RowRequest const& request) {
    auto const published = store_.rows_published();
    return RowReply{published, request.number <= published ? store_.row(request.number) : std::nullopt};
}

Reply Teller::serve(Instant /*now*/, SheetsRequest const& request) {
    return SheetsPage(store_.sheets(request.row, request.first, max_batch));
}

Reply Teller::serve(Instant /*now*/, Caller const& caller, TotalsRequest const& request) {
    auto const totals = store_.closing_totals(request.row, caller.number);
    return totals ? Reply(*totals) : Refusal::invalid;
}

std::optional<Reply> Teller::settled_join(Instant now, Digest const& code, JoinRequest const& request) {
    auto const invite = store_.invite(code);
    if (!invite) {
        return Refusal::unknown_invite;
    }
    auto const account = store_.account(request.account);
    if (account && account->request_key == request.request_key) {
        // The member missed our first reply.
        return slip(now, {account->number}, StatementRequest{});
    }
    if (invite->used_by || account || store_.former_key(request.account)) {
        return invite->used_by ? Refusal::used_invite : Refusal::invalid;
    }
    if (!invite->is_open(now)) {
        return Refusal::expired_invite;
    }
    return std::nullopt;
}

bool Teller::proves_account(JoinRequest const& request) {
    return scheme_.check_account(request.account, request.proof, request.context(charter()->id())).has_value();
}

Reply Teller::open_account(Instant now, Digest const& invite, JoinRequest const& request) {
    if (auto reply = settled_join(now, invite, request)) {
        return *reply;
    }
    auto const number = store_.add_account(now, invite, request.account, request.request_key);
    Bookkeeper(store_, scheme_, now).grant(number, store_.invite(invite)->credit);
    return slip(now, {number}, StatementRequest{});
}

Reply Teller::serve(Instant now, JoinRequest const& request) {
    auto const invite = hash_of_code(request.code);
    if (auto reply = settled_join(now, invite, request)) {
        return *reply;
    }
    if (!proves_account(request)) {
        return Refusal::invalid;
    }
    return store_.transact([&] { return open_account(now, invite, request); });
}

Reply Teller::serve(Instant now, Signed<MemberRequest> const& request) {
    auto const account = store_.account(request.value.account);
    auto const machine = account ? store_.machines().find({account->number, request.value.machine}) : std::nullopt;
    // One refusal for all of these, so that a stranger cannot ask whether an account exists.
    if (!machine || machine->state == MachineState::awaited || request.value.community != charter()->id() ||
        !primitives().verify(machine->request_key, request)) {
        return refuse_stranger(now, request);
    }
    auto const& order = request.value.order;
    if (machine->state != MachineState::linked) {
        return refuse_removed(now, machine->id, order);
    }
    return std::visit([&](auto const& chosen) { return serve(now, Caller{*account, machine->id}, chosen); }, order);
}

Signed<Slip> Teller::slip(Instant now, MachineId asker, MemberRequest::Order const& order, Outcome outcome) {
    auto const number = asker.account;
    auto const machine = store_.machines().find(asker).value();
    auto const account = store_.account(number).value();
    Statement const statement{.number = number,
                              .balance = account.balance,
                              .granted = account.granted,
                              .charged = account.charged,
                              .repaid = account.repaid,
                              .debt = store_.debt_of(number),
                              .held = account.held_at(now),
                              .held_until = account.held_until,
                              .frozen = account.frozen,
                              .next_withdrawal = machine.next_withdrawal,
                              .paid_in = account.paid_in,
                              .withdrawn = account.withdrawn,
                              .periods_ended = account.periods_ended};
    auto const usage = account.usage.at(now);
    Leeway leeway{daily_coins - std::min(usage.coins, daily_coins), return_allowance - usage.unheld_returns,
                  usage.allowance_renewed};
    auto const known = charter();
    for (auto const& key : known->current().bank_keys) {
        if (auto const id = ecash::id_of(key); store_.exhausted_since(id)) {
            leeway.exhausted_keys.push_back(id);
        }
    }
    leeway.is_closed = account.closed;
    leeway.invite_terms = store_.gifts().invite_terms();
    auto provenance = store_.gaps().provenance(number);
    provenance.machine = asker.number;
    provenance.request_key = machine.request_key;
    provenance.first_request_key = account.request_key;
    provenance.parameters_version = known->version();
    if (auto const moves = store_.moves(number); !moves.empty()) {
        provenance.former = moves.front().former;
    }
    leeway.newest_key_is_lost =
        provenance.last_gap != Instant() && store_.gaps().is_lost(ecash::id_of(known->current().bank_keys.back()));
    auto const digest = digest_of(order);
    if (auto const* const withdrawal = std::get_if<Withdrawal>(&order)) {
        outcome.sealed_salt = toggle_seal(primitives(), feed_key_, withdrawal->salt, digest);
    }
    return primitives().sign(feed_key_, Slip{account.key, digest, now, std::move(outcome), statement,
                                             machine.last_visit.value_or(Visit{}).generation, std::move(leeway),
                                             store_.count_charges(number), store_.kept_value(number), provenance});
}

Reply Teller::serve(Instant now, Caller const& caller, StatementRequest const& request) {
    return store_.transact([&] { return slip(now, caller.machine, request); }, store::Access::read);
}

Reply Teller::serve(Instant /*now*/, Caller const& caller, ChargesRequest const& request) {
    return ChargesPage(store_.charges(caller.number, request.first, max_batch));
}

std::optional<Reply> Teller::settled_withdrawal(Instant now, MachineId asker, Withdrawal const& withdrawal) {
    auto const number = asker.account;
    auto const account = store_.account(number).value();
    auto machine = store_.machines().find(asker).value();
    if (machine.state != MachineState::linked) {
        return Refusal::removed;
    }
    if (withdrawal.number != machine.next_withdrawal) {
        auto const stored = withdrawal.number < machine.next_withdrawal ? store_.purses(number, withdrawal.number, 1)
                                                                        : std::vector<IssuedPurse>();
        bool const is_repeat = !stored.empty() && encode(stored[0].withdrawal) == encode(withdrawal);
        return is_repeat ? Reply(slip(now, asker, withdrawal, {stored[0].answer})) : Refusal::out_of_turn;
    }
    auto const refuse = [&](Refusal refusal) {
        ++machine.next_withdrawal;
        store_.machines().save(machine);
        return refusal;
    };
    if (account.frozen) {
        return refuse(Refusal::frozen);
    }
    if (!charter()->current().key_for(withdrawal.shape) || store_.exhausted_since(withdrawal.shape.key) ||
        store_.gaps().is_lost(withdrawal.shape.key)) {
        return refuse(Refusal::retired_key);
    }
    if (store_.debt_of(number) > Credits{}) {
        return refuse(Refusal::in_debt);
    }
    if (account.unheld_at(now) < withdrawal.shape.value()) {
        return refuse(Refusal::too_little_credit);
    }
    if (account.usage.at(now).coins + quota_for(withdrawal.shape) > daily_coins) {
        return refuse(Refusal::over_quota);
    }
    return std::nullopt;
}

Reply Teller::serve(Instant now, Caller const& caller, Withdrawal const& withdrawal) {
    auto const known = charter();
    // A key that has been retired since must not keep a wallet from hearing how its withdrawal ended.
    auto const key = known->parameters_for(withdrawal.shape).and_then([&](community::Parameters const* parameters) {
        return parameters->key_for(withdrawal.shape);
    });
    if (!key) {
        return Refusal::invalid;
    }
    auto const settled = [&] { return settled_withdrawal(now, caller.machine, withdrawal); };
    if (auto reply = store_.transact_for(caller.number, {}, settled)) {
        return *reply;
    }
    auto const secret = store_.key_secret(withdrawal.shape.key);
    if (!secret) {
        // The key was retired a moment ago.
        return store_.transact_for(caller.number, {}, settled).value_or(Refusal::invalid);
    }
    auto const answer = scheme_.sign_purse(**key, *secret, withdrawal.shape, caller.key, withdrawal.request);
    if (!answer) {
        return Refusal::invalid;
    }
    return store_.transact_for(caller.number, {}, [&]() -> Reply {
        if (auto reply = settled()) {
            return *reply;
        }
        auto payer = store_.account(caller.number).value();
        if (payer.key != caller.key) {
            return Refusal::replaced;
        }
        payer.balance -= withdrawal.shape.value();
        payer.withdrawn += withdrawal.shape.value();
        payer.usage = payer.usage.at(now);
        payer.usage.coins += quota_for(withdrawal.shape);
        store_.save(payer);
        auto machine = store_.machines().find(caller.machine).value();
        ++machine.next_withdrawal;
        store_.machines().save(machine);
        store_.add_purse(now, payer.number, {withdrawal, *answer});
        return slip(now, caller.machine, withdrawal, {*answer});
    });
}

Reply Teller::serve(Instant /*now*/, Caller const& caller, PursesRequest const& request) {
    if (request.first_number / withdrawals_per_machine >= static_cast<std::uint64_t>(MachineNumber::last)) {
        return Refusal::invalid;
    }
    if (auto const owner = machine_of_withdrawal(request.first_number); owner != caller.machine.number) {
        auto const other = store_.machines().find({caller.number, owner});
        if (caller.machine.number != MachineNumber::first || !other || other->state != MachineState::removed) {
            return Refusal::invalid;
        }
    }
    return PursesPage(store_.purses(caller.number, request.first_number, max_batch));
}

Reply Teller::serve(Instant now, Caller const& caller, PassOrder const& order) {
    if (caller.closed || caller.revoked) {
        return caller.closed ? Refusal::closed : Refusal::frozen;
    }
    if (auto const debt = store_.oldest_debt(caller.number); debt && now >= debt->since + time_to_repay) {
        return Refusal::in_debt;
    }
    auto const first = community::day_at(now - community::midnight_margin);
    auto const last =
        community::day_at(now + community::midnight_margin + std::chrono::days(community::pass_days_ahead));
    if (order.day < first || order.day > last) {
        return Refusal::invalid;
    }
    auto const known = charter();
    auto const* const key = known->current().key(order.key);
    auto const secret = store_.key_secret(order.key);
    if (key == nullptr || !secret) {
        return Refusal::retired_key;
    }
    // All of an account's requests for one key and day hide the same value, so one signature answers them.
    if (auto stored = store_.pass(caller.number, order)) {
        return std::move(*stored);
    }
    auto answer = scheme_.sign_pass(*key, *secret, order.day, caller.key, order.request);
    if (!answer) {
        return Refusal::invalid;
    }
    return store_.transact_for(caller.number, {}, [&]() -> Reply {
        if (store_.account(caller.number).value().key != caller.key) {
            return Refusal::replaced;
        }
        store_.remove_passes_before(caller.number, first);
        store_.add_pass(caller.number, order, *answer);
        return std::move(*answer);
    });
}

} // namespace quid::bank
