// What the parts of a wallet share.
#pragma once

#include "quid/cashlib/wallet/bank_clock.hpp"
#include "quid/cashlib/wallet/revocations.hpp"
#include "quid/cashlib/wallet/stock.hpp"
#include "quid/cashlib/wallet/wallet.hpp"

#include <deque>

namespace quid::wallet {

/// A community, and the keys that a seed has in it. The same seed has unrelated keys in another.
struct Credentials {
    Credentials(Seed const& wallet_seed, community::Charter community, ecash::Scheme& scheme);

    /// It covers the number, so the bank cannot list an old purse as a new one and watch its spent coins come back.
    [[nodiscard]] ecash::PurseSecret purse_secret(bank::Withdrawal const& withdrawal) const;
    [[nodiscard]] ecash::TicketNonce ticket_nonce(TicketBookId const& book, std::size_t index) const;
    [[nodiscard]] ecash::Ticket ticket(TicketBookId const& book, std::size_t index) const;
    /// When to give back the coins of the key before the newest. Members differ, so they do not all come at once.
    [[nodiscard]] Instant time_to_change_coins() const;

    Primitives const& primitives;
    Seed seed;
    community::Charter charter;
    ecash::AccountSecret secret;
    ecash::AccountKey account;
    SigningKey request_key;
};

/// What a wallet knows only while it runs.
struct Live {
    std::shared_ptr<Credentials const> member;
    /// The bank's feed has been read since the start, so no coin that looks free was spent by another copy.
    bool caught_up = false;
    bool bank_reachable = true;
    /// The wallet has seen a sign that its knowledge of the bank is stale.
    bool wants_news = false;
    /// Its owner has asked for news, even from a server that failed a moment ago.
    bool wants_refresh = false;
    Instant claims_as_of;
    std::string bank_problem;
    std::string arbiter_problem;
    std::string audit_problem;
    /// Why a pass could not be fetched, and why the bank gives this account none.
    std::string pass_problem;
    std::string pass_refusal;
    BankClock clock;
    /// Today, if the wallet holds a pass for it that peers take.
    std::optional<Day> pass_day;
    std::optional<Signed<ledger::Head>> ledger_head;
    std::deque<Want> wants;
    Stock used;
    /// Free in the store, while their proofs are being made.
    std::set<CoinId> reserved;
    std::deque<SetupId> double_spent;
};

struct Context {
    /// Holds the lock on the live state for one expression or scope. Never use the store meanwhile.
    class LiveAccess {
    public:
        LiveAccess(std::mutex& mutex, Live& live) : lock_(mutex), live_(live) {}
        Live* operator->() const { return &live_; }

    private:
        std::scoped_lock<std::mutex> lock_;
        Live& live_;
    };

    Context(WalletStore& wallet_store, ecash::Scheme& coin_scheme, Listeners listeners);

    [[nodiscard]] LiveAccess live() { return {mutex_, live_}; }
    [[nodiscard]] std::shared_ptr<Credentials const> member() { return live()->member; }
    [[nodiscard]] std::optional<Instant> pass_time(Instant now) { return live()->clock.time(now); }
    void has_work() const;
    void changed() const;

    /// Writes a history line, unless it is about nothing.
    void note(Instant now, LineKind kind, Credits change, std::optional<Memo> const& memo = {});
    void note_hold(Instant now, LineKind kind, StoredSetup const& setup);
    /// One line takes all the corrections that are found together.
    void note_correction(Instant now, Credits change);

    WalletStore& store;
    ecash::Scheme& scheme;
    Revocations revocations;

private:
    Listeners listeners_;
    std::mutex mutex_;
    Live live_;
};

} // namespace quid::wallet
