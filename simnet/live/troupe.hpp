#pragma once

#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/simnet/live/live.hpp"
#include "quid/simnet/swarm/cast.hpp"

namespace quid::sim {

/// The bank and daemons of a live run, by the numbers of its peers. What fails in here throws.
class Troupe {
public:
    /// Starts them all, makes members of them, and has the publishers seed the torrents.
    Troupe(Scenario const& scenario, Cast const& cast, Stage& stage, Progress const& progress);

    void add(std::size_t peer, std::size_t torrent, std::vector<std::size_t> const& neighbours);
    void stop(std::size_t peer, std::size_t torrent);
    [[nodiscard]] bool is_complete(std::size_t peer, std::size_t torrent);
    /// Fills in the bytes that the peer has moved.
    void read_traffic(std::size_t peer, PeerResult& result);
    [[nodiscard]] Wealth wealth(std::size_t peer);
    /// Once nobody trades: waits for the last deposits, and counts the money.
    [[nodiscard]] MoneyAudit audit();

private:
    struct Actor {
        PeerClass const* plan;
        std::filesystem::path folder;
        std::uint16_t port = 0;
        rpc::Client daemon{folder};
    };
    struct Published {
        std::string hash;
        std::string metainfo;
    };

    void start_bank();
    void start_daemon(PeerClass const& plan);
    void prepare(Actor const& actor);
    void publish(TorrentGroup const& group, std::vector<std::size_t> const& publishers, Dice& dice);
    [[nodiscard]] api::AddTorrent add_request(std::size_t peer, std::size_t torrent,
                                              std::filesystem::path const& folder) const;
    template <api::Request Request>
    api::ReplyTo<Request> call(std::size_t peer, Request const& request) const {
        return or_throw(actors_[peer].daemon.call(request));
    }
    /// Gives up with `what` after some minutes.
    void await(std::string_view what, std::function<bool()> const& done);

    Scenario const& scenario_;
    Stage& stage_;
    std::string bank_;
    std::vector<Actor> actors_;
    std::vector<Published> torrents_;
};

} // namespace quid::sim
