#pragma once

#include "quid/daemon/http/proxy_bridge.hpp"
#include "quid/daemon/node/torrent_engine.hpp"

namespace quid::node {

/// Keeps the host names that libtorrent meets from the system's resolver, where the route asks for that.
class SessionRoute {
public:
    SessionRoute() = default;
    SessionRoute(SessionRoute const&) = delete;
    SessionRoute& operator=(SessionRoute const&) = delete;
    ~SessionRoute();

    /// Returns the network as libtorrent must be told it, in which a proxy is always SOCKS5.
    [[nodiscard]] Network follow(Settings const& settings, Network network);

private:
    [[nodiscard]] http::Proxy bridge_to(http::Proxy const& proxy);

    std::unique_ptr<http::ProxyBridge> bridge_;
};

} // namespace quid::node
