#include "common.hpp"

#include "quid/daemon/http/client.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/tests/support/connections.hpp"

#include <future>

namespace quid::test {
namespace {

http::Response echo_request(http::Request const& request) {
    return {200, {}, request.method + ' ' + request.target + ' ' + request.body};
}

http::Url url_of(http::Server const& server, bool tls = false) {
    return {tls, {"127.0.0.1", server.port()}};
}

} // namespace

TEST_CASE("URLs and addresses are read as users write them") {
    CHECK(must(http::Url::parse(" HTTPS://Example.org/a b?c=é#part\n")).text() ==
          "https://example.org:443/a%20b?c=%C3%A9");
    CHECK((must(http::Url::parse("http://[::1]:81/base/")) / "/more").text() == "http://[::1]:81/base/more");
    require_refused(http::Url::parse("ftp://example.org"), "http://");
    require_refused(http::Url::parse("http://evil\r\nHeader: x/"), "not an address");
    require_refused(http::Endpoint::parse("example.org"), "HOST:PORT");
    require_refused(http::Endpoint::parse("example.org:65536"), "port");
    CHECK(http::is_loopback("127.3.2.1"));
    CHECK_FALSE(http::is_loopback("127.0.0.1.example.org"));
}

TEST_CASE("A client keeps its one connection, also past a failing handler") {
    auto const server = must(http::Server::start({}, [](http::Request const& request) {
        return request.body == "fail" ? throw std::runtime_error("a secret") : echo_request(request);
    }));
    http::Client client;
    std::string const large(900'000, 'x');
    CHECK((must(client.post(url_of(*server) / "/a", large)).body == "POST /a " + large));
    auto const first = clients_of(server->port());
    CHECK(first.size() == 1);
    auto const failure = must(client.post(url_of(*server), "fail"));
    CHECK(failure.status == 500);
    CHECK_THAT(failure.body, !Contains("secret"));
    CHECK(must(client.get(url_of(*server))).body == "GET / ");
    CHECK(clients_of(server->port()) == first);
}

TEST_CASE("A server keeps to its limits") {
    auto const server = must(http::Server::start(
        {.max_body = 1000, .timeout = std::chrono::seconds(2), .max_connections_per_address = 2}, echo_request));
    SECTION("a body that is too large") {
        CHECK(must(http::Client().post(url_of(*server), std::string(2'000'000, 'x'))).status == 413);
    }
    SECTION("chunks that add up to too much") {
        auto const connection = connect_to(server->port());
        auto const chunk = "200\r\n" + std::string(512, 'x') + "\r\n";
        send_text(connection, "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk + chunk + "0\r\n\r\n");
        CHECK_THAT(receive_text(connection), Contains("413"));
    }
    SECTION("nonsense") {
        auto const connection = connect_to(server->port());
        send_text(connection, "\x13"
                              "BitTorrent protocol\r\n\r\n");
        CHECK_THAT(receive_text(connection), Contains("400"));
    }
    SECTION("requests that never end give way to their address's next, or run out of time") {
        std::array const stalled{connect_to(server->port()), connect_to(server->port())};
        CHECK(http::Client().get(url_of(*server)));
        CHECK(receive_text(stalled[0]).empty());
        CHECK(receive_text(stalled[1]).empty());
    }
    SECTION("its port") {
        require_refused(http::Server::start({.listen = {"127.0.0.1", server->port()}}, echo_request), "in use");
    }
}

TEST_CASE("A client refuses the wrong key before it sends anything") {
    std::atomic<int> requests = 0;
    auto const identity = http::make_tls_identity("127.0.0.1");
    auto const server = must(http::Server::start({.tls = identity}, [&](http::Request const& request) {
        ++requests;
        return echo_request(request);
    }));
    auto const url = url_of(*server, true);
    auto const other = http::make_tls_identity("127.0.0.1");
    require_refused(http::Client({.pin = must(http::key_pin(other.certificate))}).get(url), "not the expected one");
    require_refused(http::Client().get(url), "not trusted");
    CHECK(requests == 0);
    CHECK(must(http::Client({.pin = must(http::key_pin(identity.certificate))}).get(url)).status == 200);
    require_refused(http::Server::start({.tls = {{other.key, identity.certificate}}}, echo_request), "TLS key");
}

TEST_CASE("The system's roots vouch for a host only under its own name") {
    TempFolder const folder;
    auto const identity = http::make_tls_identity("127.0.0.1");
    setenv("SSL_CERT_FILE", write_text(folder / "roots.pem", identity.certificate).c_str(), 1);
    auto const named = must(http::Server::start({.tls = identity}, echo_request));
    auto const unnamed = must(http::Server::start({.listen = {"127.0.0.2"}, .tls = identity}, echo_request));
    CHECK(must(http::Client().get(url_of(*named, true))).status == 200);
    require_refused(http::Client().get({true, {"127.0.0.2", unnamed->port()}}), "mismatch");
    unsetenv("SSL_CERT_FILE");
}

TEST_CASE("A client gives up on time, on size and when it is cancelled") {
    std::promise<void> release;
    std::atomic<bool> waiting = false;
    auto const server = must(http::Server::start({}, [&, released = release.get_future().share()](auto const& request) {
        if (request.target == "/slow") {
            waiting = true;
            released.wait_for(patience);
        }
        return http::Response{200, {}, std::string(5000, 'x')};
    }));
    require_refused(http::Client({.max_body = 4999}).get(url_of(*server)), "larger than 4999");

    http::Client client;
    auto pending = std::async([&] { return client.get(url_of(*server) / "/slow"); });
    REQUIRE(eventually([&] { return waiting.load(); }));
    client.cancel();
    require_refused(pending.get(), "cancelled");
    require_refused(client.get(url_of(*server)), "cancelled");

    auto const late = http::Client({.timeout = Duration(50)}).get(url_of(*server) / "/slow");
    require_refused(late, "in time");
    CHECK(late.error().is_transient());
    release.set_value();
}

} // namespace quid::test
