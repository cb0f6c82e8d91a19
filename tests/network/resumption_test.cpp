#include "quid/base/files.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <future>

namespace quid::test {
namespace {

/// Carries one connection to the port, and returns how many bytes came back.
std::size_t count_answer(Descriptor const& listener, std::uint16_t port) {
    Descriptor const client(accept(listener.get(), nullptr, nullptr));
    Descriptor const server(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in const address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    std::ignore = connect(server.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address);
    std::size_t answered = 0;
    std::array<pollfd, 2> ends{{{client.get(), POLLIN, 0}, {server.get(), POLLIN, 0}}};
    while (poll(ends.data(), ends.size(), -1) > 0) {
        std::size_t const from = ends[1].revents != 0 ? 1 : 0;
        std::array<char, 4096> bytes{};
        auto const size = recv(ends[from].fd, bytes.data(), bytes.size(), 0);
        if (size <= 0) {
            break;
        }
        send(ends[1 - from].fd, bytes.data(), size, MSG_NOSIGNAL);
        answered += from * size;
    }
    return answered;
}

} // namespace

TEST_CASE("A second connection is spared the server's certificate only if the client may resume") {
    bool const resumes = GENERATE(false, true);
    auto const identity = http::make_tls_identity("127.0.0.1");
    auto const server =
        must(http::Server::start({.tls = identity}, [](http::Request const&) { return http::Response(); }));
    auto const port = free_port();
    Descriptor const listener(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in const address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    REQUIRE(bind(listener.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) == 0);
    REQUIRE(listen(listener.get(), 1) == 0);

    http::Client client({.pin = must(http::key_pin(identity.certificate)), .resumes_sessions = resumes});
    auto const connect_once = [&] {
        auto answered = std::async(std::launch::async, [&] { return count_answer(listener, server->port()); });
        CHECK(client.send({true, {"127.0.0.1", port}}, {.headers = {{"Connection", "close"}}}));
        return answered.get();
    };
    auto const first = connect_once();
    constexpr std::size_t least_certificate = 300;
    CHECK((connect_once() + least_certificate < first) == resumes);
}

} // namespace quid::test
