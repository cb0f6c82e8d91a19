// All the wallet's SQL. It decides nothing.
#pragma once

#include "quid/cashlib/wallet/fleet_store.hpp"
#include "quid/cashlib/wallet/phrase.hpp"
#include "quid/cashlib/wallet/recovery_store.hpp"
#include "quid/cashlib/wallet/stock.hpp"
#include "quid/cashlib/wallet/stored_gift.hpp"

namespace quid::wallet {

/// The wallet's own record of its account.
struct Books {
    /// The bank's last statement, with our own withdrawals, deposits and returns since.
    bank::Statement account;
    /// Every purse of this machine with a lower number has been in this store.
    std::uint64_t next_withdrawal = 0;
    /// Stored before it is sent, and sent until it is answered.
    std::optional<bank::Withdrawal> withdrawing;
    /// What the bank's receipts and our purses come to, whatever its statements say.
    ledger::Flow paid_in{};
    ledger::Flow withdrawn{};
    /// Where the audit of the ledger begins.
    std::uint32_t first_row = 1;

    [[nodiscard]] bool may_withdraw() const { return !account.frozen && account.debt == Credits{}; }
    [[nodiscard]] Credits available() const {
        return may_withdraw() ? std::max(account.balance - account.held, Credits{}) : Credits{};
    }
    static auto fields(auto& self) {
        return std::tie(self.account, self.next_withdrawal, self.withdrawing, self.paid_in, self.withdrawn,
                        self.first_row);
    }
};

/// Stored before it is sent, and sent until it is answered.
struct StoredVisit {
    bank::Visit visit;
    bool is_answered = true;

    static auto fields(auto& self) { return std::tie(self.visit, self.is_answered); }
};

/// The seeds on either side of a move.
enum class SeedRole : std::uint8_t { next, former };

/// What an account was before it moved to its present seed.
struct Lineage {
    bank::MovesPage moves;
    /// The cells of the ledger's rows up to this one may be under a former key.
    std::uint32_t last_former_row = 0;

    static auto fields(auto& self) { return std::tie(self.moves, self.last_former_row); }
};

/// What a machine that has joined by a link cannot derive from its seed.
struct Linkage {
    bank::MachineNumber machine = bank::MachineNumber::first;
    ecash::AccountSecret secret;

    static auto fields(auto& self) { return std::tie(self.machine, self.secret); }
};

enum class CoinId : std::int64_t {};

/// A spent or returned coin has no row, so nothing can bring it back.
enum class CoinState : std::uint8_t { free, promised, to_return, return_sent };

struct StoredCoin {
    CoinId id{};
    std::uint16_t index = 0;
    CoinState state = CoinState::free;
    std::optional<SetupId> setup;
    ecash::PurseShape shape;
    ecash::Purse purse;
    /// Another copy of this wallet may have paid from the purse.
    bool suspect = false;
    /// It goes back for another machine, and with no hold unless it is suspect.
    bool is_final = false;
};

struct FreeCoin {
    CoinId id{};
    Credits denomination{};
};

struct StoredSetup {
    SetupId id;
    /// Of the coins that it still holds.
    Credits value{};
    Memo memo;
    Instant made;
    /// How long its coins stay on hold after a contract's deadline. Only setups of the first release have such a wait.
    Duration wait{};
    bool open = true;
    bool spent = false;
    /// The history has a line for its hold.
    bool announced = false;
    std::optional<Instant> ends;
    /// Erased if another copy of this wallet used one of the coins.
    std::optional<Endorsements> endorsements;
};

struct QueuedPayment {
    std::int64_t number = 0;
    SetupId setup;
    Memo memo;
    bank::Payment payment;
};

struct StoredPass {
    ecash::KeyId key;
    ecash::Pass pass;
};

/// An entry of the revocation feed, with what the wallet made of it.
struct Revocation {
    community::FeedPosition position;
    /// Nothing if the entry was invalid.
    std::optional<ecash::AccountKey> account;
    bool is_pardon = false;

    static auto fields(auto& self) { return std::tie(self.position, self.account, self.is_pardon); }
};

/// The account's totals as the bank gave them on either side of a period's end.
struct StatementsAround {
    std::optional<ledger::Totals> before;
    std::optional<ledger::Totals> after;
    /// What the wallet held when it asked for `before`.
    std::uint32_t parameters_version = 0;
};

/// How much the bank has shown that it may charge the account, and where its list of charges goes on.
struct ChargeCover {
    Credits credits{};
    std::uint64_t next = 0;
};

/// A good coin that the bank has neither paid nor refused for good.
struct WithheldCoin {
    Bytes id;
    /// The number of the stored answer that said so, and the coin's place in that.
    std::int64_t answer = 0;
    std::size_t place = 0;
    ecash::KeyId key;
    Credits value{};
    bool is_kept = false;
};

extern store::Schema const schema;

class WalletStore {
public:
    [[nodiscard]] static Result<std::unique_ptr<WalletStore>> open(std::filesystem::path const& file);
    [[nodiscard]] static std::unique_ptr<WalletStore> in_memory();
    explicit WalletStore(std::unique_ptr<store::Database> database) : database_(std::move(database)) {}

    template <class Work>
    auto transact(Work&& work) {
        return database_->transact(std::forward<Work>(work));
    }

    // The seed. While it is kept elsewhere, the store's other secrets are sealed under it.

    /// Nothing while the store is locked.
    [[nodiscard]] std::optional<Seed> seed();
    void save(Seed const& seed);
    [[nodiscard]] SeedKeeping seed_keeping();
    /// Whether it is the seed that is kept elsewhere.
    bool unlock(Seed const& seed);
    /// The store must not be locked. Call `erase_traces` afterwards.
    void keep_seed_in(SeedPlace place, SeedEntry const& entry);
    /// Outside a transaction. Returns false if another process is reading the store.
    bool erase_traces();
    [[nodiscard]] std::optional<Seed> other_seed(SeedRole role);
    void save(SeedRole role, Seed const& seed);
    /// The next seed becomes the wallet's, and the passes of the old one go.
    void advance_seed();
    [[nodiscard]] Lineage lineage();
    void save(Lineage const& lineage);
    [[nodiscard]] std::optional<Linkage> linkage();
    void save(Linkage const& linkage);
    /// This works while the store is locked.
    [[nodiscard]] bank::MachineNumber machine();

    [[nodiscard]] FleetStore fleet() { return FleetStore(*database_); }
    [[nodiscard]] RecoveryStore recovery() { return RecoveryStore(*database_); }

    // Membership and feeds.

    [[nodiscard]] Books books();
    template <class Change>
    void update_books(Change const& change) {
        transact([&] {
            auto changed = books();
            change(changed);
            save(changed);
        });
    }
    [[nodiscard]] StoredVisit visit();
    void save(StoredVisit const& visit);
    [[nodiscard]] std::vector<Signed<community::Parameters>> parameters();
    void add_parameters(Signed<community::Parameters> const& parameters);
    [[nodiscard]] bool is_checked(ecash::KeyId const& key);
    void mark_checked(ecash::KeyId const& key);

    [[nodiscard]] community::FeedPosition position(community::FeedName feed);
    void save(community::FeedName feed, community::FeedPosition const& position);
    [[nodiscard]] std::vector<Revocation> revocations();
    void add_revocation(Revocation const& revocation, ByteView entry);
    void remove_revocations_after(std::uint64_t version);
    /// The entries that lead from version `from` to version `to`.
    [[nodiscard]] std::vector<Bytes> revocation_entries(std::uint64_t from, std::uint64_t to);

    // The arbiter's feed.

    [[nodiscard]] std::optional<ClaimState> claim(ContractId const& contract);
    /// A state other than `open` is final, and stays.
    void save(community::ClaimEntry const& claim);
    void forget_open_claims();
    /// The last one that had a date.
    [[nodiscard]] std::optional<Signed<community::FeedHead>> last_claims_head();
    void save_claims_head(Signed<community::FeedHead> const& head);
    /// The ends of the latest gap that the feed has listed, and of the last one that the arbiter admitted to us.
    [[nodiscard]] std::optional<Instant> listed_claims_gap();
    void save_listed_claims_gap(Instant lost_until);
    [[nodiscard]] std::optional<Instant> admitted_claims_gap();
    void save_admitted_claims_gap(Instant lost_until);
    /// The arbiter may have awarded their contracts in the time that it has lost.
    void doubt_promised_setups();
    [[nodiscard]] bool is_doubted(SetupId const& setup);
    /// A coin that is returned and then deposited costs its value, where one that is spent again would cost the
    /// account.
    void return_coins_if_doubted(SetupId const& setup);

    // Passes.

    /// Replaces the pass of that day, and keeps `days_kept` passes up to it.
    void save(Day day, StoredPass const& pass, int days_kept);
    [[nodiscard]] std::optional<StoredPass> pass(Day day);

    // Coins.

    /// The coins get ascending ids in the order given.
    void add_purse(std::uint64_t number, ecash::PurseShape const& shape, ecash::Purse const& purse,
                   std::vector<std::pair<std::uint16_t, ecash::SerialHash>> const& coins);
    /// Marks every purse, queues its free coins for return, and forgets the stock's plan.
    void suspect_all_purses();
    /// Marks a new purse, and queues its coins for return.
    void suspect_purse(std::uint64_t number);
    /// Queues the largest free coins for a final return, until they are worth `value`. Returns what they are worth.
    Credits give_up_coins(Credits value, std::set<CoinId> const& reserved);
    /// Queues them for return.
    void return_free_coins(ecash::KeyId const& key);
    [[nodiscard]] StockPlan stock_plan();
    void save(StockPlan const& plan);
    [[nodiscard]] std::map<ecash::KeyId, Stock> free_stock();
    /// The coins of open setups that have no deadline: collateral, and orders that are not signed.
    [[nodiscard]] Stock lent_stock();
    [[nodiscard]] std::vector<CoinId> first_free_coins(ecash::KeyId const& key, Credits denomination,
                                                       std::size_t limit);
    /// By id.
    [[nodiscard]] std::vector<FreeCoin> free_coins();
    [[nodiscard]] std::optional<StoredCoin> coin(CoinId id);
    [[nodiscard]] std::optional<StoredCoin> coin(ecash::SerialHash const& serial);
    [[nodiscard]] std::vector<StoredCoin> coins_to_return(std::size_t limit);
    [[nodiscard]] bool has_coins_to_return();
    [[nodiscard]] Credits value_in(CoinState state);
    /// Of the coins on their way back to the account that are not suspect, and so will not be held.
    [[nodiscard]] Credits value_in_change();
    /// Whether the coin was in state `from`.
    bool move_coin(CoinId id, CoinState from, CoinState to, std::optional<SetupId> const& setup = {});
    void remove_coin(CoinId id);

    // Our own setups.

    void save(StoredSetup const& setup);
    [[nodiscard]] std::optional<StoredSetup> setup(SetupId const& id);
    [[nodiscard]] std::vector<StoredSetup> promised_setups();
    [[nodiscard]] std::map<SetupId, Credits> promised_values();
    [[nodiscard]] std::optional<Instant> first_end_of_promises();
    /// The promised ones that are closed, and have no contract whose windows reach `time`.
    [[nodiscard]] std::vector<SetupId> setups_ended_before(Instant time);
    /// The promised ones that have a contract, and no line in the history yet.
    [[nodiscard]] std::vector<StoredSetup> unannounced_holds(Instant made_by);
    void close_all_setups();
    /// Of the setups that are not spent.
    void erase_endorsements();
    void add_contract(SetupId const& setup, ContractId const& contract);
    [[nodiscard]] bool has_contract(SetupId const& setup, ContractId const& contract);
    /// The promised setups with a contract whose claim is in this state.
    [[nodiscard]] std::vector<SetupId> setups_with_claim(ClaimState state);
    /// Removes the setup's coins and contracts.
    void remove_contents(SetupId const& setup);
    /// Removes the setup and its endorsements. Its coins become free, or go back to the bank if they are suspect.
    void dissolve(SetupId const& setup);

    // Payments received.

    [[nodiscard]] std::optional<SetupId> setup_paid_for(TicketBookId const& book);
    void add_payments(TicketBookId const& book, SetupId const& setup, Memo const& memo,
                      std::vector<bank::Payment> const& payments);
    /// Without those that are postponed.
    [[nodiscard]] std::vector<QueuedPayment> oldest_payments(Instant now, std::size_t limit);
    void postpone_payment(std::int64_t number, Instant until);
    void remove_payment(std::int64_t number);
    [[nodiscard]] std::map<SetupId, Credits> undeposited();

    // Gifts.

    /// The store numbers a new one.
    GiftNumber save(StoredGift const& gift);
    [[nodiscard]] std::vector<StoredGift> gifts(std::optional<GiftState> state = {});
    [[nodiscard]] bool has_gift(GiftState state);
    void remove_gift(GiftNumber number);
    void add_gift_coin(GiftNumber gift, ecash::EndorsedCoin const& coin);
    [[nodiscard]] std::vector<GiftNumber> gifts_with_unanswered_coins();
    [[nodiscard]] std::vector<GiftCoin> unanswered_gift_coins(GiftNumber gift, std::size_t limit);
    void mark_gift_coin_answered(std::int64_t number, Instant now, Instant last_gap);
    [[nodiscard]] bool has_gift_coins_from_before(Instant gap);
    /// These make coins count as unanswered. The second returns whether there were any.
    void doubt_gift_coins_from_before(Instant gap);
    bool doubt_gift_coins(GiftNumber gift);
    void forget_gift_coins(Instant answered_before, Instant last_gap);

    // History.

    /// The store numbers the line.
    void add_line(HistoryLine const& line);
    /// Removes the last line, if it has this kind and is no older, and returns its change. Not for kinds with a
    /// turnover.
    Credits take_back_line(Instant since, LineKind kind);
    [[nodiscard]] std::vector<HistoryLine> history(std::int64_t after, std::size_t limit);
    [[nodiscard]] Turnover turnover();
    [[nodiscard]] std::map<TorrentId, Turnover> turnover_by_torrent();
    [[nodiscard]] std::map<std::chrono::sys_days, Turnover> turnover_by_day(Duration utc_offset);

    // The audit.

    void note_statement(Instant now, bank::Statement const& statement, std::uint32_t parameters_version);
    /// When a statement first said that the period of a later row had ended.
    [[nodiscard]] std::optional<Instant> first_news_after(std::uint32_t row_number);
    [[nodiscard]] StatementsAround statements_around(std::uint32_t row_number);
    /// Keeps the head if it is the first with its number, and returns the one that is.
    [[nodiscard]] Signed<ledger::Head> first_head_heard(Signed<ledger::Head> const& head);
    [[nodiscard]] std::optional<Signed<ledger::Head>> highest_head_heard();
    void save(ledger::SignedRow const& row, ledger::Cells const& cells);
    [[nodiscard]] std::optional<ledger::SignedRow> newest_row();
    [[nodiscard]] ledger::Cells newest_cells();
    /// The last row that the audit has stepped over, or 0.
    [[nodiscard]] std::uint32_t last_wrong_row();
    void save_wrong_row(std::uint32_t number);
    /// And the heads, statements and withheld coins that rows are held against. Faults stay.
    void forget_rows();
    void add_fault(LedgerFault const& fault);
    /// Oldest first.
    [[nodiscard]] std::vector<LedgerFault> faults(ReportDetail detail = ReportDetail::brief);

    /// Of a visit, or the one with which this store began.
    [[nodiscard]] std::optional<Signed<bank::Slip>> last_slip();
    void save_last_slip(Signed<bank::Slip> const& slip);
    [[nodiscard]] ChargeCover charge_cover();
    void save(ChargeCover const& cover);
    /// A use of one of our coins, as the evidence for a charge shows it. Returns whether it is new.
    bool add_coin_use(ecash::Serial const& serial, ecash::Payee const& payee);
    [[nodiscard]] bool has_coin_uses(ecash::Serial const& serial);
    [[nodiscard]] std::uint64_t count_coin_uses();

    /// Stores an answer that withholds coins, until the last of them is forgotten. Returns its number.
    [[nodiscard]] std::int64_t add_withholding(Instant now, bank::Statement const& statement, Exhibit const& answer);
    [[nodiscard]] Exhibit withholding(std::int64_t number);
    [[nodiscard]] bank::Statement statement_with(std::int64_t withholding);
    void save(WithheldCoin const& coin);
    [[nodiscard]] std::optional<WithheldCoin> withheld_coin(ByteView id);
    /// Those under a key that are worth no more than `room`, and were kept before the period of a row ended.
    [[nodiscard]] std::vector<WithheldCoin> kept_coins(ecash::KeyId const& key, Credits room, std::uint32_t row_number);
    void forget_withheld_coin(ByteView id);
    void forget_unkept_coins(Instant withheld_before);
    /// Forgets the kept coins, if the account's grants have risen by their value since the first was kept.
    void forget_coins_paid_by_grant(Credits granted);

    /// Runs several queries with no change between them.
    template <class Work>
    auto read(Work&& work) {
        return database_->exclusively(std::forward<Work>(work));
    }

private:
    void save(Books const& books);
    [[nodiscard]] std::optional<Seed> stored_seed();
    [[nodiscard]] bool is_sealed();
    /// These turn a secret into its stored form and back. Call them within the query or transaction that concerns it.
    [[nodiscard]] SecretBytes hidden(SecretBytes const& secret);
    void reveal(SecretBytes& stored);
    template <class Secret>
    [[nodiscard]] Secret revealed(SecretBytes stored) {
        reveal(stored);
        return store::Row{std::array{store::Cell::of(stored)}}.get<Secret>(0);
    }
    void rewrite_secrets(std::function<void()> const& move_seed);
    template <class... Args>
    std::vector<StoredCoin> find_coins(char const* condition, Args const&... args);
    template <class... Args>
    std::vector<StoredSetup> find_setups(char const* condition, Args const&... args);
    template <class... Args>
    std::vector<WithheldCoin> find_withheld(char const* condition, Args const&... args);

    std::unique_ptr<store::Database> database_;
    /// The database's lock guards it.
    std::optional<Seed> outside_seed_;
};

} // namespace quid::wallet
