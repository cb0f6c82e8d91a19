#pragma once

#include "quid/base/time.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/http/tls.hpp"
#include "quid/daemon/http/url.hpp"

#include <functional>
#include <optional>

namespace quid::http {

struct ServerOptions {
    /// Port 0 takes any free one.
    Endpoint listen{"127.0.0.1", 0};
    std::optional<TlsIdentity> tls;
    int workers = 2;
    /// A larger request is answered with 413.
    std::size_t max_body = 1 << 20;
    /// For a whole request to arrive, counted from the last answer, and again for the answer to leave.
    Duration timeout = std::chrono::seconds(30);
    /// Bytes a second. If set, a request earns more time as its body arrives.
    std::size_t min_body_rate = 0;
    /// Further connections are closed at once, or replace one of an address that has more. IPv6 counts by its /64.
    int max_connections = 512;
    int max_connections_per_address = 64;
    /// Sees each request before its body is read, on the network thread. If it answers, the body is thrown away.
    std::function<std::optional<Response>(Request const&)> screen;
    /// A screen's answer to a longer body leaves at once and ends the connection.
    std::size_t small_body = SIZE_MAX;
    /// For all that has arrived of the longer bodies. Past it, the address that has sent most loses a connection.
    std::size_t max_large_bodies = SIZE_MAX;
};

/// Runs on a worker thread, beside others. An exception is logged and answered with 500.
using Handler = std::function<Response(Request const&)>;

class Server {
public:
    [[nodiscard]] static Result<std::unique_ptr<Server>> start(ServerOptions options, Handler handler);
    /// Waits for the handlers that are running, and gives their answers a moment to leave.
    ~Server();

    [[nodiscard]] std::uint16_t port() const;

private:
    struct State;
    class Connection;
    explicit Server(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace quid::http
