// How credit enters and leaves gifts. Each call belongs in a transaction, and keeps grants = balances + outstanding.
#pragma once

#include "quid/cashlib/bank/bookkeeper.hpp"

namespace quid::bank {

class GiftKeeper {
public:
    GiftKeeper(BankStore& store, ecash::Scheme& scheme, Instant now)
        : store_(store), gifts_(store.gifts()), scheme_(scheme), now_(now), books_(store, scheme, now) {}

    /// Pays coins that are made out to the gift into its pot. Returns false if some of them must come again.
    bool fund(community::Charter const& charter, GiftId const& id, Credits amount, std::span<CheckedCoin const> coins);
    /// Closes an account. Moves its balance, and what an unused gift for it holds, into a gift that opens another.
    Credits reissue(AccountNumber closed, GiftId const& id, Credits most = Credits::last);

    /// Why nobody can take the gift now.
    [[nodiscard]] std::optional<Refusal> objection_to(GiftClaim const& claim);
    /// There must be no objection.
    GiftReceipt pay(AccountNumber account, GiftClaim const& claim, Credits fee);
    [[nodiscard]] std::optional<GiftTaker> taken_by(AccountNumber account, GiftId const& id);
    /// Keeps the bank's signed word after a gap, if need be at the gap's cost.
    void honour(AccountNumber account, GiftClaim const& claim, GiftReceipt const& receipt);

private:
    AccountNumber pool();
    std::optional<ecash::AccountKey> replaced_by(GiftPot const& pot);
    void take_from(AccountNumber account, Credits amount);
    void pay_out(AccountNumber account, Credits amount);

    BankStore& store_;
    GiftStore gifts_;
    ecash::Scheme& scheme_;
    Instant now_;
    Bookkeeper books_;
};

} // namespace quid::bank
