#pragma once

#include "quid/base/time.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/http/route.hpp"
#include "quid/daemon/http/tls.hpp"

namespace quid::http {

struct ClientOptions {
    /// Without one, any route will do.
    RouteSource route;
    /// The one key that an https server may have. Without it, the system's roots must vouch for the host.
    std::optional<KeyPin> pin;
    /// Without a pin, accept any key: for a request that holds no secret, and whose answer is signed.
    bool any_key = false;
    /// That makes a handshake cheaper, and shows the server that two connections are one client's.
    bool resumes_sessions = false;
    Duration connect_timeout = std::chrono::seconds(10);
    /// For sending a request and reading all of its answer.
    Duration timeout = std::chrono::seconds(60);
    std::size_t max_body = 16 << 20;
};

/// A blocking client that keeps its connections alive. Several threads may send at once.
class Client {
public:
    explicit Client(ClientOptions options = {});
    ~Client();

    /// Any status is a success, and redirects are not followed. A request is sent at most once. A failure is transient
    /// unless the route forbids the address, the server's key is wrong or the answer is too large.
    [[nodiscard]] Result<Response> send(Url const& url, Request const& request);
    [[nodiscard]] Result<Response> get(Url const& url) { return send(url, {}); }
    [[nodiscard]] Result<Response> post(Url const& url, std::string body) {
        return send(url, {.method = "POST", .body = std::move(body)});
    }

    /// Makes the requests under way, and all later ones, fail. Call it from any thread.
    void cancel();

private:
    friend class Lease;
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace quid::http
