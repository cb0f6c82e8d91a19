#pragma once

#include "quid/simnet/paid/account.hpp"
#include "quid/simnet/paid/stored_trades.hpp"

namespace quid::sim {

class PaidWire;

/// Drives the product's trader, as the daemon's plugin does.
class PaidClient final : public Client,
                         private Jobs,
                         private Journal,
                         private Warehouse,
                         private DisputeLink,
                         private p2p::MarketDriver {
public:
    PaidClient(Peer& peer, Community& community);

    std::shared_ptr<Wire> make_wire(Copy& ours, Copy& theirs) override;
    std::optional<Wealth> wealth() const override { return account_.wealth(); }
    std::unique_ptr<Client> start_afresh() override { return std::make_unique<PaidClient>(peer_, community_); }
    void crash() override;
    void remove_torrents() override;
    void recover() override;

    // For its wires.

    [[nodiscard]] Account const& account() const { return account_; }
    /// What was begun at a lower count belongs to a trader that is gone.
    [[nodiscard]] int crashes() const { return crashes_; }
    /// Call it after handing the trader something. `Urgency::low` is for a peer's new pieces, which come in floods.
    enum class Urgency : std::uint8_t { low, high };
    void follow_up(Urgency urgency = Urgency::high);
    /// It is wound down after each round from now on, until it closes.
    void see_off(std::shared_ptr<PaidWire> wire);

private:
    void submit(Lane lane, std::function<Completion()> job) override;
    void save(ContractId const& id, ExchangeRecord const& record, std::optional<Outcome> const& outcome) override;
    void erase(ContractId const& id, std::optional<Outcome> const& outcome) override;
    void reserve(std::int64_t bytes, Then<SpoolId> then) override;
    void release(SpoolId spool) override { delivered_.erase(spool); }
    void verify(ReceivedLot const& lot, Then<> then) override;
    void inspect(ReceivedLot const& lot, StreamKey const& key, Then<std::optional<PieceEvidence>> then) override;
    void deliver(TorrentId const& torrent, ReceivedLot const& lot, Then<> then) override;
    void testify(TorrentId const& torrent, Manifest const& lot, StreamKey const& key, std::size_t position,
                 Then<PieceEvidence> then) override;
    Result<DisputeAnswer> ask(DisputeRequest const& request) override;
    void wake() override { is_awake_ = true; }
    void remember(p2p::Conduct const& conduct) override;

    /// Completes on the trading thread, once its lane has spent that many milliseconds on it.
    void complete(Lane lane, double cost, Completion completion);
    void record(ContractId const& id, std::optional<Outcome> const& outcome);
    void start();
    void trade();
    void pass_on_funds_news();
    [[nodiscard]] Duration shortest_tick() const;

    /// A torrent as the trader sees it.
    class Shelf final : public p2p::EngineTorrent {
    public:
        Shelf(Copy& held, p2p::Swarm& traded) : copy(held), swarm(traded) {}

        LotContents describe(PieceList const& pieces) const override;
        void remove_under_way(p2p::PieceSet& /*pieces*/) const override {}
        bool can_store() const override { return copy.is_present(); }

        Copy& copy;
        p2p::Swarm& swarm;
    };

    Shelf& shelve(Copy& copy);

    Peer& peer_;
    Clock& clock_;
    Community& community_;
    Costs const& costs_;
    Alarm round_;
    /// Nothing from a crash until the restart.
    std::optional<p2p::Market> market_;
    Alarm funds_news_;
    Instant next_funds_news_;
    Account account_;
    std::map<TorrentId, Shelf> shelves_;
    std::vector<std::shared_ptr<PaidWire>> parting_;
    /// Also those that are not on a shelf, after a crash or a removal.
    std::map<TorrentId, Copy*> copies_;
    StoredTrades stored_;
    std::set<std::pair<TorrentId, PieceIndex>> bought_;
    std::uint64_t spools_made_ = 0;
    /// A lot is delivered again if its receiver crashes just then.
    std::set<SpoolId> delivered_;
    int crashes_ = 0;
    /// For each lane, in milliseconds from the start.
    std::array<double, 5> busy_until_{};
    /// Of the job that is running, apart from the wallet's part.
    double job_cost_ = 0;
    bool is_awake_ = false;
    Instant next_tick_;
    Instant last_news_;
};

} // namespace quid::sim
