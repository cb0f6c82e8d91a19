// What the parts of a wallet share.
#pragma once

#include "quid/cashlib/wallet/bank_clock.hpp"
#include "quid/cashlib/wallet/change.hpp"
#include "quid/cashlib/wallet/revocations.hpp"
#include "quid/cashlib/wallet/wallet.hpp"

#include <deque>

namespace quid::wallet {

/// A community, and the keys that a seed has in it. The same seed has unrelated keys in another.
struct Credentials {
    Credentials(Seed const& wallet_seed, community::Charter community, ecash::Scheme& scheme,
                std::optional<Linkage> const& linkage = {});

    [[nodiscard]] bool is_first_machine() const { return machine == bank::MachineNumber::first; }
    /// Only the first machine can derive another's. So that one can recover its coins, and it can spend no other's.
    [[nodiscard]] Credentials of_machine(bank::MachineNumber other, ecash::Scheme& scheme) const;
    /// It covers the number, so the bank cannot list an old purse as a new one and watch its spent coins come back.
    [[nodiscard]] ecash::PurseSecret purse_secret(bank::Withdrawal const& withdrawal) const;
    [[nodiscard]] ecash::TicketNonce ticket_nonce(TicketBookId const& book, std::size_t index) const;
    [[nodiscard]] ecash::Ticket ticket(TicketBookId const& book, std::size_t index) const;
    /// Nothing unless that is our ticket for this place in the book, from now or from before the last move.
    [[nodiscard]] std::optional<ecash::TicketNonce> nonce_of(ecash::Ticket const& given, TicketBookId const& book,
                                                             std::size_t index) const;
    /// Whether the account has this key, or had it before a move.
    [[nodiscard]] bool owns(ecash::AccountKey const& key) const;
    /// When to give back the first coins of the key before the newest. Members differ, so they do not all come at once.
    [[nodiscard]] Instant time_to_change_coins() const;
    /// The bank's keys in the current parameters, oldest first.
    [[nodiscard]] std::vector<ecash::KeyId> listed_keys() const;

    Primitives const& primitives;
    Seed seed;
    community::Charter charter;
    bank::MachineNumber machine;
    ecash::AccountSecret secret;
    ecash::AccountKey account;
    SigningKey request_key;
    Lineage lineage;
    /// From before the last move, if this wallet made it.
    std::shared_ptr<Credentials const> former;
};

[[nodiscard]] std::uint64_t random_below(ecash::Scheme& scheme, std::uint64_t limit);

template <class T>
[[nodiscard]] std::vector<T> shuffled(ecash::Scheme& scheme, std::vector<T> items) {
    for (auto left = items.size(); left > 1; --left) {
        std::swap(items[left - 1], items[random_below(scheme, left)]);
    }
    return items;
}

/// What a wallet knows only while it runs.
struct Live {
    std::shared_ptr<Credentials const> member;
    /// The bank has taken a visit since the start, and has not called this copy superseded since.
    bool has_visited = false;
    bool is_superseded = false;
    /// From its account. It counts as superseded too.
    bool is_removed = false;
    /// The bank has admitted a gap, and has not been brought all kept orders yet.
    bool is_recovering = false;
    /// The store has a next seed.
    bool is_moving = false;
    /// The bank's feed has been read since the start, and since the wallet last learnt of a purse that it did not know.
    bool has_read_serials = false;
    /// The bank's time at the last visit.
    Instant visited_at;
    /// Our own, and whether a seller has since shown a date by which a visit that is not due would be overdue.
    Instant visited_by_own_clock;
    bool dates_conflict = false;
    /// From the last slip.
    bank::Leeway leeway;
    Credits kept{};
    bool bank_reachable = true;
    /// The last withdrawal got no good answer.
    bool withdrawals_fail = false;
    /// The wallet has seen a sign that the bank's feeds, or its own statement, are stale. A visit names the account,
    /// so no purchase may ask for one.
    bool wants_news = false;
    bool wants_visit = false;
    /// The arbiter has said that it has news.
    bool wants_claims = false;
    /// Those servers say when they have news, so their feeds can be read seldom.
    bool bank_tells = false;
    bool arbiter_tells = false;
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
    /// What the other machines know this one by.
    std::string machine_name;
    /// Those in use, without this one.
    std::vector<MachineStatus> other_machines;
    /// The account has or had other machines.
    bool is_shared = false;
    /// What a payment lacks that only another machine has, and when it last asked.
    Credits lacking{};
    Instant lacking_at;
    /// Why the gift that is being sent gets no coins.
    std::optional<Shortage> gift_shortage;
    /// When the bank's limits next allow the change that a purchase was last refused.
    std::optional<Instant> limit_ends;
    /// The denominations that have been paid with since the start.
    std::set<Credits> used;
    /// Free in the store, while their proofs are being made.
    std::set<CoinId> reserved;
    std::deque<SetupId> double_spent;
    std::deque<SetupId> short_paid;

    /// No coin that looks free was spent by another copy, as far as the bank can tell.
    [[nodiscard]] bool is_caught_up() const { return has_visited && has_read_serials; }
    /// Its passes are no longer to be shown, but for disputes.
    [[nodiscard]] bool is_shut_out() const { return is_removed || leeway.is_closed; }
    [[nodiscard]] Credits coins_elsewhere() const;
    [[nodiscard]] Credits lacking_now(Instant now) const;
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
    /// As the store has them. Null if it is locked, or has not joined.
    [[nodiscard]] std::shared_ptr<Credentials const> stored_member();
    /// Unless the wallet has its credentials already.
    void load_member();
    void has_work() const;
    void changed() const;
    /// The bank has refused this folder as `superseded`, `replaced` or `removed`.
    void stop_spending(bank::Refusal why);

    /// Writes a history line, unless it is about nothing.
    void note(Instant now, LineKind kind, Credits change, std::optional<Memo> const& memo = {});
    void note_hold(Instant now, LineKind kind, StoredSetup const& setup);
    /// One line takes all the corrections that are found together, or a day of what other machines have done.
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
