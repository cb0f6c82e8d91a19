// The bank's rules. They do no network I/O and read no clock.
#pragma once

#include "quid/cashlib/community/invite.hpp"
#include "quid/cashlib/community/parameters.hpp"
#include "quid/cashlib/ledger/proofs.hpp"
#include "quid/store/place.hpp"

namespace quid::bank {

class BankStore;
class EconomyView;
class Gate;
class Registry;
class Teller;
class Treasury;

/// A server may refuse longer requests unread, and a client longer replies.
constexpr std::size_t max_request_bytes = std::size_t{512} << 10;
constexpr std::size_t max_reply_bytes = std::size_t{2} << 20;

/// Whether a wallet of the first release made this request, and must be told to upgrade.
[[nodiscard]] bool is_too_old(ByteView request);

/// What the operator chooses.
struct Settings {
    community::Server server;
    community::ArbiterDescription arbiter;
    DisputeWindows windows{std::chrono::hours(1), std::chrono::hours(1)};
    community::Schedule schedule;
    Price standard_price = Price::standard;

    /// Quick, so call it before the search for primes.
    [[nodiscard]] Result<> check() const;
};

/// The operator's and the member's name for an account. They count from 1.
enum class AccountNumber : std::uint32_t { last = 0xFFFF'FFFF };

struct AccountSummary {
    AccountNumber number{};
    /// The operator's note on the invite.
    std::string note;
    Instant opened;
    Credits balance{};
    Credits granted{};
    Credits debt{};
    bool frozen = false;
    bool revoked = false;
    bool closed = false;
    /// A member has paid for it.
    bool sponsored = false;
};

/// An account's coins that came back over their key's cap, and have not been paid.
struct KeptSummary {
    AccountNumber account{};
    std::int64_t coins = 0;
    Credits value{};
};

/// They count from 1.
enum class InviteNumber : std::uint32_t { last = 0xFFFF'FFFF };

constexpr Duration usual_invite_lifetime = std::chrono::days(30);

struct InviteSummary {
    InviteNumber number{};
    std::string note;
    Credits credit{};
    Instant made;
    Instant expires;
    bool withdrawn = false;
    std::optional<AccountNumber> used_by;

    [[nodiscard]] bool is_open(Instant now) const { return !used_by && !withdrawn && now < expires; }
};

/// From the accounts' running totals, so it takes no longer as coins are spent.
struct Supply {
    std::int64_t accounts = 0;
    std::int64_t frozen_accounts = 0;
    Credits granted{};
    Credits balances{};
    /// What the open invites would grant.
    Credits invited{};
    Credits debts{};
    ledger::Flow paid_in{};
    /// Coins deposited or returned.
    std::uint64_t serials = 0;
    std::optional<ledger::Row> newest_row;
    /// Their cost is part of `granted`.
    std::vector<ledger::ListedGap> gaps;
};

/// Each figure is summed from its own table.
struct Audit {
    Credits granted{};
    Credits balances{};
    /// Withdrawn, and neither deposited nor returned.
    Credits outstanding{};
    /// Coins, not counting returns and repeats.
    std::int64_t deposits = 0;
    std::int64_t double_spends = 0;

    [[nodiscard]] bool is_balanced() const { return granted == balances + outstanding && outstanding >= Credits{}; }
};

/// Safe to share between threads, and several processes may open one store. A failing store throws.
class Bank {
public:
    /// Founds a community. Refuses a store that has one.
    [[nodiscard]] static Result<std::unique_ptr<Bank>> create(Instant now, store::Place const& place,
                                                              Settings const& settings, ecash::BankKeyPair const& key);
    [[nodiscard]] static Result<std::unique_ptr<Bank>> open(store::Place const& place);
    /// The same over any store and scheme.
    [[nodiscard]] static Result<std::unique_ptr<Bank>> create(Instant now, std::unique_ptr<BankStore> store,
                                                              ecash::Scheme& scheme, Settings const& settings,
                                                              ecash::BankKeyPair const& key);
    [[nodiscard]] static Result<std::unique_ptr<Bank>> open(std::unique_ptr<BankStore> store, ecash::Scheme& scheme);
    ~Bank();

    /// The reply to any bytes from anyone. Limits, authentication and refusals are all inside.
    [[nodiscard]] Bytes answer(Instant now, ByteView request);

    // For the operator.

    [[nodiscard]] community::Parameters parameters();
    /// Publishes the next version of the parameters. Running servers and wallets pick it up.
    [[nodiscard]] Result<> amend(Settings const& settings, std::optional<SigningKey> const& root = {});
    /// The credit is granted when the invite is used.
    [[nodiscard]] Result<community::Invite> invite(Instant now, Credits credit, std::string const& note = {},
                                                   Duration lifetime = usual_invite_lifetime);
    [[nodiscard]] std::vector<InviteSummary> invites();
    [[nodiscard]] Result<> withdraw_invite(InviteNumber invite);
    [[nodiscard]] Result<> grant(Instant now, AccountNumber account, Credits credit);
    /// Grants to many, and the allowance.
    [[nodiscard]] Treasury treasury();
    [[nodiscard]] EconomyView economy();
    /// Closing accounts, and other ways to open one than an invite.
    [[nodiscard]] Registry registry();
    /// Accounts for holders of certificates.
    [[nodiscard]] Gate gate();
    /// Stops withdrawals, and an honest wallet's purchases. Only evidence of a double spend revokes an account's
    /// purses.
    [[nodiscard]] Result<> freeze(AccountNumber account);
    /// Ends a freeze, a revocation and a closure. Debts stay, because they are owed to sellers.
    [[nodiscard]] Result<> pardon(AccountNumber account);
    [[nodiscard]] std::vector<AccountSummary> accounts();
    [[nodiscard]] std::vector<KeptSummary> kept();
    /// Grants an account the value of its kept coins, and returns that.
    [[nodiscard]] Result<Credits> pay_kept(Instant now, AccountNumber account);
    /// Brings the feed of serials up to date for other connections to the store.
    void catch_up();
    [[nodiscard]] Audit audit();
    [[nodiscard]] Supply supply(Instant now);

    /// Ends the ledger's period, and publishes its row.
    ledger::Row close_period(Instant now, ledger::Progress const& progress = {});
    /// The same if the schedule says so. It also finishes a row that another process began `patience` ago.
    std::optional<ledger::Row> close_period_if_due(Instant now, Duration patience,
                                                   ledger::Progress const& progress = {});

    /// When the newest key is old, exhausted, or lost in a gap.
    [[nodiscard]] bool needs_new_key(Instant now);
    /// Signs with the key from now on, and erases the secrets of all but the one before it. Throws if `root_key`
    /// refuses.
    void rotate_key(Instant now, ecash::BankKeyPair const& key, std::optional<SigningKey> const& root = {});
    /// Returns false if another process has been quicker, or the root key is offline.
    bool rotate_key_if_due(Instant now, ecash::BankKeyPair const& key);

    // The root key signs the parameters. While it is kept offline, `amend` and `rotate_key` must be given it.

    [[nodiscard]] bool holds_root_key();
    /// The given one if it is this community's, or else the store's.
    [[nodiscard]] Result<SigningKey> root_key(std::optional<SigningKey> const& given);
    /// Erases it from the store once `keep` has put it somewhere else.
    [[nodiscard]] Result<> take_out_root_key(std::function<Result<>(SigningKey const&)> const& keep);
    [[nodiscard]] Result<> put_back_root_key(SigningKey const& root);

private:
    Bank(std::unique_ptr<BankStore> store, ecash::Scheme& scheme);
    void add_key(Instant now, ecash::BankKeyPair const& key, SigningKey const& root);
    void erase_retired_secrets();

    std::unique_ptr<BankStore> store_;
    ecash::Scheme& scheme_;
    std::unique_ptr<Teller> teller_;
};

} // namespace quid::bank
