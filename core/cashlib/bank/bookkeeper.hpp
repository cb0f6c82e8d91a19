// How credit moves between accounts. Each call belongs in a transaction, and keeps grants = balances + outstanding.
#pragma once

#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/revocation.hpp"

namespace quid::bank {

/// A coin whose proofs hold.
struct CheckedCoin {
    ecash::EndorsedCoin const& endorsed;
    ecash::OpenedCoin opened;

    [[nodiscard]] ecash::CoinTerms const& terms() const { return endorsed.coin.terms; }
};

class Bookkeeper {
public:
    Bookkeeper(BankStore& store, ecash::Scheme& scheme, Instant now) : store_(store), scheme_(scheme), now_(now) {}

    void grant(AccountNumber number, Credits amount);
    [[nodiscard]] Receipt deposit(community::Charter const& charter, AccountNumber seller, CheckedCoin const& coin);
    [[nodiscard]] Receipt take_back(AccountNumber owner, CheckedCoin const& coin, std::optional<Instant> hold_until);

private:
    template <class Change>
    void update(AccountNumber number, Change const& change);
    void pay_in(AccountNumber number, Credits amount);
    /// Follows each rise of a balance.
    void pay_debts(AccountNumber number);
    /// Takes as much of `amount` as the account has, and returns that.
    Credits charge(AccountNumber number, Credits amount);
    void list_serial(CheckedCoin const& coin);
    Receipt settle_double_spend(community::Charter const& charter, Presentation const& first, CheckedCoin const& coin);
    Receipt settle_returned(AccountNumber seller, Presentation const& returned, CheckedCoin const& coin);
    void revoke(AccountNumber number, community::DoubleSpend evidence);

    BankStore& store_;
    ecash::Scheme& scheme_;
    Instant now_;
};

} // namespace quid::bank
