// What a run measured, in virtual time or live. Times count from its start.
#pragma once

#include "quid/simnet/curious/tracing.hpp"
#include "quid/simnet/scenario/scenario.hpp"

#include <functional>

namespace quid::sim {

/// The fraction done, and a few words.
using Progress = std::function<void(double, std::string const&)>;

struct DownloadResult {
    std::size_t peer = 0;
    std::size_t torrent = 0;
    Duration started{};
    /// Nothing if it did not finish within the run.
    std::optional<Duration> took;
    /// The torrent's publishers had left when it started.
    bool orphaned = false;
};

struct PeerResult {
    std::size_t peer_class = 0;
    bool has_arrived = false;
    Duration arrived{};
    /// As drawn for it. Rates are bytes a second.
    std::int64_t upload = 0;
    std::int64_t download = 0;
    Duration latency{};
    Duration seed_for{};
    std::size_t identities = 1;
    /// In some torrent's swarm.
    double seconds_present = 0;
    /// With what was wasted, and the messages about payment.
    double uploaded_bytes = 0;
    /// Right pieces that reached their receiver, also through the arbiter after the run.
    std::int64_t given_bytes = 0;
    std::int64_t given_to_own_class_bytes = 0;
    std::int64_t received_bytes = 0;
    std::int64_t bought_bytes = 0;
    std::int64_t bartered_bytes = 0;
    /// Pieces that it bought when it had bought them already.
    std::int64_t paid_twice_bytes = 0;
    /// Once all disputes are over.
    Credits credit{};
    /// Owed to sellers.
    Credits debt{};
    std::int64_t times_banned = 0;
};

enum class Deal : std::uint8_t { unpaid, purchase, barter };

/// Right pieces, or one sender's blocks of a right piece, when their receiver had them.
struct TradeRecord {
    Duration time{};
    std::size_t torrent = 0;
    std::size_t sender = 0;
    std::size_t receiver = 0;
    Deal deal{};
    std::int64_t bytes = 0;
    Credits paid{};
};

enum class WaitCause : std::uint8_t { away, no_credit, no_source, choked, exchange };

/// A time in which no data came to a downloader.
struct WaitRecord {
    std::size_t peer = 0;
    std::size_t torrent = 0;
    WaitCause cause{};
    Duration from{};
    Duration until{};
};

struct Trace {
    std::vector<TradeRecord> trades;
    std::vector<WaitRecord> waits;
};

struct TorrentResult {
    std::size_t group = 0;
    std::size_t number = 0;
    Duration published{};
    /// With a complete copy in its swarm.
    double seconds_seeded = 0;
    /// What its publishers had uploaded when each piece had reached somebody else, in copies of the torrent.
    std::optional<double> first_copy_cost;
};

/// Sums from the start of a run.
struct Totals {
    double uploaded_bytes = 0;
    /// What the peers that were present could have uploaded.
    double upload_capacity_bytes = 0;
    std::int64_t delivered_bytes = 0;
    /// Between peers.
    std::int64_t payment_bytes = 0;
    /// Between peers and servers.
    std::int64_t server_bytes = 0;
    std::int64_t purchase_setups = 0;
    std::int64_t collateral_setups = 0;
    std::int64_t coins = 0;
    std::int64_t purchases = 0;
    std::int64_t barters = 0;
    double member_cpu_ms = 0;
    std::int64_t bank_requests = 0;
    std::int64_t withdrawals = 0;
    double bank_cpu_ms = 0;
    std::int64_t arbiter_feed_reads = 0;
    std::int64_t dispute_requests = 0;
    std::int64_t faults = 0;
    std::int64_t bans = 0;
};

struct Wealth {
    Credits total{};
    /// Without what is pledged or not yet deposited.
    Credits spendable{};
};

struct Sample {
    Duration time{};
    std::size_t downloading = 0;
    std::size_t seeding = 0;
    std::size_t finished = 0;
    std::size_t seeded_torrents = 0;
    double wealth_gini = 0;
    /// Of the members so far, those who cannot spend one credit.
    double no_credit_share = 0;
    Totals totals;

    void note_wealth(std::span<Wealth const> members);
};

/// How long after a run the credit on hold is counted.
constexpr Duration time_to_come_free = std::chrono::minutes(5);

/// Where the money is once all disputes are over.
struct MoneyAudit {
    Credits granted{};
    /// By the bank's books.
    Credits balances{};
    Credits outstanding{};
    /// By the members' wallets.
    Credits held{};
    /// Paid to sellers who could not reach the arbiter in time to collect it.
    Credits stranded{};
    /// What nobody could spend `time_to_come_free` after the run, when disputes may still have been open.
    Credits on_hold{};
    std::int64_t deposits = 0;
    std::int64_t double_spends = 0;
    std::int64_t claims = 0;

    /// Fails if either count differs from what was granted.
    [[nodiscard]] Result<> check() const;
};

struct Results {
    std::uint64_t seed = 0;
    /// A live run cannot see messages, setups or the servers' work.
    bool is_live = false;
    Duration length{};
    std::vector<PeerResult> peers;
    std::vector<TorrentResult> torrents;
    std::vector<DownloadResult> downloads;
    std::vector<Sample> samples;
    /// Without what the disputes cost after the run.
    Totals totals;
    std::optional<MoneyAudit> money;
    std::optional<Curiosity> curiosity;
    std::optional<Trace> trace;
};

} // namespace quid::sim
