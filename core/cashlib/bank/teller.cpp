#include "quid/cashlib/bank/teller.hpp"

#include "quid/cashlib/community/pass.hpp"

namespace quid::bank {
namespace {

/// How far the clocks of a bank's processes may differ, or be set back.
constexpr Duration own_clock_skew = std::chrono::minutes(1);

/// A debtor keeps its passes this long, to earn what it owes.
constexpr Duration time_to_repay = std::chrono::weeks(1);

/// When every payment that a lost wallet may have made has been through the arbiter and been deposited.
Instant end_of_all_windows(Instant now, community::Charter const& charter) {
    Duration longest{};
    for (std::uint32_t version = 1; version <= charter.version(); ++version) {
        auto const& windows = (*charter.at(version))->windows;
        auto const time_to_deposit = std::min<Duration>(windows.claim, std::chrono::minutes(10));
        longest = std::max(longest, windows.claim + 2 * windows.complaint + time_to_deposit);
    }
    return now + longest;
}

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
    return store_.feed(request.name).page(now, request.from, feed_key_, primitives());
}

Reply Teller::serve(Instant /*now*/, RowRequest const& request) {
    auto const published = store_.rows_published();
    return RowReply{published, request.number <= published ? store_.row(request.number) : std::nullopt};
}

Reply Teller::serve(Instant /*now*/, SheetsRequest const& request) {
    return SheetsPage(store_.sheets(request.row, request.first, max_batch));
}

Reply Teller::serve(Instant /*now*/, Account const& account, TotalsRequest const& request) {
    auto const totals = store_.closing_totals(request.row, account.number);
    return totals ? Reply(*totals) : Refusal::invalid;
}

std::optional<Reply> Teller::settled_join(Instant now, JoinRequest const& request) {
    auto const invite = store_.invite(hash_of_code(request.code));
    if (!invite) {
        return Refusal::unknown_invite;
    }
    auto const account = store_.account(request.account);
    if (account && account->request_key == request.request_key) {
        // The member missed our first reply.
        return serve(now, *account, StatementRequest{});
    }
    if (invite->used_by || account) {
        return invite->used_by ? Refusal::used_invite : Refusal::invalid;
    }
    if (!invite->is_open(now)) {
        return Refusal::expired_invite;
    }
    return std::nullopt;
}

Reply Teller::serve(Instant now, JoinRequest const& request) {
    if (auto reply = settled_join(now, request)) {
        return *reply;
    }
    if (!scheme_.check_account(request.account, request.proof, request.context(charter()->id()))) {
        return Refusal::invalid;
    }
    return store_.transact([&]() -> Reply {
        if (auto reply = settled_join(now, request)) {
            return *reply;
        }
        auto const code = hash_of_code(request.code);
        auto const number = store_.add_account(now, code, request.account, request.request_key);
        Bookkeeper(store_, scheme_, now).grant(number, store_.invite(code)->credit);
        return serve(now, *store_.account(number), StatementRequest{});
    });
}

Reply Teller::serve(Instant now, Signed<MemberRequest> const& request) {
    auto const account = store_.account(request.value.account);
    // One refusal for all three, so that a stranger cannot ask whether an account exists.
    if (!account || request.value.community != charter()->id() || !primitives().verify(account->request_key, request)) {
        return Refusal::unknown_account;
    }
    return std::visit([&](auto const& order) { return serve(now, *account, order); }, request.value.order);
}

Reply Teller::serve(Instant now, Account const& account, StatementRequest const& /*request*/) {
    return Statement{.number = account.number,
                     .balance = account.balance,
                     .granted = account.granted,
                     .charged = account.charged,
                     .repaid = account.repaid,
                     .debt = store_.debt_of(account.number),
                     .held = account.held_at(now),
                     .held_until = account.held_until,
                     .frozen = account.frozen,
                     .next_withdrawal = account.next_withdrawal,
                     .paid_in = account.paid_in,
                     .withdrawn = account.withdrawn,
                     .periods_ended = account.periods_ended};
}

std::optional<Reply> Teller::settled_withdrawal(Instant now, AccountNumber number, Withdrawal const& withdrawal) {
    auto account = store_.account(number).value();
    if (withdrawal.number != account.next_withdrawal) {
        auto const stored = store_.purses(number, withdrawal.number, 1);
        bool const is_repeat = !stored.empty() && encode(stored[0].withdrawal) == encode(withdrawal);
        return is_repeat ? Reply(stored[0].answer) : Refusal::out_of_turn;
    }
    auto const refuse = [&](Refusal refusal) {
        ++account.next_withdrawal;
        store_.save(account);
        return refusal;
    };
    if (account.frozen) {
        return refuse(Refusal::frozen);
    }
    if (!charter()->current().key_for(withdrawal.shape)) {
        return refuse(Refusal::retired_key);
    }
    if (store_.debt_of(number) > Credits{}) {
        return refuse(Refusal::in_debt);
    }
    if (account.balance - account.held_at(now) < withdrawal.shape.value()) {
        return refuse(Refusal::too_little_credit);
    }
    return std::nullopt;
}

Reply Teller::serve(Instant now, Account const& account, Withdrawal const& withdrawal) {
    auto const known = charter();
    // A key that has been retired since must not keep a wallet from hearing how its withdrawal ended.
    auto const key = known->parameters_for(withdrawal.shape).and_then([&](community::Parameters const* parameters) {
        return parameters->key_for(withdrawal.shape);
    });
    if (!key) {
        return Refusal::invalid;
    }
    auto const settled = [&] { return settled_withdrawal(now, account.number, withdrawal); };
    if (auto reply = store_.transact(settled)) {
        return *reply;
    }
    auto const answer = scheme_.sign_purse(**key, store_.key_secret(withdrawal.shape.key).value(), withdrawal.shape,
                                           account.key, withdrawal.request);
    if (!answer) {
        return Refusal::invalid;
    }
    return store_.transact([&]() -> Reply {
        if (auto reply = settled()) {
            return *reply;
        }
        auto payer = store_.account(account.number).value();
        payer.balance -= withdrawal.shape.value();
        payer.withdrawn += withdrawal.shape.value();
        ++payer.next_withdrawal;
        store_.save(payer);
        store_.add_purse(now, payer.number, {withdrawal, *answer});
        return *answer;
    });
}

Reply Teller::serve(Instant /*now*/, Account const& account, PursesRequest const& request) {
    return PursesPage(store_.purses(account.number, request.first_number, max_batch));
}

Reply Teller::serve(Instant now, Account const& account, PassOrder const& order) {
    if (account.revoked) {
        return Refusal::frozen;
    }
    if (auto const debt = store_.oldest_debt(account.number); debt && now >= debt->since + time_to_repay) {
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
    if (key == nullptr) {
        return Refusal::retired_key;
    }
    // All of an account's requests for one key and day hide the same value, so one signature answers them.
    if (auto stored = store_.pass(account.number, order)) {
        return std::move(*stored);
    }
    auto answer = scheme_.sign_pass(*key, store_.key_secret(order.key).value(), order.day, account.key, order.request);
    if (!answer) {
        return Refusal::invalid;
    }
    store_.transact([&] {
        store_.remove_passes_before(account.number, first);
        store_.add_pass(account.number, order, *answer);
    });
    return std::move(*answer);
}

Receipts Teller::take_in(community::Charter const& charter, std::vector<ecash::EndorsedCoin const*> const& coins,
                         std::function<Receipt(CheckedCoin const&)> const& book) {
    Receipts receipts(coins.size());
    std::vector<std::size_t> places;
    std::vector<CheckedCoin> fresh;
    std::vector<ecash::Scheme::KeyedCoin> unchecked;
    for (std::size_t place = 0; place < coins.size(); ++place) {
        auto const opened = coins[place] ? community::open_coin(scheme_, charter, *coins[place]) : fail("refused");
        if (!opened) {
            continue;
        }
        if (auto const repeat = store_.receipt(opened->serial, opened->payee)) {
            receipts[place] = *repeat;
            continue;
        }
        auto const& coin = coins[place]->coin;
        places.push_back(place);
        fresh.push_back({*coins[place], *opened});
        unchecked.push_back({*charter.key_for(coin.terms), &coin});
    }
    auto const verdicts = scheme_.check_coins(unchecked);
    store_.transact([&] {
        for (std::size_t i = 0; i < fresh.size(); ++i) {
            if (verdicts[i]) {
                receipts[places[i]] = book(fresh[i]);
            }
        }
    });
    return receipts;
}

Reply Teller::serve(Instant now, Account const& account, Deposit const& deposit) {
    std::vector<ecash::EndorsedCoin const*> coins;
    for (auto const& payment : deposit.payments) {
        auto const& terms = payment.coin.coin.terms;
        bool const is_theirs = !terms.is_return && terms.ticket == ecash::ticket_for(account.key, payment.nonce);
        coins.push_back(is_theirs ? &payment.coin : nullptr);
    }
    auto const known = charter();
    Bookkeeper books(store_, scheme_, now);
    return take_in(*known, coins, [&](CheckedCoin const& coin) { return books.deposit(*known, account.number, coin); });
}

Reply Teller::serve(Instant now, Account const& account, Return const& returned) {
    std::vector<ecash::EndorsedCoin const*> coins;
    for (auto const& [endorsed, proof] : returned.coins) {
        auto const& terms = endorsed.coin.terms;
        // A return dated ahead would excuse payments made after it.
        bool const is_theirs = terms.is_return && terms.ticket == return_ticket(account.key) &&
                               terms.date <= now + own_clock_skew &&
                               scheme_.check_owner(endorsed.coin, account.key, proof);
        coins.push_back(is_theirs ? &endorsed : nullptr);
    }
    auto const known = charter();
    auto const hold_until = returned.hold ? std::optional(end_of_all_windows(now, *known)) : std::nullopt;
    Bookkeeper books(store_, scheme_, now);
    return take_in(*known, coins,
                   [&](CheckedCoin const& coin) { return books.take_back(account.number, coin, hold_until); });
}

} // namespace quid::bank
