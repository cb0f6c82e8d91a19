// Deposits and returns. A repeat is answered from the store, without a look at its proof.
#include "quid/cashlib/bank/teller.hpp"
#include "quid/cashlib/community/timing.hpp"

namespace quid::bank {

Signed<Slip> Teller::conclude(Instant now, MachineId asker, MemberRequest::Order const& order, Receipts receipts,
                              std::vector<Filing> const& filings) {
    Bookkeeper(store_, scheme_, now).pay_debts(asker.account);
    Outcome outcome{.receipts = std::move(receipts)};
    outcome.evidence.resize(filings.size());
    for (std::size_t place = 0; place < filings.size(); ++place) {
        auto const [verdict, paid] = outcome.receipts[place];
        if (verdict == Verdict::later && std::holds_alternative<Deposit>(order)) {
            // Without it, a depositor could not tell its quota from an excuse.
            auto const earlier = store_.other_presentation(filings[place].serial, filings[place].payee);
            outcome.evidence[place] = earlier ? std::optional(earlier->coin) : std::nullopt;
        }
        if (verdict != Verdict::double_spent && verdict != Verdict::spent_before &&
            verdict != Verdict::returned_before) {
            continue;
        }
        auto other = store_.other_presentation(filings[place].serial, filings[place].payee).value().coin;
        // A return names its owner, and a seller that is paid in full by an honest one has no business with that.
        if (verdict != Verdict::returned_before || paid < community::shape_of(other).denomination) {
            outcome.evidence[place] = std::move(other);
        }
    }
    return slip(now, asker, order, std::move(outcome));
}

Reply Teller::serve(Instant now, Caller const& caller, Deposit const& deposit) {
    auto const known = charter();
    Receipts receipts(deposit.payments.size());
    std::vector<Filing> filings(receipts.size());
    std::vector<std::pair<std::size_t, CheckedCoin>> fresh;
    std::vector<ecash::Scheme::KeyedCoin> unchecked;
    std::vector<CoinToRedeem> coins;
    for (std::size_t place = 0; place < receipts.size(); ++place) {
        auto const& [endorsed, nonce] = deposit.payments[place];
        auto const& terms = endorsed.coin.terms;
        if (terms.is_return || !is_ticket_of(caller, terms.ticket, nonce)) {
            continue;
        }
        if (terms.parameters_version > known->version()) {
            receipts[place].verdict = Verdict::later;
            continue;
        }
        auto const opened = community::open_coin(scheme_, *known, endorsed);
        if (!opened) {
            continue;
        }
        filings[place] = {opened->serial, opened->payee};
        if (auto const repeat = store_.receipt(opened->serial, opened->payee)) {
            receipts[place] = *repeat;
            continue;
        }
        fresh.emplace_back(place, CheckedCoin{endorsed, *opened});
        unchecked.push_back({*known->key_for(terms), &endorsed.coin});
        coins.push_back({opened->serial, terms.shape});
    }
    auto const verdicts = scheme_.check_coins(unchecked);
    return store_.transact_for(caller.number, coins, [&] {
        Bookkeeper books(store_, scheme_, now);
        for (auto verdict = verdicts.begin(); auto const& [place, coin] : fresh) {
            if (*verdict++) {
                receipts[place] = books.deposit(*known, caller.number, coin);
            }
        }
        return conclude(now, caller.machine, deposit, receipts, filings);
    });
}

Reply Teller::serve(Instant now, Caller const& caller, Return const& returned) {
    auto const known = charter();
    auto const payee = return_payee(known->id(), caller.key);
    // A return excuses the payments up to its date, and its hold counts from there.
    auto const latest_date = now + community::clock_tolerance + community::lease(known->current().windows);
    bool const is_over_quota = caller.usage.at(now).coins >= daily_coins;
    Receipts receipts(returned.coins.size());
    std::vector<Filing> filings(receipts.size());
    std::vector<std::size_t> fresh;
    std::vector<ecash::Scheme::KeyedReturn> unchecked;
    std::vector<CoinToRedeem> coins;
    for (std::size_t place = 0; place < receipts.size(); ++place) {
        auto const& coin = returned.coins[place];
        auto const key = community::key_for(*known, coin.terms);
        if (!key || coin.terms.account != caller.key || coin.terms.date > latest_date) {
            continue;
        }
        filings[place] = {coin.terms.serial, payee};
        if (auto const repeat = store_.receipt(coin.terms.serial, payee)) {
            receipts[place] = *repeat;
        } else if (is_over_quota) {
            receipts[place].verdict = Verdict::later;
        } else {
            fresh.push_back(place);
            unchecked.push_back({*key, &coin});
            coins.push_back({coin.terms.serial, coin.terms.shape});
        }
    }
    auto const verdicts = scheme_.check_returns(unchecked);
    return store_.transact_for(caller.number, coins, [&] {
        Bookkeeper books(store_, scheme_, now);
        for (auto verdict = verdicts.begin(); auto const place : fresh) {
            if (*verdict++) {
                receipts[place] = books.take_back(*known, caller.number, returned.coins[place], returned.hold);
            }
        }
        return conclude(now, caller.machine, returned, receipts, filings);
    });
}

} // namespace quid::bank
