#pragma once

#include "quid/simnet/results.hpp"
#include "quid/simnet/strategies/strategy.hpp"
#include "quid/simnet/swarm/copy.hpp"

namespace quid::sim {

class World;

/// The program that a peer runs.
class Client {
public:
    virtual ~Client() = default;

    [[nodiscard]] virtual std::shared_ptr<Wire> make_wire(Copy& ours, Copy& theirs) = 0;
    /// Under a ratio tracker it is the MiB that it may still download. Nothing where nobody counts.
    [[nodiscard]] virtual std::optional<Wealth> wealth() const { return std::nullopt; }
    /// Whether the tracker tells it of peers, and them of it, for a torrent that it lacks.
    [[nodiscard]] virtual bool may_download() const { return true; }
    /// Its user joins again as a stranger. Returns the program to go on with, if that must be another.
    [[nodiscard]] virtual std::unique_ptr<Client> start_afresh() = 0;
    /// It loses all that it has not stored. Its wires are closed afterwards.
    virtual void crash() {}
    /// Its user removes every torrent, and keeps the files. Its wires are closed by then.
    virtual void remove_torrents() {}
    /// It goes on after any fault, with the torrents that it had.
    virtual void recover() {}
};

/// A user: when it comes, what it downloads, and how long it seeds.
class Peer {
public:
    Peer(World& its_world, std::size_t number, PeerResult& record, Dice seed);
    Peer(Peer const&) = delete;
    Peer& operator=(Peer const&) = delete;

    void arrive();
    void publish(Torrent& torrent);
    void completed(Copy& copy);
    void suffer(FaultKind kind, Duration span);
    /// The run is over. A peer that is down comes back, to settle what it owes and is owed.
    void retire();

    [[nodiscard]] Client& client() const { return *client_; }
    /// Each of its identities has another.
    [[nodiscard]] std::size_t address() const;
    [[nodiscard]] bool colludes_with(Peer const& other) const { return strategy->colludes() && &plan == &other.plan; }
    [[nodiscard]] bool serves(Peer const& other) const {
        return strategy->uploads() && (!strategy->colludes() || colludes_with(other));
    }
    /// Without its times. Nothing while it has no download, or data comes.
    [[nodiscard]] std::optional<WaitRecord> wait() const;
    /// For right data that has reached `receiver`.
    void count_given(Peer const& receiver, std::int64_t bytes);
    [[nodiscard]] bool is_downloading() const { return is_present() && current_.has_value(); }
    [[nodiscard]] bool is_present() const { return presence_.rate() > 0; }
    [[nodiscard]] bool is_silent() const { return fault_ && sim::is_silent(*fault_); }
    /// Its program does no work.
    [[nodiscard]] bool is_halted() const { return is_silent() || fault_ == FaultKind::crash; }
    /// Runs `event` after a delay. If the peer is silent then, the event waits for it.
    void after(Duration delay, Clock::Event event);
    /// Somebody has banned this peer.
    void count_ban();
    /// Where nobody pays. A trader keeps its own bans.
    void ban(Peer& offender, Instant until);
    [[nodiscard]] bool has_banned(Peer const& other) const;

    World& world;
    std::size_t const id;
    PeerClass const& plan;
    PeerResult& result;
    std::unique_ptr<Strategy> const strategy;
    /// For the client's choices.
    Dice dice;
    Port upload;
    Port download;

private:
    struct Holding {
        Holding(Peer& peer, Torrent& torrent, bool is_publisher) : copy(peer, torrent, is_publisher) {}

        Copy copy;
        /// Its user wants it in the swarm until then, whatever that pays.
        Instant wanted_until;
    };

    void start_download();
    void end_download();
    void stop_downloading();
    void plan_download(Duration delay);
    void want_until(Holding& holding, Duration span);
    void toggle_online();
    void recover();
    void leave_all(Copy::Manner manner);
    void announce();
    [[nodiscard]] bool cannot_pay() const;
    /// Takes a new identity, if it has one left and the old one has stopped getting it pieces.
    void whitewash();
    /// Joins and leaves swarms.
    void review();

    /// For the user's choices, which so do not depend on the regime.
    Dice habits_;
    Dice churn_;
    std::map<std::size_t, Holding> holdings_;
    std::unique_ptr<Client> client_;
    /// They still settle the trades of their identities.
    std::vector<std::unique_ptr<Client>> former_clients_;
    std::int64_t received_at_announce_ = 0;
    std::int64_t bans_of_former_identities_ = 0;
    /// Its place among the run's downloads.
    std::optional<std::size_t> current_;
    std::size_t downloads_left_;
    bool is_online_ = true;
    std::optional<FaultKind> fault_;
    /// What it will find when it thaws.
    std::vector<Clock::Event> backlog_;
    Integral presence_;
    Alarm announcer_;
    /// By address.
    std::map<std::size_t, Instant> bans_;
};

} // namespace quid::sim
