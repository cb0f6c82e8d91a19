#pragma once

#include "quid/daemon/http/route.hpp"

#include <memory>

namespace quid::http {

/// Makes an HTTP proxy look like a SOCKS5 proxy on loopback. It is for libtorrent, which leaves host names to a SOCKS5
/// proxy, but looks them up itself for an HTTP one. It carries only TCP, on a thread of its own.
class ProxyBridge {
public:
    /// Throws if it cannot listen.
    explicit ProxyBridge(Proxy far_end);
    /// Ends all its connections.
    ~ProxyBridge();

    /// With a login drawn at random, since other users of this machine must not borrow the one for the far end.
    [[nodiscard]] Proxy const& near_end() const;
    [[nodiscard]] Proxy const& far_end() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace quid::http
