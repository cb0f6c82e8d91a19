#pragma once

#include "quid/base/time.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/http/tls.hpp"
#include "quid/daemon/http/url.hpp"

#include <functional>
#include <optional>
#include <variant>

namespace quid::http {

/// Takes a body in parts, so that the server need not hold it.
class BodyReader {
public:
    virtual ~BodyReader() = default;

    /// Runs on the network thread, so it must be about as quick as TLS.
    virtual void take(std::string_view part) = 0;
    /// Runs on a worker instead of the handler, once the whole body has been taken.
    [[nodiscard]] virtual Response finish() = 0;
};

/// What becomes of a body whose start has been seen: the handler gets it whole, it is answered at once and thrown away,
/// or a reader takes the rest.
using Preview = std::variant<std::monostate, Response, std::unique_ptr<BodyReader>>;

/// A preview sees at least this much.
constexpr std::size_t preview_bytes = 4096;

struct ServerOptions {
    /// Port 0 takes any free one.
    Endpoint listen{"127.0.0.1", 0};
    std::optional<TlsIdentity> tls;
    /// Addresses take turns at them.
    int workers = 2;
    /// Names, on the network thread, the line in which a request waits for a worker. An address's lines take turns.
    std::function<std::string(Request const&)> line_of;
    /// Runs on a worker before the handler. If it names a party, the request goes on to the party workers, which serve
    /// one request of each party at a time.
    std::function<std::string(Request const&)> party_of;
    int party_workers = 0;
    /// Chooses, on the network thread, the requests that have as many workers of both kinds again to themselves.
    std::function<bool(Request const&)> is_urgent;
    /// A larger request is answered with 413.
    std::size_t max_body = 1 << 20;
    /// For a whole request to arrive, counted from the last answer, and again for the answer to leave.
    Duration timeout = std::chrono::seconds(30);
    /// Bytes a second. If set, a request earns more time as its body arrives, and an answer as it leaves.
    std::size_t min_body_rate = 0;
    /// That have a request under way, or have made none yet. Further ones are closed at once, or replace one of an
    /// address that has more. IPv6 counts by its /64.
    int max_connections = 512;
    /// A further one replaces that address's oldest, but none that is with a worker, and none of the first few that
    /// wait for one or are with a reader.
    int max_connections_per_address = 64;
    /// Connections between two requests, or whose answer is held back. There are fewer if descriptors are short.
    std::size_t max_resting = 65'536;
    std::size_t max_resting_per_address = 4096;
    /// If set, the limits for an address hold for 127.0.0.1 and ::1 only while the server is full. All the clients of
    /// an onion service come from there.
    bool expects_local_proxy = false;
    /// Sees each request before its body is read, on the network thread. If it answers, the body is thrown away.
    std::function<std::optional<Response>(Request const&)> screen;
    /// A screen's answer to a longer body leaves at once and ends the connection.
    std::size_t small_body = SIZE_MAX;
    /// For all that has arrived of the longer bodies. Past it, the address that has sent most loses a connection.
    std::size_t max_large_bodies = SIZE_MAX;
    /// Chooses, on the network thread, the requests that get a preview.
    std::function<bool(Request const&)> wants_preview;
    /// Runs on a worker, with the start of a body that has not all arrived.
    std::function<Preview(Request const&)> preview;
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
    explicit Server(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace quid::http
