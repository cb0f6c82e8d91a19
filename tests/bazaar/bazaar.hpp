// Members who trade one torrent in one process: the real markets, wallets, stores, bank and arbiter, in virtual time.
// Jobs and messages wait in queues. A seeded generator chooses which queue moves next, unless the caller does.
#pragma once

#include "quid/cashlib/arbiter/arbiter.hpp"
#include "quid/p2p/trader/market.hpp"
#include "quid/p2p/trader/trade_store.hpp"
#include "quid/tests/bazaar/seeded_crypto.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"

#include <deque>
#include <random>

namespace quid::test {

class Bazaar;
class Pipe;

using Queue = std::deque<std::function<void()>>;

/// At this price a KiB costs a credit.
constexpr Price credit_per_kib{1 << 20};

/// Where a member can crash.
enum class Boundary : std::uint8_t {
    before_store,
    after_store,
    after_coins_moved,
    before_send,
    after_send,
    after_request,
    after_delivery,
};

class Trader final : Jobs, Journal, Warehouse, DisputeLink, SeededNotary, p2p::EngineTorrent, p2p::MarketDriver {
public:
    /// Thrown from a hook, it kills the member whose event is running.
    struct Crash {};

    Trader(Bazaar& bazaar, Purser& purser, std::string trader_name);
    ~Trader() override;

    /// Before `start`: holds pieces `first` to `end`, less one.
    Trader& holding(std::size_t first, std::size_t end);
    Trader& seeding();
    Trader& start();
    /// Loses all that is not stored, as `kill -9` would.
    void crash();
    /// As a user who removes the torrent, and one who adds it or has it checked again.
    void remove_torrent(p2p::PaidPieces paid);
    void open_torrent();
    void set_terms(p2p::TorrentTerms const& changed);
    /// Has the piece from now on, and tells its peers.
    void gain(PieceIndex piece);

    [[nodiscard]] bool is_running() const { return market_.has_value(); }
    [[nodiscard]] bool is_complete() const { return pieces.all(); }
    [[nodiscard]] p2p::Market& market() { return *market_; }
    [[nodiscard]] p2p::Swarm& swarm();
    [[nodiscard]] p2p::TradeStore& store() { return *store_; }
    [[nodiscard]] Tally tally();
    /// What its peers know it by this week.
    [[nodiscard]] Pseudonym pseudonym();
    /// The news in which `words` stand.
    [[nodiscard]] std::size_t told(std::string_view words) const;
    [[nodiscard]] std::int64_t total() const { return count(wallet->balance().total); }
    /// As it would send the piece.
    [[nodiscard]] Bytes encrypt(PieceFacts const& piece, StreamKey const& key) const;

    Purser& wallet;
    std::string const name;
    /// Where its next connections come from.
    std::string address = name;
    p2p::TorrentTerms terms{.price = credit_per_kib, .max_price = credit_per_kib};
    p2p::ExposureCap tied_up_cap;
    p2p::ExposureCap sold_cap;
    std::int64_t transit_allowance = gibibyte;
    std::int64_t quota = claim_quota;
    p2p::PieceSet pieces;
    std::map<SpoolId, Bytes> spools;
    /// Whom it has ever banned, and why at first.
    std::map<Pseudonym, std::string> bans;
    std::int64_t ciphertext_received = 0;
    /// What it told its user, and the states that its contracts entered.
    std::vector<p2p::TradeEvent> news;
    std::vector<std::string> states;
    /// What it got in barters that the pledger never signed to it, by a key that came after their pieces were let go.
    std::map<ContractId, PieceList> late_barters;
    p2p::Features features = p2p::Dialect::ours().features;

    // Faults.
    /// It crashes at the boundary with this number, counting each store, change to its coins, send and dispute request.
    std::optional<int> crash_at;
    /// From the store with this number on, its journal's disk is full for ten seconds.
    std::optional<int> disk_full_at;
    bool disk_is_behind = false;
    /// It does nothing and reads nothing, and its connections stay open, as when a laptop is closed.
    bool is_frozen = false;
    /// How far its calendar is ahead.
    Duration clock_error{};
    /// Pieces that have rotted on its disk, which it finds out when it reads them.
    std::function<bool(PieceIndex)> has_rotted;
    /// Called before each store to its journal. It may throw.
    std::function<void()> on_store;
    /// Its journal reports a record as saved at once, but writes it only with the next one or at the next tick.
    bool journal_lags = false;
    int boundaries = 0;
    int stores = 0;

    // For those who watch.
    std::function<void(Boundary)> on_boundary;
    std::function<void(ExchangeRecord const&)> on_record;
    std::function<void(ReceivedLot const&)> on_delivery;
    /// If set, it gets the requests for the arbiter instead.
    std::function<Result<DisputeAnswer>(DisputeRequest const&)> courier;

    // Cheats. A filter may change what it is given, and returns false to hold it back.
    std::function<bool(Message&)> filter_messages;
    std::function<bool(DisputeRequest const&)> filter_requests;
    std::function<bool(PieceIndex)> spoils;
    std::function<void(EscrowedKey&)> spoils_escrow;

private:
    friend Bazaar;
    friend Pipe;

    void submit(Lane lane, std::function<Completion()> job) override;
    void save(ContractId const& id, ExchangeRecord const& record, std::optional<Outcome> const& outcome) override;
    void erase(ContractId const& id, std::optional<Outcome> const& outcome) override;
    void reserve(std::int64_t bytes, Then<SpoolId> then) override;
    void release(SpoolId spool) override { spools.erase(spool); }
    void verify(ReceivedLot const& lot, Then<> then) override;
    void inspect(ReceivedLot const& lot, StreamKey const& key, Then<std::optional<PieceEvidence>> then) override;
    void deliver(TorrentId const& torrent, ReceivedLot const& lot, Then<> then) override;
    void testify(TorrentId const& torrent, Manifest const& lot, StreamKey const& key, std::size_t position,
                 Then<PieceEvidence> then) override;
    Result<DisputeAnswer> ask(DisputeRequest const& request) override;
    [[nodiscard]] EscrowedKey escrow(StreamKey const& key, AgreementKey const& arbiter,
                                     EscrowLabel const& label) override;
    [[nodiscard]] LotContents describe(PieceList const& list) const override;
    void remove_under_way(p2p::PieceSet& /*set*/) const override {}
    [[nodiscard]] bool can_store() const override { return true; }
    [[nodiscard]] bool is_behind() const override { return disk_is_behind; }
    void wake() override;
    void remember(p2p::Conduct const& conduct) override;
    void entered(TorrentId const& torrent, ContractId const& contract, std::string_view state) override;
    void tell(Instant now, TorrentId const& torrent, Gravity gravity, std::string const& text) override;

    void cut_connections();
    void boundary(Boundary kind);
    void catch_up_journal();
    void note_unsigned_barter(ContractId const& id, ExchangeRecord const& record);
    void before_store();
    void tick();
    void maintain_wallet();

    Bazaar& bazaar_;
    std::unique_ptr<p2p::TradeStore> store_;
    std::optional<p2p::Market> market_;
    std::map<Lane, Queue> lanes_;
    /// Completions and wake-ups, which the trading thread runs.
    Queue tasks_;
    std::function<void()> lagging_save_;
    std::map<ContractId, Instant> barters_offered_;
    Instant disk_full_until_;
    std::uint64_t spools_made_ = 0;
};

/// One direction of a connection.
class Pipe final : public PeerLink {
public:
    Pipe(Trader& sender, Trader& receiver) : from(sender), to(receiver) {}

    void send(Message const& message) override;
    void send_lot(LotId id, LotContents const& contents, StreamKey const& key, Then<Manifest> then) override;
    void receive_lot(LotId id, LotContents const& contents, SpoolId spool, Then<Manifest> then) override;
    void stop_sending(LotId id) override;
    void stop_receiving(LotId id) override { expected_.erase(id); }
    [[nodiscard]] LotTraffic traffic() const override { return traffic_; }
    void drop(std::string const& /*reason*/) override { is_open = false; }

    /// Sends without asking the sender's filter.
    void inject(Message const& message);
    /// That much of a lot reaches the receiver, and the rest does not.
    void trickle(std::int64_t bytes) const { back->traffic_.received += bytes; }
    /// Moves the hollow lots on by what the link carries in `time`.
    void carry(Duration time);

    Trader& from;
    Trader& to;
    Pipe* back = nullptr;
    /// How the sender's swarm knows the receiver. Null once it has seen the connection end.
    p2p::Peer* peer = nullptr;
    bool is_open = true;
    /// Nothing moves while this is set.
    bool is_clogged = false;
    /// Lots that are sent while this is set never leave.
    bool swallows_lots = false;
    /// A third party's hand on the ciphertext, which is not sealed.
    std::function<void(Bytes&)> garbles_lots;
    /// For hollow lots, which otherwise take no time.
    std::optional<std::int64_t> bytes_per_second;
    Queue in_flight;

private:
    struct HollowLot {
        LotId id;
        Manifest manifest;
        Then<Manifest> then;
        std::int64_t bytes_left = 0;
    };
    struct Expected {
        LotContents contents;
        SpoolId spool;
        Then<Manifest> then;
    };

    void lot_arrived(LotId id, Bytes const& ciphertext);

    std::map<LotId, Expected> expected_;
    std::deque<HollowLot> hollow_lots_;
    LotTraffic traffic_;
};

struct BazaarOptions {
    std::size_t pieces = 64;
    std::size_t piece_bytes = 1024;
    HashKind hash_kind = HashKind::v1_in_blocks;
    Crypto crypto = Crypto::modelled;
    std::uint64_t seed = 1;
    DisputeWindows windows = bank::Settings().windows;
    /// For modelled coins.
    Primitives const* primitives = &real_primitives();
    /// Pieces have a length and no bytes, so a torrent can be as large as a real one. No dispute can then be judged.
    bool is_hollow = false;
};

/// A queue whose first event could happen now.
struct Ready {
    Trader* trader;
    Queue* queue;
    /// The queue holds jobs if it has a lane, messages if it has a pipe, and otherwise the trading thread's tasks.
    std::optional<Lane> lane;
    Pipe* pipe = nullptr;
};

class Bazaar {
public:
    explicit Bazaar(BazaarOptions const& options = {});

    Trader& add(std::int64_t credit);
    Trader& add(Purser& wallet);
    /// Returns the direction from `a` to `b`.
    Pipe& connect(Trader& a, Trader& b);
    [[nodiscard]] bool are_connected(Trader const& a, Trader const& b) const;

    /// False if `done` did not come true within `limit` of virtual time.
    bool run_until(std::function<bool()> const& done, Duration limit = std::chrono::seconds(30));
    void run_for(Duration time);
    /// Ends every connection and lets every window pass.
    void close();
    void restart_arbiter();
    /// Moves the clocks without a step of anybody's.
    void skip(Duration time);
    [[nodiscard]] Result<DisputeAnswer> ask_arbiter(DisputeRequest const& request);

    // For a caller that makes the schedule itself.

    /// In a fixed order.
    [[nodiscard]] std::vector<Ready> ready();
    void run(Ready const& next);
    /// Shows every member the time.
    void tick();
    void run_as(Trader& trader, std::function<void()> const& event);

    [[nodiscard]] ByteView piece(PieceIndex index) const;
    [[nodiscard]] bool is_hollow() const { return options_.is_hollow; }
    [[nodiscard]] std::size_t piece_count() const { return facts_.size(); }
    [[nodiscard]] Instant now() const { return economy.now; }
    /// It stands still while the arbiter is down.
    [[nodiscard]] Instant arbiter_time() const { return now() - arbiter_downtime_; }
    [[nodiscard]] DisputeWindows const& windows() const { return options_.windows; }

    Economy economy;
    std::unique_ptr<arbiter::Arbiter> arbiter;
    /// The arbiter acts on a request, but its reply is lost, whenever this says so.
    std::function<bool()> loses_arbiter_reply;
    /// While it is set, it is the answer to every request.
    std::optional<Error> arbiter_error;
    /// Otherwise all that a member has sent arrives before its peer sees the connection end.
    bool loses_last_words = true;
    bool arbiter_clock_stops = true;
    std::mt19937_64 random;
    std::list<Pipe> pipes;
    std::list<Trader> traders;

private:
    friend Trader;

    bool run_one_event();
    void notice_closed_connections();
    /// Longer while nobody is connected, since the windows are long.
    [[nodiscard]] Duration next_tick() const;

    BazaarOptions options_;
    Duration arbiter_downtime_{};
    Instant last_connected_;
    Bytes data_;
    std::vector<PieceFacts> facts_;
};

/// After `Bazaar::close`: the bank's books balance, and nothing of this honest member's is left open, lost or repeated.
void require_at_rest(Bazaar& bazaar, Trader& honest);

} // namespace quid::test
