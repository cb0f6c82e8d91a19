// The BitTorrent client: torrents, settings, the watch folder, and the control API's methods for them.
#pragma once

#include "quid/cashlib/community/standard_price.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/node/settings/settings.hpp"

#include <filesystem>
#include <mutex>
#include <thread>

namespace quid::catalogue {
class Copy;
}

namespace quid::p2p {
class Trading;
}

namespace quid::rpc {
class Methods;
}

namespace quid::tracker {
class LocalPeer;
}

namespace quid::node {

/// The route that the settings ask for at each moment. Copies share it, and any thread may use them.
class SharedRoute {
public:
    explicit SharedRoute(http::Route route) : shared_(std::make_shared<Shared>()) { set(std::move(route)); }

    [[nodiscard]] http::Route get() const {
        std::scoped_lock const lock(shared_->mutex);
        return shared_->route;
    }
    void set(http::Route route) {
        std::scoped_lock const lock(shared_->mutex);
        shared_->route = std::move(route);
    }

private:
    struct Shared {
        std::mutex mutex;
        http::Route route;
    };
    std::shared_ptr<Shared> shared_;
};

struct Options {
    std::filesystem::path folder;
    Settings settings;
    /// Keeps to loopback, whatever the settings say.
    bool isolated = false;
    /// The node keeps these up to date, for all that talks to the network.
    SharedRoute route{route_of(settings, isolated)};
    SharedRoute bank_route{bank_route_of(settings, isolated)};
    /// The community whose id a new paid torrent gets, if the daemon has joined one.
    std::function<std::optional<CommunityId>()> community;
    /// That community's, as the wallet last heard it.
    std::function<Price()> standard_price = [] { return Price::standard; };
    /// The wallet's total, with the coins of the account's other machines.
    std::function<Credits()> credit = [] { return Credits{}; };
};

class Node {
public:
    /// `catalogue` must outlive it.
    [[nodiscard]] static Result<std::unique_ptr<Node>> open(Options const& options, catalogue::Copy& catalogue);
    /// Saves all torrents. No method may be running.
    ~Node();

    void add_methods(rpc::Methods& methods);
    /// The seedbox reads the catalogue's counts, so its thread must end before their source does.
    [[nodiscard]] std::jthread run_seedbox();
    /// So does the patron.
    [[nodiscard]] std::jthread run_patron();
    /// Makes the methods that wait for the network give up.
    void cancel_requests();
    /// Serves the file that a link from `torrent-file-link` opens.
    [[nodiscard]] http::Response play(http::Request const& request);
    /// In Prometheus's text format.
    [[nodiscard]] std::string metrics();
    [[nodiscard]] std::uint16_t peer_port();
    [[nodiscard]] p2p::Trading& trading();
    /// For the client of the community's tracker, which must stop before the node does.
    [[nodiscard]] tracker::LocalPeer& local_peer();

private:
    struct Parts;
    explicit Node(std::unique_ptr<Parts> parts);

    std::unique_ptr<Parts> parts_;
};

} // namespace quid::node
