#pragma once

#include "quid/simnet/swarm/cast.hpp"
#include "quid/simnet/swarm/peer.hpp"

#include <deque>

namespace quid::sim {

/// Everything in one run.
class World {
public:
    World(Scenario const& plan, std::uint64_t seed);
    World(World const&) = delete;
    World& operator=(World const&) = delete;
    ~World();

    /// Runs until no download is left or the time is up. Then every peer starts to leave.
    void run(Progress const& progress);
    /// False once only disputes and deposits go on.
    [[nodiscard]] bool is_running() const { return is_running_; }
    /// Set once the run is over.
    [[nodiscard]] Instant ended() const { return ended_; }
    /// For events that lapse when the run ends.
    void during_run(Duration delay, Clock::Event event);
    [[nodiscard]] Results results() const;

    Scenario const& scenario;
    Dice dice;
    Cast cast;
    Clock clock;
    Network network{clock};
    std::function<std::unique_ptr<Client>(Peer&)> make_client;
    std::deque<Torrent> torrents;
    std::deque<Peer> peers;

    std::vector<DownloadResult> downloads;
    Totals totals;
    std::optional<Trace> trace;
    Integral upload_capacity;
    /// Peers that have a download under way or ahead.
    std::size_t downloaders = 0;
    std::size_t finished = 0;

private:
    void take_sample();
    void look_for_waits();

    bool is_running_ = true;
    Instant ended_;
    std::vector<Sample> samples_;
    /// For each peer, the place of its last wait in the trace.
    std::map<std::size_t, std::size_t> last_waits_;
};

} // namespace quid::sim
