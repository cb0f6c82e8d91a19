// How credit moves between accounts. Each call belongs in a transaction, and keeps grants = balances + outstanding.
#pragma once

#include "quid/cashlib/bank/store.hpp"

namespace quid::bank {

/// A coin whose proofs hold.
struct CheckedCoin {
    ecash::EndorsedCoin const& endorsed;
    ecash::OpenedCoin opened;

    [[nodiscard]] ecash::CoinTerms const& terms() const { return endorsed.coin.terms; }
};

/// All of an account's returns are filed under this, so returning a coin twice is a repeat.
[[nodiscard]] ecash::Payee return_payee(CommunityId const& community, ecash::AccountKey const& account);

class Bookkeeper {
public:
    Bookkeeper(BankStore& store, ecash::Scheme& scheme, Instant now) : store_(store), scheme_(scheme), now_(now) {}

    void grant(AccountNumber number, Credits amount, ledger::MeasureKind kind = ledger::MeasureKind::invites);
    /// The caller answers for where the credit comes from.
    void pay_in(AccountNumber number, Credits amount);
    [[nodiscard]] Receipt deposit(community::Charter const& charter, AccountNumber seller, CheckedCoin const& coin);
    /// The coin's proof must hold.
    [[nodiscard]] Receipt take_back(community::Charter const& charter, AccountNumber owner,
                                    ecash::ReturnedCoin const& coin, bool wants_hold);
    /// Pays some of the debts from and to the account, in one pass. What its creditors then owe in turn waits for a
    /// request of their own, or one request could move the same credit round in a circle for ever.
    void pay_debts(AccountNumber number);
    void revoke(AccountNumber number, ecash::AccountKey const& key, community::DoubleSpend evidence);

    /// Pays some of the kept coins whose keys have room again, as they do when a lost purse is brought back.
    void book_kept(community::Charter const& charter);
    /// Takes back what gaps have paid for the account.
    void collect_for_gaps(AccountNumber number);
    /// The work is neither refused for the account's quota nor counted against it.
    void beyond_quota(AccountNumber number, std::function<void()> const& work);

private:
    /// Which credit a charge may take.
    enum class Reach : std::uint8_t { unheld, all };

    template <class Change>
    void update(AccountNumber number, Change const& change);
    /// Takes as much of `amount` as the account has, and returns that.
    Credits charge(AccountNumber number, Credits amount, Reach reach);
    /// Counts a serial against its key and lists it, or else keeps the coin. Returns the receipt.
    /// `stub` is stored in the coin's place.
    Receipt redeem(ecash::Serial const& serial, Presentation presentation, std::optional<ecash::CoinStub> stub = {});
    Receipt settle_double_spend(community::Charter const& charter, Presentation const& first, CheckedCoin const& coin);
    Receipt settle_returned(community::Charter const& charter, AccountNumber seller, Presentation const& returned,
                            CheckedCoin const& coin);
    /// The account that has this key, or that had it and still pays for its coins.
    std::optional<AccountNumber> liable_for(ecash::AccountKey const& key);
    ecash::AccountKey owner_of(Presentation const& returned);
    /// Whether the coin's key has room for it, if need be at the cost of a gap.
    bool make_room(ecash::PurseShape const& shape);

    BankStore& store_;
    ecash::Scheme& scheme_;
    Instant now_;
};

} // namespace quid::bank
