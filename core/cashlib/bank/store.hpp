// All the bank's SQL. It decides nothing.
#pragma once

#include "quid/cashlib/bank/gap_store.hpp"
#include "quid/cashlib/bank/gift_store.hpp"
#include "quid/cashlib/bank/machine_store.hpp"
#include "quid/cashlib/community/feed_log.hpp"

namespace quid::bank {

struct SigningKeys {
    /// All zeros while it is kept offline.
    SigningKey root;
    SigningKey feed;

    static auto fields(auto& self) { return std::tie(self.root, self.feed); }
};

/// What an account has used of its limits.
struct Usage {
    Day day{};
    std::uint32_t coins = 0;
    std::uint32_t known_serials = 0;
    Credits unheld_returns{};
    Instant allowance_renewed;

    /// Forgets what has run out. A clock that is set back renews nothing.
    [[nodiscard]] Usage at(Instant now) const;
};

struct Account {
    AccountNumber number{};
    ecash::AccountKey key;
    /// That of its first machine.
    VerifyingKey request_key;
    Credits balance{};
    Credits granted{};
    Credits charged{};
    Credits repaid{};
    Credits held{};
    Instant held_until;
    bool frozen = false;
    bool revoked = false;
    /// A closed account is frozen too.
    bool closed = false;
    /// It holds the gifts, and has no member. This is not saved.
    bool is_pool = false;
    ledger::Flow paid_in{};
    ledger::Flow withdrawn{};
    Usage usage;
    /// After a move, new income is held too. Only `add_move` saves this.
    Instant all_held_until;
    /// Read in one moment with the rest, and not saved.
    std::uint32_t periods_ended = 0;

    [[nodiscard]] Credits held_at(Instant now) const {
        if (now < all_held_until) {
            return balance;
        }
        return now < held_until ? std::min(held, balance) : Credits{};
    }
    [[nodiscard]] Credits unheld_at(Instant now) const { return balance - held_at(now); }
};

/// One deposit or return of a serial, with the answer that it got.
struct Presentation {
    ecash::Payee payee;
    AccountNumber account{};
    Instant time;
    Receipt receipt;
    community::Redemption coin;
    /// Of a return. Its credit was held until then.
    Instant held_until;
};

/// A key that an account had before it moved.
struct FormerKey {
    AccountNumber account{};
    VerifyingKey request_key;
    /// Until then the account pays for the key's coins.
    Instant liable_until;
};

struct Debt {
    std::int64_t number = 0;
    AccountNumber debtor{};
    AccountNumber creditor{};
    Credits amount{};
    Instant since;
};

struct CoinToRedeem {
    ecash::Serial serial;
    ecash::PurseShape shape;
};

extern store::Schema const schema;

class BankStore {
public:
    [[nodiscard]] static Result<std::unique_ptr<BankStore>>
    open(store::Place const& place, store::IfMissing if_missing = store::IfMissing::create);
    [[nodiscard]] static std::unique_ptr<BankStore> in_memory();
    explicit BankStore(std::unique_ptr<store::Database> database) : database_(std::move(database)) {}

    /// Transactions behave as if they ran one after another, also across processes.
    template <class Work>
    auto transact(Work&& work, store::Access access = store::Access::write) {
        return database_->exclusively([&] {
            bool const must_gather = access == store::Access::write && !database_->is_in_transaction();
            return database_->transact(
                [&] {
                    if (must_gather) {
                        gather_loose_ends();
                    }
                    return work();
                },
                access);
        });
    }
    /// The same for an order that changes only its own account, and redeems only `coins`. On PostgreSQL it then waits
    /// for no other account's. It runs alone if a debt, a gap, a known serial or a key's cap could make it reach
    /// further.
    template <class Work>
    auto transact_for(AccountNumber account, std::span<CoinToRedeem const> coins, Work const& work) {
        std::optional<decltype(work())> outcome;
        return try_beside_others(account, coins, [&] { outcome.emplace(work()); }) ? std::move(*outcome)
                                                                                   : transact(work);
    }
    /// Such orders leave the totals of keys and the feed of serials behind. Call this before reading those outside a
    /// transaction that writes.
    void catch_up();
    [[nodiscard]] bool is_behind();
    /// For a connection that must wait for no transaction. Its user has another one catch up.
    void never_catch_up() { catches_up_ = false; }
    [[nodiscard]] community::FeedLog feed(community::FeedName name) { return {*database_, name}; }
    /// For the stores of single subjects, which share its transactions.
    [[nodiscard]] store::Database& database() { return *database_; }
    [[nodiscard]] GapStore gaps() { return GapStore(*database_); }
    [[nodiscard]] GiftStore gifts() { return GiftStore(*database_); }
    [[nodiscard]] MachineStore machines() { return MachineStore(*database_); }

    [[nodiscard]] std::optional<SigningKeys> signing_keys();
    void add_signing_keys(SigningKeys const& keys);
    [[nodiscard]] std::optional<SigningKey> root_key();
    void save_root_key(std::optional<SigningKey> const& root);
    void add_key(ecash::BankKeyPair const& pair);
    /// An erased secret counts until it is marked as gone from the store's earlier states too.
    [[nodiscard]] std::vector<ecash::KeyId> keys_with_secrets();
    void erase_secret(ecash::KeyId const& key);
    void mark_secret_gone(ecash::KeyId const& key);
    bool forget_earlier_states() { return database_->forget_earlier_states(); }
    [[nodiscard]] std::optional<ecash::BankSecret> key_secret(ecash::KeyId const& key);
    [[nodiscard]] std::optional<ecash::KeyProof> key_proof(ecash::KeyId const& key);
    void add_parameters(Signed<community::Parameters> const& parameters);
    [[nodiscard]] std::vector<Signed<community::Parameters>> parameters_after(std::uint32_t version, std::size_t limit);

    /// The store numbers it.
    void add_invite(Digest const& code, InviteSummary const& invite);
    [[nodiscard]] std::optional<InviteSummary> invite(Digest const& code);
    [[nodiscard]] std::vector<InviteSummary> invites();
    [[nodiscard]] bool withdraw_unused_invite(InviteNumber number);
    [[nodiscard]] Credits credit_in_invites(Instant open_at);

    /// Uses up the invite. The account starts empty, with one machine.
    AccountNumber add_account(Instant now, Digest const& invite, ecash::AccountKey const& key,
                              VerifyingKey const& request_key);
    [[nodiscard]] std::optional<Account> account(AccountNumber number);
    [[nodiscard]] std::optional<Account> account(ecash::AccountKey const& key);
    void save(Account const& account);
    void add_grant(Instant now, AccountNumber account, Credits credit);
    [[nodiscard]] std::vector<AccountSummary> summaries();

    /// Gives the account its new keys, drops the passes and machines of the old, and holds its credit while it is
    /// liable.
    void add_move(PastMove const& move, FormerKey const& former);
    [[nodiscard]] MovesPage moves(AccountNumber account);
    [[nodiscard]] std::optional<FormerKey> former_key(ecash::AccountKey const& key);

    void add_purse(Instant now, AccountNumber account, IssuedPurse const& purse);
    /// Those of one machine.
    [[nodiscard]] std::vector<IssuedPurse> purses(AccountNumber account, std::uint64_t first_number, std::size_t limit);

    /// Keeps the first answer for an account, a key and a day.
    void add_pass(AccountNumber account, PassOrder const& order, ecash::PassAnswer const& answer);
    [[nodiscard]] std::optional<ecash::PassAnswer> pass(AccountNumber account, PassOrder const& order);
    void remove_passes_before(AccountNumber account, Day day);

    void add_serial(ecash::Serial const& serial, ecash::PurseShape const& shape);
    void list_serial(community::SerialEntry const& entry);
    void add_presentation(ecash::Serial const& serial, Presentation const& presentation);
    /// Also that of a kept coin.
    [[nodiscard]] std::optional<Receipt> receipt(ecash::Serial const& serial, ecash::Payee const& payee);
    /// A payment of the serial to anybody else, or else its return. Kept coins do not count.
    [[nodiscard]] std::optional<Presentation> other_presentation(ecash::Serial const& serial,
                                                                 ecash::Payee const& payee);

    /// What has been withdrawn under the key and has not come back.
    [[nodiscard]] Credits room_under(ecash::KeyId const& key);
    /// Marks the coin's key as exhausted too.
    void keep(ecash::Serial const& serial, Presentation const& presentation);
    [[nodiscard]] bool is_kept(ecash::Serial const& serial);
    [[nodiscard]] std::optional<Instant> exhausted_since(ecash::KeyId const& key);
    /// These leave out the coins that the operator has paid, and any later use of a serial.
    [[nodiscard]] Credits kept_value(AccountNumber account);
    [[nodiscard]] std::vector<KeptSummary> kept_summaries();
    void mark_kept_paid(AccountNumber account);

    /// The account must pay for the presentation of this serial to this payee.
    /// With the payee of an earlier use, so that an account's charges show every use of a coin between them.
    void add_charge(AccountNumber account, ecash::Serial const& serial, ecash::Payee const& earlier,
                    ecash::Payee const& payee);
    [[nodiscard]] std::uint64_t count_charges(AccountNumber account);
    [[nodiscard]] std::vector<community::DoubleSpend> charges(AccountNumber account, std::uint64_t first,
                                                              std::size_t limit);

    /// Adds to an open debt between the two, if there is one.
    void add_debt(Instant now, AccountNumber debtor, AccountNumber creditor, Credits amount);
    [[nodiscard]] std::optional<Debt> oldest_debt(AccountNumber debtor);
    /// The oldest debts from or to the account whose debtors have credit that is not held.
    [[nodiscard]] std::vector<Debt> payable_debts(Instant now, AccountNumber account, std::size_t limit);
    void reduce_debt(Debt const& debt, Credits paid);
    [[nodiscard]] Credits debt_of(AccountNumber debtor);

    [[nodiscard]] Credits granted();
    [[nodiscard]] ledger::Flow withdrawn_under(ecash::KeyId const& key);
    [[nodiscard]] Supply supply(Instant now);
    [[nodiscard]] Audit audit();

    [[nodiscard]] std::uint32_t periods_ended();
    /// Keeps what is known of the row before its proofs, and every account's totals.
    void end_period(ledger::Row const& draft);
    [[nodiscard]] std::optional<ledger::Row> draft(std::uint32_t number);
    [[nodiscard]] std::vector<ledger::Holding> holdings(std::uint32_t number);
    [[nodiscard]] std::optional<ledger::Totals> closing_totals(std::uint32_t number, AccountNumber account);
    void publish(ledger::SignedRow const& row, std::vector<ledger::Sheet> const& sheets);
    [[nodiscard]] std::uint32_t rows_published();
    [[nodiscard]] std::optional<ledger::SignedRow> row(std::uint32_t number);
    [[nodiscard]] std::vector<ledger::Sheet> sheets(std::uint32_t number, std::uint32_t first, std::size_t limit);

private:
    [[nodiscard]] bool try_beside_others(AccountNumber account, std::span<CoinToRedeem const> coins,
                                         std::function<void()> const& work);
    [[nodiscard]] bool stays_within(AccountNumber account, std::span<CoinToRedeem const> coins);
    void count_under_key(ecash::KeyId const& key, Credits withdrawn, Credits redeemed);
    void gather_loose_ends();

    template <class... Args>
    std::vector<InviteSummary> find_invites(char const* condition, Args const&... args);
    template <class Key>
    std::optional<Account> find_account(char const* condition, Key const& key);
    template <class... Args>
    std::optional<Presentation> find_presentation(char const* condition, Args const&... args);
    template <class... Args>
    std::vector<Debt> find_debts(char const* condition, Args const&... args);

    std::unique_ptr<store::Database> database_;
    bool catches_up_ = true;
};

} // namespace quid::bank
