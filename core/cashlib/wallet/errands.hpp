// Moves money between the wallet and its account. Each errand is stored before it is sent, and can be sent again.
#pragma once

#include "quid/cashlib/wallet/audit.hpp"

namespace quid::wallet {

/// For one thread at a time. A call that returns a bool says whether it did something.
class Errands {
public:
    Errands(Context& context, BankClient& bank, Audit& audit)
        : context_(context), store_(context.store), bank_(bank), audit_(audit) {}

    /// Sends the oldest payments. Those include any that were sent without an answer.
    [[nodiscard]] Result<bool> deposit(Instant now, Credentials const& member);
    /// Sends some of the coins that are queued for return. The wallet must be caught up.
    [[nodiscard]] Result<bool> return_coins(Instant now, Credentials const& member);
    /// Whether the bank may have credited a deposit, a return or a gift that our books lack.
    [[nodiscard]] bool is_income_in_doubt(Instant now);

    /// Under the newest key.
    [[nodiscard]] Result<> withdraw(Credentials const& member, PurseOrder const& order);
    /// Sends the withdrawal that is stored, if there is one.
    [[nodiscard]] Result<> finish_withdrawal(Credentials const& member);
    /// Fetches the purses that another copy of this wallet withdrew, and makes all purses suspect if there are any.
    [[nodiscard]] Result<> fetch_missing_purses(Instant now, Credentials const& member,
                                                std::uint64_t bank_next_withdrawal);
    /// Fetches the purses of a machine that is removed, and queues their coins for return.
    [[nodiscard]] Result<> fetch_purses_of(Instant now, Credentials const& member, OtherMachine removed);

private:
    struct OpenedPurse {
        ecash::Purse purse;
        /// In the random order in which they will be spent.
        std::vector<std::pair<std::uint16_t, ecash::SerialHash>> coins;
    };
    /// A range of one machine's withdrawals.
    struct PurseSearch {
        Credentials const& owner;
        std::uint64_t first = 0;
        std::uint64_t end = 0;
        /// These are called in the transaction that stores a purse. The second also follows numbers that have none.
        std::function<void(bank::Withdrawal const&)> take;
        std::function<void(std::uint64_t next)> advance;
    };
    [[nodiscard]] Result<> fetch_purses(Instant now, Credentials const& member, PurseSearch const& search);
    /// Call `check_key` first.
    [[nodiscard]] Result<OpenedPurse> open_purse(Credentials const& member, bank::IssuedPurse const& issued);
    [[nodiscard]] Result<> check_key(Credentials const& member, ecash::PurseShape const& shape);

    Context& context_;
    WalletStore& store_;
    BankClient& bank_;
    Audit& audit_;
    /// True after a start, until the queue has been answered or found empty.
    bool deposit_unanswered_ = true;
    /// The last withdrawal, unless it got its purse.
    std::optional<bank::Withdrawal> refused_;
};

} // namespace quid::wallet
