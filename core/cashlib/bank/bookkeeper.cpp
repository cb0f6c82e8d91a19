#include "quid/cashlib/bank/bookkeeper.hpp"

#include "quid/cashlib/bank/economy_store.hpp"
#include "quid/cashlib/community/timing.hpp"

namespace quid::bank {

ecash::Payee return_payee(CommunityId const& community, ecash::AccountKey const& account) {
    return ecash::CoinTerms{.community = community, .ticket = hash_of<ecash::Ticket>("quid return ticket", account)}
        .payee();
}

template <class Change>
void Bookkeeper::update(AccountNumber number, Change const& change) {
    auto account = store_.account(number).value();
    account.usage = account.usage.at(now_);
    account.held = account.held_at(now_);
    change(account);
    store_.save(account);
}

void Bookkeeper::grant(AccountNumber number, Credits amount, ledger::MeasureKind kind) {
    store_.add_grant(now_, number, amount);
    EconomyStore(store_.database()).count_grant(now_, kind, amount);
    update(number, [&](Account& account) {
        account.granted += amount;
        account.balance += amount;
    });
    pay_debts(number);
}

void Bookkeeper::pay_in(AccountNumber number, Credits amount) {
    update(number, [&](Account& account) {
        account.paid_in += amount;
        account.balance += amount;
    });
}

void Bookkeeper::pay_debts(AccountNumber number) {
    collect_for_gaps(number);
    for (auto const& debt : store_.payable_debts(now_, number, max_batch)) {
        auto const paid = charge(debt.debtor, debt.amount, Reach::unheld);
        store_.reduce_debt(debt, paid);
        update(debt.creditor, [&](Account& creditor) {
            creditor.balance += paid;
            creditor.repaid += paid;
        });
    }
}

Credits Bookkeeper::charge(AccountNumber number, Credits amount, Reach reach) {
    update(number, [&](Account& account) {
        amount = std::min(amount, reach == Reach::all ? account.balance : account.unheld_at(now_));
        account.balance -= amount;
        account.charged += amount;
        account.held -= reach == Reach::all ? std::min(amount, account.held) : Credits{};
    });
    return amount;
}

Receipt Bookkeeper::redeem(ecash::Serial const& serial, Presentation presentation,
                           std::optional<ecash::CoinStub> stub) {
    auto const shape = community::shape_of(presentation.coin);
    if (!make_room(shape)) {
        store_.keep(serial, presentation);
        return {Verdict::key_exhausted, Credits{}};
    }
    store_.add_serial(serial, shape);
    store_.list_serial({ecash::short_hash(serial), shape.key, shape.denomination,
                        community::return_date(presentation.coin).has_value()});
    if (stub) {
        presentation.coin = std::move(*stub);
    }
    store_.add_presentation(serial, presentation);
    pay_in(presentation.account, shape.denomination);
    return presentation.receipt;
}

Receipt Bookkeeper::deposit(community::Charter const& charter, AccountNumber seller, CheckedCoin const& coin) {
    auto const& [serial, tag, payee] = coin.opened;
    if (auto const repeat = store_.receipt(serial, payee)) {
        return *repeat;
    }
    Presentation presentation{payee, seller, now_, {Verdict::accepted, coin.terms().shape.denomination}, coin.endorsed};
    auto const earlier = store_.other_presentation(serial, payee);
    // The first payment with a returned coin is bounded by its owner's quota, and putting it off would name the owner.
    if (earlier ? !community::return_date(earlier->coin) : store_.is_kept(serial)) {
        if (store_.account(seller).value().usage.at(now_).known_serials >= daily_known_serials) {
            return {Verdict::later, Credits{}};
        }
        update(seller, [](Account& account) { ++account.usage.known_serials; });
    }
    if (earlier) {
        presentation.receipt = community::return_date(earlier->coin) ? settle_returned(charter, seller, *earlier, coin)
                                                                     : settle_double_spend(charter, *earlier, coin);
        store_.add_presentation(serial, presentation);
        pay_in(seller, presentation.receipt.paid);
    } else {
        presentation.receipt = redeem(serial, presentation, scheme_.stub_of(coin.endorsed, coin.opened));
    }
    if (seller != store_.gifts().pool()) {
        EconomyStore(store_.database()).count_earning(now_, seller, presentation.receipt.paid);
    }
    return presentation.receipt;
}

Receipt Bookkeeper::settle_double_spend(community::Charter const& charter, Presentation const& first,
                                        CheckedCoin const& coin) {
    auto const* const stub = std::get_if<ecash::CoinStub>(&first.coin);
    auto const opened =
        stub != nullptr ? stub->opened
                        : or_throw(community::open_coin(scheme_, charter, std::get<ecash::EndorsedCoin>(first.coin)));
    auto const key = scheme_.identify(opened, coin.opened);
    auto const spender = key ? liable_for(*key) : std::nullopt;
    if (!spender) {
        return {Verdict::double_spent, Credits{}};
    }
    revoke(*spender, *key, {first.coin, coin.endorsed});
    store_.add_charge(*spender, coin.opened.serial, first.payee, coin.opened.payee);
    return {Verdict::double_spent, charge(*spender, coin.terms().shape.denomination, Reach::all)};
}

Receipt Bookkeeper::settle_returned(community::Charter const& charter, AccountNumber seller,
                                    Presentation const& returned, CheckedCoin const& coin) {
    auto const value = coin.terms().shape.denomination;
    auto const owner = owner_of(returned);
    community::DoubleSpend evidence{returned.coin, coin.endorsed};
    // A thief of a former key has every coin that it ever returned, and no honest seller has the old ones.
    auto const settled =
        std::max(returned.time, *community::return_date(returned.coin)) + community::time_to_settle(charter);
    if (!liable_for(owner) || (now_ >= settled && store_.former_key(owner))) {
        return {community::is_excused(evidence) ? Verdict::returned_before : Verdict::double_spent, Credits{}};
    }
    store_.add_charge(returned.account, coin.opened.serial, returned.payee, coin.opened.payee);
    // Otherwise a cheat could pay a friend with a coin that it returned long ago, and so empty the hold for another.
    auto const paid = charge(returned.account, value, now_ < returned.held_until ? Reach::all : Reach::unheld);
    if (paid < value && seller != returned.account) {
        store_.add_debt(now_, returned.account, seller, value - paid);
    }
    bool const is_final = community::return_date(returned.coin) == date_of_final_return;
    if (community::is_excused(evidence) || (!is_final && coin.terms().date <= returned.time)) {
        return {Verdict::returned_before, paid};
    }
    revoke(returned.account, owner, std::move(evidence));
    return {Verdict::double_spent, paid};
}

std::optional<AccountNumber> Bookkeeper::liable_for(ecash::AccountKey const& key) {
    if (auto const account = store_.account(key)) {
        return account->number;
    }
    auto const former = store_.former_key(key);
    return former && now_ < former->liable_until ? std::optional(former->account) : std::nullopt;
}

ecash::AccountKey Bookkeeper::owner_of(Presentation const& returned) {
    if (auto const* const coin = std::get_if<ecash::ReturnedCoin>(&returned.coin)) {
        return coin->terms.account;
    }
    // The first release's returns do not name the key, and came before any move.
    auto const moves = store_.moves(returned.account);
    return moves.empty() ? store_.account(returned.account).value().key : moves.back().former;
}

void Bookkeeper::revoke(AccountNumber number, ecash::AccountKey const& key, community::DoubleSpend evidence) {
    update(number, [&](Account& account) {
        account.frozen = true;
        // A former key is on the list already. While that is liable, the new one can have no purse.
        if (!std::exchange(account.revoked, true) && key == account.key) {
            store_.feed(community::FeedName::revocations)
                .append(encode(community::RevocationEntry{account.key, std::move(evidence)}));
        }
    });
}

Receipt Bookkeeper::take_back(community::Charter const& charter, AccountNumber owner, ecash::ReturnedCoin const& coin,
                              bool wants_hold) {
    auto const& terms = coin.terms;
    auto const payee = return_payee(terms.community, terms.account);
    if (auto const repeat = store_.receipt(terms.serial, payee)) {
        return *repeat;
    }
    if (store_.other_presentation(terms.serial, payee)) {
        return {Verdict::spent_before, Credits{}};
    }
    auto const usage = store_.account(owner).value().usage.at(now_);
    if (usage.coins >= daily_coins) {
        return {Verdict::later, Credits{}};
    }

    // The coin may back contracts that are not paid yet, and its credit must be there for them.
    auto const value = terms.shape.denomination;
    auto const wait = community::time_to_settle(charter);
    auto const settled = std::max(now_, terms.date) + wait;
    auto const retired = charter.retired_at(terms.shape.key);
    // A payment with a coin that was returned for good gets its owner revoked, as one with a coin that it had spent.
    bool const may_back_contracts = terms.date != date_of_final_return && (!retired || now_ < *retired + wait);
    bool const is_held = may_back_contracts && (wants_hold || usage.unheld_returns + value > return_allowance);

    auto const receipt =
        redeem(terms.serial, {payee, owner, now_, {Verdict::accepted, value}, coin, is_held ? settled : Instant()});
    update(owner, [&](Account& account) {
        ++account.usage.coins;
        if (is_held) {
            account.held += receipt.paid;
            account.held_until = std::max(account.held_until, settled);
        } else if (may_back_contracts) {
            account.usage.unheld_returns += receipt.paid;
            account.usage.allowance_renewed = std::max(account.usage.allowance_renewed, settled);
        }
    });
    return receipt;
}

} // namespace quid::bank
