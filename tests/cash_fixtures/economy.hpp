// A real bank and real wallets in one process, with a clock that the test moves. Whatever fails in here throws.
#pragma once

#include "quid/cashlib/bank/bank.hpp"
#include "quid/cashlib/community/feed_log.hpp"
#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <list>

namespace quid::test {

class Economy;

/// A wallet in a file, and its way to the servers.
class Purser final : public wallet::Link {
public:
    Purser(Economy& economy, std::filesystem::path store_file);

    wallet::Wallet* operator->() const { return wallet_.get(); }
    wallet::Wallet& operator*() const { return *wallet_; }

    /// Maintains the wallet, with fresh news, until it has nothing more to do now.
    void settle();
    /// Drops the wallet, calls `meanwhile`, and opens the store again.
    void restart(std::function<void()> const& meanwhile = {});

    Result<Bytes> ask_bank(std::string const& url, std::optional<community::TlsPin> const& pin, ByteView request,
                           wallet::Asker asker) override;
    Result<Bytes> read_arbiter_feed(community::Server const& arbiter, ByteView request) override;

    std::filesystem::path const file;
    /// If set, it gets the requests for the bank instead.
    std::function<Result<Bytes>(ByteView request)> intercept;

private:
    Economy& economy_;
    std::unique_ptr<wallet::Wallet> wallet_;
};

/// A setup that the buyer has made for the seller's tickets.
struct OfferedSetup {
    TicketBookId id;
    TicketBook book;
    OwnSetup setup;
    Memo memo;
};

enum class Crypto : std::uint8_t { real, modelled };

struct EconomyOptions {
    Crypto crypto = Crypto::real;
    DisputeWindows windows = bank::Settings().windows;
    /// Of the modelled scheme.
    std::uint64_t seed = 1;
    /// For the bank, instead of a file.
    std::optional<store::PostgresUrl> database;
    /// Of the modelled scheme.
    Primitives const* primitives = &real_primitives();
};

class Economy {
public:
    explicit Economy(EconomyOptions const& options = {});

    /// A wallet that has not joined.
    Purser& add_wallet();
    /// A member who has read the feeds, filled its stock of coins and fetched its passes.
    Purser& add_member(std::int64_t credit);
    /// A wallet whose store is a copy of another's. That one restarts.
    Purser& add_copy(Purser& original);
    [[nodiscard]] community::Invite invite(std::int64_t credit);
    /// Accounts that no wallet keeps.
    void open_accounts(int count, std::int64_t credit);
    void restart_bank();

    /// Maintains the buyer while it prepares coins.
    [[nodiscard]] tl::expected<OfferedSetup, Shortage> try_offer(Purser& buyer, Purser& seller, std::int64_t amount,
                                                                 TradeKind kind = TradeKind::buy);
    /// The seller has checked it.
    OfferedSetup offer(Purser& buyer, Purser& seller, std::int64_t amount, TradeKind kind = TradeKind::buy);
    /// Binds a fresh contract whose deadline is one claim window ahead.
    ContractId sign_contract(Purser& buyer, OfferedSetup const& offer);
    /// A whole purchase, which the seller has not yet deposited.
    OfferedSetup pay(Purser& buyer, Purser& seller, std::int64_t amount);
    /// Pays as a trader would, in lots that suit the coins at hand.
    void pay_in_lots(Purser& buyer, Purser& seller, std::int64_t amount);
    /// What the arbiter gives the seller whose claim has won.
    [[nodiscard]] Award award(OfferedSetup const& offer) const;
    /// Adds to the arbiter's feed.
    void publish(ContractId const& contract, ClaimState state);
    /// Moves the clock past every window that is open now.
    void pass_windows();

    Instant now = Instant(std::chrono::days(20'000));
    bool bank_down = false;
    bool arbiter_down = false;
    /// Unset it for a bank that lies. The real one would take what a test has signed with its key for something lost.
    bool bank_admits_gaps = true;
    /// If set, it answers for the arbiter's feed instead of what `publish` added.
    std::function<Result<Bytes>(ByteView request)> arbiter_feed;

    TempFolder const folder;
    std::unique_ptr<ecash::Scheme> const model;
    ecash::Scheme& scheme;
    community::ArbiterSecrets const arbiter_secrets;
    std::shared_ptr<EscrowKeeper> const keeper;
    bank::Settings settings;
    std::filesystem::path const bank_file = folder / "bank.db";
    store::Place const bank_place;
    std::unique_ptr<bank::Bank> bank;

private:
    friend class Purser;
    [[nodiscard]] std::filesystem::path next_wallet_file() const;

    std::unique_ptr<store::Database> claims_;
    std::list<Purser> wallets_;
};

} // namespace quid::test
