// Connections that cost a server no work: idle ones, and those whose answer is held back.
#include "quid/daemon/http/bell.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <list>

namespace quid::test {
namespace {

/// Holds back its answer to "hold" until that request's bell rings.
class HoldingServer {
public:
    explicit HoldingServer(http::ServerOptions options = {}, Duration longest_hold = std::chrono::hours(1)) {
        options.tls = http::make_tls_identity("127.0.0.1");
        server_ = must(http::Server::start(std::move(options), [this, longest_hold](http::Request const& request) {
            http::Response response{.body = request.body};
            if (request.body == "hold") {
                response.bell = std::make_shared<http::Bell>();
                response.longest_hold = longest_hold;
                std::scoped_lock const lock(mutex_);
                bells_.push_back(response.bell);
            }
            return response;
        }));
    }

    /// Returns once the server has seen the request.
    RawClient& hold(std::uint32_t host = 1) {
        auto& client = clients.emplace_back(port(), host);
        auto const before = bells().size();
        REQUIRE(client.post("/", as_bytes("hold")));
        REQUIRE(eventually([&] { return bells().size() > before; }));
        // With one worker, this is answered only after the held one has left its seat.
        REQUIRE(ask(RawClient(port(), 200)) == 200);
        return client;
    }
    [[nodiscard]] static int ask(RawClient&& client) { return ask(client); }
    [[nodiscard]] static int ask(RawClient& client) { return client.post("/", as_bytes("now")) ? client.status() : 0; }
    [[nodiscard]] std::vector<std::weak_ptr<http::Bell>> bells() {
        std::scoped_lock const lock(mutex_);
        return bells_;
    }
    [[nodiscard]] std::uint16_t port() const { return server_->port(); }
    void stop() { server_.reset(); }

    std::list<RawClient> clients;

private:
    std::mutex mutex_;
    std::vector<std::weak_ptr<http::Bell>> bells_;
    std::unique_ptr<http::Server> server_;
};

} // namespace

TEST_CASE("Held answers take no worker and no seat, and each leaves at its own bell") {
    HoldingServer server({.workers = 1, .max_connections = 3});
    for (int held = 0; held < 10; ++held) {
        server.hold();
    }
    server.bells().back().lock()->ring();
    REQUIRE(server.clients.back().status() == 200);
    REQUIRE(server.clients.back().answer == "hold");
    REQUIRE(HoldingServer::ask(server.clients.back()) == 200);
    REQUIRE(std::ranges::count_if(server.bells(), &std::weak_ptr<http::Bell>::expired) == 1);

    auto const late = server.bells().front().lock();
    server.stop();
    late->ring();
    REQUIRE(server.clients.front().status() == 0);
}

TEST_CASE("A held answer leaves when its time is over, though the server's timeout is shorter") {
    HoldingServer server({.timeout = std::chrono::seconds(2)}, std::chrono::seconds(3));
    REQUIRE(server.hold().status() == 200);
}

TEST_CASE("The server lets go of the bell of a client that hangs up") {
    HoldingServer server({.workers = 1});
    server.hold();
    REQUIRE_FALSE(server.bells().front().expired());
    server.clients.clear();
    REQUIRE(eventually([&] { return server.bells().front().expired(); }));
}

TEST_CASE("Idle connections keep nobody out, and can be used again") {
    HoldingServer server({.max_connections = 2});
    for (std::uint32_t host = 2; host < 12; ++host) {
        REQUIRE(HoldingServer::ask(server.clients.emplace_back(server.port(), host)) == 200);
    }
    for (auto& client : server.clients) {
        REQUIRE(HoldingServer::ask(client) == 200);
    }
}

TEST_CASE("A connection that wakes while all seats are taken waits for one") {
    HoldingServer const server({.max_connections = 1});
    RawClient resting(server.port(), 2);
    REQUIRE(HoldingServer::ask(resting) == 200);
    RawClient seated(server.port(), 3);
    REQUIRE(seated.announce("/", 3) == 100);
    REQUIRE(resting.post("/", as_bytes("now")));
    REQUIRE_FALSE(RawClient(server.port(), 4).connected);
    REQUIRE(seated.send("now"));
    REQUIRE(seated.status() == 200);
    REQUIRE(resting.status() == 200);
}

TEST_CASE("An address that holds too many connections loses its own oldest") {
    auto const [in_all, per_address] = GENERATE(std::pair(8U, 100U), std::pair(100U, 5U));
    HoldingServer server({.workers = 1, .max_resting = in_all, .max_resting_per_address = per_address});
    auto& modest = server.hold(2);
    auto& greedy = server.hold(3);
    for (int held = 0; held < 10; ++held) {
        server.hold(3);
    }
    REQUIRE(greedy.status() == 0);
    server.bells().front().lock()->ring();
    REQUIRE(modest.status() == 200);
}

TEST_CASE("A line between chunks that has no end is refused") {
    HoldingServer const server({.timeout = std::chrono::hours(1)});
    RawClient client(server.port());
    REQUIRE(client.send("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;" + std::string(40'000, 'x')));
    REQUIRE(client.status() == 400);
}

TEST_CASE("Requests that arrive together are answered in order") {
    HoldingServer const server;
    RawClient client(server.port());
    REQUIRE(
        client.send("POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\nonePOST / HTTP/1.1\r\nContent-Length: 3\r\n\r\nt"));
    REQUIRE(client.status() == 200);
    REQUIRE(client.answer == "one");
    REQUIRE(client.send("wo"));
    REQUIRE(client.status() == 200);
    REQUIRE(client.answer == "two");
}

} // namespace quid::test
