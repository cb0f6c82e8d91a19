// The libtorrent session: its settings, its alerts, and blocking forms of the calls that answer by alert.
#pragma once

#include "quid/base/files.hpp"
#include "quid/daemon/node/settings/settings.hpp"

#include <libtorrent/fwd.hpp>

#include <filesystem>
#include <memory>

namespace quid::p2p {
class Trading;
}

namespace quid::node {

class Dialler;
class LibtorrentDisk;

/// What the session does on the network: the settings, as the command line and the clock modify them.
struct Network {
    http::Route route;
    std::uint16_t port = 0;
    bool alt_speed = false;

    bool operator==(Network const&) const = default;
};

struct PeerPort {
    std::uint16_t number = 0;
    /// While it is open, other daemons pass the port over, also before libtorrent has bound it or while it rests.
    Descriptor claim;
};

/// `chosen` if it is free, and with none the first free port from the usual one. Zero takes any.
[[nodiscard]] Result<PeerPort> find_peer_port(std::optional<std::int64_t> chosen, bool isolated);

/// Whether libtorrent can use a tracker or web seed without leaving the route, even for a name lookup.
[[nodiscard]] bool route_allows(http::Route const& route, std::string const& url);

/// Few proxies carry UDP.
[[nodiscard]] inline bool dials_by_utp(Settings const& settings, Network const& network) {
    return settings.utp && !network.route.proxy;
}

/// Any thread may call `dialler`, `session`, `add` and `remove`, and one at a time the rest.
class TorrentEngine {
public:
    /// Sees each alert on a thread that trading waits for, so it must be quick.
    using Listener = std::function<void(lt::alert const&)>;

    [[nodiscard]] static Result<std::unique_ptr<TorrentEngine>> open(std::filesystem::path const& folder,
                                                                     Settings const& settings, Network const& network,
                                                                     LibtorrentDisk& disk, Listener listener);
    ~TorrentEngine();

    void configure(Settings const& settings, Network const& network);
    void reopen_sockets();
    [[nodiscard]] p2p::Trading& trading();
    [[nodiscard]] Dialler& dialler();
    [[nodiscard]] lt::session_handle session();

    [[nodiscard]] Result<lt::torrent_handle> add(lt::add_torrent_params params);
    void remove(lt::torrent_handle const& torrent);

    /// Of the torrents that have changed since the last call.
    [[nodiscard]] std::vector<lt::torrent_status> changed_statuses();
    [[nodiscard]] std::optional<lt::add_torrent_params> resume_data(lt::torrent_handle const& torrent);

private:
    struct State;
    explicit TorrentEngine(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace quid::node
