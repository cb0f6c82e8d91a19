// Moves money between the wallet and its account. Each errand is stored before it is sent, and can be sent again.
#pragma once

#include "quid/cashlib/wallet/bank_client.hpp"

namespace quid::wallet {

/// For one thread at a time. A call that returns a bool says whether it did something.
class Errands {
public:
    Errands(Context& context, BankClient& bank) : context_(context), store_(context.store), bank_(bank) {}

    /// Sends the oldest payments. Those include any that were sent without an answer.
    [[nodiscard]] Result<bool> deposit(Instant now, Credentials const& member);
    /// Sends the withdrawal that is stored, if there is one.
    [[nodiscard]] Result<> finish_withdrawal(Credentials const& member);
    /// Sends some of the coins that are queued for return. `date` is that of the feed which was just read.
    [[nodiscard]] Result<bool> return_coins(Instant now, Credentials const& member, Instant date);
    /// Queues for return the free coins whose key is retired, or soon will be.
    void give_up_old_coins(Instant now, Credentials const& member);
    /// Takes one step towards the coins that purchases wait for, or else towards a good stock.
    [[nodiscard]] Result<bool> restock(Credentials const& member);
    /// Does the proofs' work ahead for one of the coins that are next to be offered.
    [[nodiscard]] bool prepare_offer(Credentials const& member);
    /// Fetches the purses that another copy of this wallet withdrew, and makes all purses suspect if there are any.
    [[nodiscard]] Result<> fetch_missing_purses(Instant now, Credentials const& member,
                                                std::uint64_t bank_next_withdrawal);

    /// Books a coin that the bank took back for `paid`. It belongs in a transaction.
    void book_return(Instant now, StoredCoin const& coin, Credits paid);

private:
    struct OpenedPurse {
        ecash::Purse purse;
        /// In the random order in which they will be spent.
        std::vector<std::pair<std::uint16_t, ecash::SerialHash>> coins;
    };
    [[nodiscard]] Result<OpenedPurse> open_purse(Credentials const& member, bank::IssuedPurse const& issued);
    [[nodiscard]] std::vector<FreeCoin> unreserved_coins();
    [[nodiscard]] Result<> withdraw(Credentials const& member, PurseOrder const& order);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
    std::set<CoinId> prepared_;
};

} // namespace quid::wallet
