// Books again what the bank once signed and has lost. It trusts the bank's signature in place of the proofs.
#pragma once

#include "quid/cashlib/bank/bookkeeper.hpp"

namespace quid::bank {

/// A slip that the bank has signed, with the order that it answers.
struct OldOrder {
    struct Coin {
        ecash::Serial serial;
        ecash::Payee payee;
        std::size_t place = 0;
        /// Of a payment.
        std::optional<ecash::OpenedCoin> opened;
        /// Whom the slip's evidence convicts.
        std::optional<ecash::AccountKey> double_spender;
    };

    Slip slip;
    /// A StatementRequest stands for any order that moved no credit.
    MemberRequest::Order order;
    /// Those that the bank stored when it answered, and now lacks.
    std::vector<Coin> lost_coins;
};

/// Each call belongs in a transaction, may be repeated, and keeps grants = balances + outstanding.
class Restorer {
public:
    Restorer(BankStore& store, ecash::Scheme& scheme, community::Charter const& charter, Instant now)
        : store_(store), gaps_(store.gaps()), scheme_(scheme), charter_(charter), now_(now),
          books_(store, scheme, now) {}

    /// The account that the slip is about, whichever key that has now.
    [[nodiscard]] std::optional<AccountNumber> account_of(Slip const& slip);
    [[nodiscard]] bool is_lost(OldOrder const& old);

    /// Records a gap, unless the newest one accounts for something that was signed at this time, or for this row.
    /// Returns false for a time that has not come.
    bool admit(Instant signed_at, std::uint32_t row = 0);

    /// Admits a gap and links the slip's machine again, if the bank has lost that.
    [[nodiscard]] Result<> relink(MachineId id, Slip const& slip);

    // These need a gap.

    /// Under a new number. Its invite counts as used.
    AccountNumber reopen(Slip const& slip, ecash::AccountKey const& key, VerifyingKey const& request_key);
    void restore_grants(AccountNumber number, Slip const& slip);
    void restore(AccountNumber number, OldOrder const& old);
    void skip_to_withdrawal(MachineId id, std::uint64_t next);

private:
    [[nodiscard]] std::uint32_t highest_possible_row();
    [[nodiscard]] Credits lost_grants(AccountNumber number, Slip const& slip);
    [[nodiscard]] Credits lost_withdrawals(AccountNumber number, Slip const& slip);
    [[nodiscard]] bool has_purse(AccountNumber number, OldOrder const& old);

    void restore_purse(AccountNumber number, OldOrder const& old);
    /// Takes the credit from the account, and raises the key's cap.
    void book_withdrawal(AccountNumber number, ecash::KeyId const& key, Credits value);
    void restore_payment(AccountNumber seller, OldOrder const& old, OldOrder::Coin const& lost);
    void restore_return(AccountNumber owner, OldOrder const& old, OldOrder::Coin const& lost);
    /// Lets the key's cap be exceeded by the coin, whose purse may be lost too.
    void vouch_for(ecash::PurseShape const& shape);

    BankStore& store_;
    GapStore gaps_;
    ecash::Scheme& scheme_;
    community::Charter const& charter_;
    Instant now_;
    Bookkeeper books_;
};

} // namespace quid::bank
