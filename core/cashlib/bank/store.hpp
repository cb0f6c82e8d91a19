// All the bank's SQL. It decides nothing.
#pragma once

#include "quid/cashlib/bank/messages.hpp"
#include "quid/cashlib/community/feed_log.hpp"

namespace quid::bank {

struct SigningKeys {
    SigningKey root;
    SigningKey feed;

    static auto fields(auto& self) { return std::tie(self.root, self.feed); }
};

struct Account {
    AccountNumber number{};
    ecash::AccountKey key;
    VerifyingKey request_key;
    Credits balance{};
    Credits granted{};
    Credits charged{};
    Credits repaid{};
    Credits held{};
    Instant held_until;
    std::uint64_t next_withdrawal = 0;
    bool frozen = false;
    bool revoked = false;
    ledger::Flow paid_in{};
    ledger::Flow withdrawn{};
    /// Read in one moment with the rest, and not saved.
    std::uint32_t periods_ended = 0;

    [[nodiscard]] Credits held_at(Instant now) const { return now < held_until ? std::min(held, balance) : Credits{}; }
};

/// One deposit or return of a serial, with the answer that it got.
struct Presentation {
    ecash::Payee payee;
    AccountNumber account{};
    Instant time;
    Receipt receipt;
    ecash::EndorsedCoin coin;
};

struct Debt {
    std::int64_t number = 0;
    AccountNumber creditor{};
    Credits amount{};
    Instant since;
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
    auto transact(Work&& work) {
        return database_->transact(std::forward<Work>(work));
    }
    [[nodiscard]] community::FeedLog feed(community::FeedName name) { return {*database_, name}; }

    [[nodiscard]] std::optional<SigningKeys> signing_keys();
    void add_signing_keys(SigningKeys const& keys);
    void add_key(ecash::BankKeyPair const& pair);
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

    /// Uses up the invite. The account starts empty.
    AccountNumber add_account(Instant now, Digest const& invite, ecash::AccountKey const& key,
                              VerifyingKey const& request_key);
    [[nodiscard]] std::optional<Account> account(AccountNumber number);
    [[nodiscard]] std::optional<Account> account(ecash::AccountKey const& key);
    void save(Account const& account);
    void add_grant(Instant now, AccountNumber account, Credits credit);
    [[nodiscard]] std::vector<AccountSummary> summaries();

    void add_purse(Instant now, AccountNumber account, IssuedPurse const& purse);
    [[nodiscard]] std::vector<IssuedPurse> purses(AccountNumber account, std::uint64_t first_number, std::size_t limit);

    /// Keeps the first answer for an account, a key and a day.
    void add_pass(AccountNumber account, PassOrder const& order, ecash::PassAnswer const& answer);
    [[nodiscard]] std::optional<ecash::PassAnswer> pass(AccountNumber account, PassOrder const& order);
    void remove_passes_before(AccountNumber account, Day day);

    void add_serial(ecash::Serial const& serial, ecash::PurseShape const& shape);
    void add_presentation(ecash::Serial const& serial, Presentation const& presentation);
    [[nodiscard]] std::optional<Receipt> receipt(ecash::Serial const& serial, ecash::Payee const& payee);
    /// The serial's earliest payment, or else its return.
    [[nodiscard]] std::optional<Presentation> earlier_presentation(ecash::Serial const& serial);

    void add_debt(Instant now, AccountNumber debtor, AccountNumber creditor, Credits amount);
    [[nodiscard]] std::optional<Debt> oldest_debt(AccountNumber debtor);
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
    template <class... Args>
    std::vector<InviteSummary> find_invites(char const* condition, Args const&... args);
    template <class Key>
    std::optional<Account> find_account(char const* condition, Key const& key);

    std::unique_ptr<store::Database> database_;
};

} // namespace quid::bank
