#pragma once

#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/simnet/live/live.hpp"
#include "quid/simnet/swarm/cast.hpp"

#include <map>
#include <set>

namespace quid::sim {

/// The bank and daemons of a live run, by the numbers of its peers. What fails in here throws.
class Troupe {
public:
    /// Starts them all, makes members of them, and has the publishers seed the torrents.
    Troupe(Scenario const& scenario, Cast const& cast, Stage& stage, Progress const& progress);

    void add(std::size_t peer, std::size_t torrent, std::vector<std::size_t> const& neighbours);
    void stop(std::size_t peer, std::size_t torrent);
    /// Tells the peer where its neighbours are, as a tracker would.
    void introduce(std::size_t peer, std::size_t torrent, std::vector<std::size_t> const& neighbours);
    /// `torrents` are those in whose swarms it is. Until it has recovered, it can be asked nothing else.
    void strike(std::size_t peer, FaultKind kind, std::vector<std::size_t> const& torrents);
    /// It has recovered once it `answers`.
    void revive(std::size_t peer, FaultKind kind, std::vector<std::size_t> const& torrents);
    [[nodiscard]] bool answers(std::size_t peer) const;
    /// Kills or starts the one program that is bank and arbiter.
    void set_servers_up(bool are_up);
    [[nodiscard]] bool is_complete(std::size_t peer, std::size_t torrent);
    /// Fills in the bytes that the peer has moved.
    void read_traffic(std::size_t peer, PeerResult& result);
    [[nodiscard]] Wealth wealth(std::size_t peer);
    /// Asks the peer for its bans, which `bans` then includes.
    void read_bans(std::size_t peer);
    [[nodiscard]] std::int64_t bans() const { return std::ssize(bans_); }
    /// Once nobody trades: waits until all credit is free, for `time_to_come_free` at most, and counts the money.
    [[nodiscard]] MoneyAudit audit();
    /// Gives up with `what` after some minutes.
    void await(std::string_view what, std::function<bool()> const& done);

private:
    struct Actor {
        PeerClass const* plan;
        PeerResult const* drawn;
        std::filesystem::path folder;
        std::uint16_t port = 0;
        std::uint16_t rpc_port = 0;
        rpc::Client daemon{folder};
        int process = 0;
        /// Where the files of each torrent are.
        std::map<std::size_t, std::filesystem::path> places;
        /// What its torrents had moved when they were removed.
        PeerResult before_removals;
    };
    struct Published {
        std::string hash;
        std::string metainfo;
    };

    [[nodiscard]] MoneyAudit count_money();
    void start_bank();
    void start_daemon(Actor& actor);
    [[nodiscard]] std::vector<std::string> addresses_of(std::vector<std::size_t> const& peers) const;
    [[nodiscard]] PeerResult traffic_of(std::size_t peer, api::Selection const& torrents) const;
    void prepare(Actor const& actor);
    void publish(TorrentGroup const& group, std::vector<std::size_t> const& publishers, Dice& dice);
    [[nodiscard]] api::AddTorrent add_request(std::size_t peer, std::size_t torrent) const;
    template <api::Request Request>
    api::ReplyTo<Request> call(std::size_t peer, Request const& request) const {
        return or_throw(actors_[peer].daemon.call(request));
    }

    Scenario const& scenario_;
    Stage& stage_;
    std::string bank_;
    std::optional<int> bank_process_;
    std::vector<Actor> actors_;
    /// Who has banned whom.
    std::set<std::pair<std::size_t, std::string>> bans_;
    std::vector<Published> torrents_;
};

} // namespace quid::sim
