#include "quid/cashlib/bank/bookkeeper.hpp"

namespace quid::bank {

template <class Change>
void Bookkeeper::update(AccountNumber number, Change const& change) {
    auto account = store_.account(number).value();
    change(account);
    store_.save(account);
}

void Bookkeeper::grant(AccountNumber number, Credits amount) {
    store_.add_grant(now_, number, amount);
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
    pay_debts(number);
}

void Bookkeeper::pay_debts(AccountNumber number) {
    // A creditor may have debts too. Each payment lowers the sum of all debts, so this ends.
    for (std::vector<AccountNumber> debtors{number}; !debtors.empty();) {
        auto const debt = store_.oldest_debt(debtors.back());
        auto const paid = debt ? charge(debtors.back(), debt->amount) : Credits{};
        if (paid == Credits{}) {
            debtors.pop_back();
            continue;
        }
        store_.reduce_debt(*debt, paid);
        update(debt->creditor, [&](Account& creditor) {
            creditor.balance += paid;
            creditor.repaid += paid;
        });
        debtors.push_back(debt->creditor);
    }
}

Credits Bookkeeper::charge(AccountNumber number, Credits amount) {
    update(number, [&](Account& account) {
        amount = std::min(amount, account.balance);
        account.balance -= amount;
        account.charged += amount;
        account.held -= std::min(amount, account.held);
    });
    return amount;
}

void Bookkeeper::list_serial(CheckedCoin const& coin) {
    auto const& shape = coin.terms().shape;
    store_.add_serial(coin.opened.serial, shape);
    store_.feed(community::FeedName::serials)
        .append(encode(community::SerialEntry{ecash::short_hash(coin.opened.serial), shape.key, shape.denomination,
                                              coin.terms().is_return}));
}

Receipt Bookkeeper::deposit(community::Charter const& charter, AccountNumber seller, CheckedCoin const& coin) {
    if (auto const repeat = store_.receipt(coin.opened.serial, coin.opened.payee)) {
        return *repeat;
    }
    Receipt receipt{Verdict::accepted, coin.terms().shape.denomination};
    if (auto const earlier = store_.earlier_presentation(coin.opened.serial); !earlier) {
        list_serial(coin);
    } else if (earlier->coin.coin.terms.is_return) {
        receipt = settle_returned(seller, *earlier, coin);
    } else {
        receipt = settle_double_spend(charter, *earlier, coin);
    }
    store_.add_presentation(coin.opened.serial, {coin.opened.payee, seller, now_, receipt, coin.endorsed});
    pay_in(seller, receipt.paid);
    return receipt;
}

Receipt Bookkeeper::settle_double_spend(community::Charter const& charter, Presentation const& first,
                                        CheckedCoin const& coin) {
    auto const opened = or_throw(community::open_coin(scheme_, charter, first.coin));
    auto const key = scheme_.identify(opened, coin.opened);
    auto const spender = key ? store_.account(*key) : std::nullopt;
    if (!spender) {
        return {Verdict::double_spent, Credits{}};
    }
    revoke(spender->number, {first.coin, coin.endorsed});
    return {Verdict::double_spent, charge(spender->number, coin.terms().shape.denomination)};
}

Receipt Bookkeeper::settle_returned(AccountNumber seller, Presentation const& returned, CheckedCoin const& coin) {
    auto const value = coin.terms().shape.denomination;
    auto const paid = charge(returned.account, value);
    if (paid == value) {
        return {Verdict::returned_before, paid};
    }
    store_.add_debt(now_, returned.account, seller, value - paid);
    if (coin.terms().date <= std::max(returned.time, returned.coin.coin.terms.date)) {
        return {Verdict::returned_before, paid};
    }
    revoke(returned.account, {returned.coin, coin.endorsed});
    return {Verdict::double_spent, paid};
}

void Bookkeeper::revoke(AccountNumber number, community::DoubleSpend evidence) {
    update(number, [&](Account& account) {
        account.frozen = true;
        if (!std::exchange(account.revoked, true)) {
            store_.feed(community::FeedName::revocations)
                .append(encode(community::RevocationEntry{account.key, std::move(evidence)}));
        }
    });
}

Receipt Bookkeeper::take_back(AccountNumber owner, CheckedCoin const& coin, std::optional<Instant> hold_until) {
    if (auto const repeat = store_.receipt(coin.opened.serial, coin.opened.payee)) {
        return *repeat;
    }
    if (store_.earlier_presentation(coin.opened.serial)) {
        return {Verdict::spent_before, Credits{}};
    }
    Receipt const receipt{Verdict::accepted, coin.terms().shape.denomination};
    list_serial(coin);
    store_.add_presentation(coin.opened.serial, {coin.opened.payee, owner, now_, receipt, coin.endorsed});
    if (hold_until) {
        update(owner, [&](Account& account) {
            account.held = account.held_at(now_) + receipt.paid;
            account.held_until = std::max(account.held_until, *hold_until);
        });
    }
    pay_in(owner, receipt.paid);
    return receipt;
}

} // namespace quid::bank
